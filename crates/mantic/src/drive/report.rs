//! Turns a failing sequence into a report.

use super::encoding::encode;
use super::failure::Failure;
use super::script::Script;
use super::search::{Found, replay};
use super::usage::Usage;
use super::watchdog::Watchdog;
use mantic_core::engine::fault::{Fault, catch};
use mantic_core::engine::runner::{Runner, discard};
use mantic_core::engine::shrink::shrink;
use mantic_core::engine::table::Body;
use mantic_core::engine::value::Call;

/// The violation alone. The calls as they were found can fill pages, and would bury it.
pub(super) fn without_calls(found: Found) -> Failure {
    let Fault { kind, message, .. } = *found.fault;
    let report = format!("{message}\n\nTo see the calls, run it without MANTIC_SHRINK=0.\n");
    Failure { kind, report }
}

/// Shrinks the sequence, and describes it with a test to paste.
pub(super) fn explain(
    runner: Runner<'_>,
    usage: &Usage<'_>,
    found: Found,
    seed: Option<u64>,
    watchdog: &Watchdog,
) -> Failure {
    let mut origin = format!("shrunk from {}", found.calls.len());
    let found = shrunk(runner, usage, found, watchdog);

    origin.extend(seed.map(|seed| format!(", seed {seed}")));
    let mut failure = describe(runner, &found, &origin);
    failure.report += &format!("\nAs a test:\n\n{}", test(runner, &found, watchdog));
    failure
}

fn shrunk(runner: Runner<'_>, usage: &Usage<'_>, found: Found, watchdog: &Watchdog) -> Found {
    let Found { mut fault, calls } = found;
    let kind = fault.kind;
    let calls = shrink(calls, &usage.methods_to_add(), &mut |candidate| {
        let found = replay(runner, candidate, watchdog).err();
        let found = found.filter(|found| found.fault.kind == kind)?;
        fault = found.fault;
        Some(found.calls)
    });
    Found { fault, calls }
}

pub(super) fn describe(runner: Runner<'_>, found: &Found, origin: &str) -> Failure {
    let Found { fault, calls } = found;
    let steps = runner.transcribe(calls);
    let mut report = fault.message.clone();
    if let Some(view) = view_before_last(runner, calls) {
        report += &format!("\n  view before the last call: {view}");
    }
    let count = match calls.len() {
        1 => "1 call".into(),
        count => format!("{count} calls"),
    };
    let script = Script::new(runner.table, &steps, None);
    report += &format!("\n\nIt fails after {count} ({origin}):\n\n{}", script.text);
    if fault.fork.is_some() {
        let twin = Script::new(runner.table, &steps, fault.fork);
        report += &format!("\nThe twin got:\n\n{}", twin.text);
    }
    let kind = fault.kind;
    Failure { kind, report }
}

fn view_before_last(runner: Runner<'_>, calls: &[Call]) -> Option<String> {
    let (view, (_, earlier)) = (runner.table.view?, calls.split_last()?);
    let frame = runner.rebuild(earlier).ok()?;
    let text = catch("#[view]", || frame.subject.0.as_deref().map(view));
    let _ = discard(frame);
    text.ok()?
}

/// Plain calls if they can be written, and fail in the same way without the driver's help.
fn test(runner: Runner<'_>, found: &Found, watchdog: &Watchdog) -> String {
    let Found { fault, calls } = found;
    let table = runner.table;
    let script = Script::new(table, &runner.transcribe(calls), None);
    let is_async = |call: &Call| matches!(table.operations[call.operation].body, Body::Async(_));
    let plain = Runner {
        is_plain: true,
        ..runner
    };
    let fails_alone = || {
        let alone = replay(plain, calls, watchdog).err();
        alone.is_some_and(|alone| alone.fault.headline() == fault.headline())
    };

    let body = if script.is_code && fails_alone() {
        script.text
    } else {
        let advice = match calls.iter().any(is_async) {
            true => "    // If the calls need a runtime, add the run's `.block_on(..)`.\n",
            false => "",
        };
        let (path, calls) = (table.path, encode(&table.names(), calls));
        let wrapper = path.replacen("::<", "<", 1);
        format!("{advice}    mantic::drive::<{wrapper}>().replay(\"{calls}\");\n")
    };
    let last = calls.last().map(|call| &table.operations[call.operation]);
    let name = last.map_or("new", |operation| operation.name);
    let name = name.trim_matches('_');
    format!("#[test]\nfn {name}_regression() {{\n{body}}}\n")
}
