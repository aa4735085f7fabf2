//! Turns a failing sequence into a report.

use mantic_core::engine::{Body, Call, Cause, Fault, Runner, catch, discard, shrink};

use super::encoding::encode;
use super::failure::Failure;
use super::search::{FailingSequence, replay};
use super::transcript::Transcript;
use super::watchdog::Watchdog;
use super::weights::Weights;

/// The violation alone. The calls as they were found can fill pages, and would bury it.
pub(super) fn without_calls(failing: FailingSequence) -> Failure {
    let Fault { kind, message, .. } = *failing.fault;
    let report = format!("{message}\n\nTo see the calls, run it without MANTIC_SHRINK=0.\n");
    Failure { kind, report }
}

/// Shrinks the sequence, and describes it with a test to paste.
pub(super) fn explain(
    runner: Runner<'_>,
    profile: &Weights<'_>,
    failing: FailingSequence,
    seed: Option<u64>,
    watchdog: &Watchdog<'_>,
) -> Failure {
    let mut origin = format!("shrunk from {}", failing.calls.len());
    let failing = shrunk(runner, profile, failing, watchdog);

    origin.extend(seed.map(|seed| format!(", seed {seed}")));
    let mut failure = describe(runner, &failing, &origin);
    failure.report += &format!("\nAs a test:\n\n{}", test(runner, &failing, watchdog));
    failure
}

fn shrunk(
    runner: Runner<'_>,
    profile: &Weights<'_>,
    failing: FailingSequence,
    watchdog: &Watchdog<'_>,
) -> FailingSequence {
    let FailingSequence { mut fault, calls } = failing;
    let kind = fault.kind;
    let mut still_fails = |candidate: &[Call]| {
        let failing = replay(runner, candidate, watchdog).err();
        let failing = failing.filter(|failing| failing.fault.kind == kind)?;
        fault = failing.fault;
        Some(failing.calls)
    };
    let methods = profile.methods_to_add();
    let mut calls = shrink(calls, &methods, &mut still_fails, &|| false);
    // The shrinker takes the first call for a constructor, and never deletes it.
    while runner.table.has_only_functions()
        && let Some(shorter) = calls.get(1..).and_then(&mut still_fails)
    {
        calls = shrink(shorter, &methods, &mut still_fails, &|| false);
    }
    FailingSequence { fault, calls }
}

pub(super) fn describe(runner: Runner<'_>, failing: &FailingSequence, origin: &str) -> Failure {
    let FailingSequence { fault, calls } = failing;
    let transcript = Transcript::new(runner, calls);
    let mut report = fault.message.clone();
    if let Some(view) = view_before_last(runner, calls) {
        report += &format!("\n  view before the last call: {view}");
    }
    let count = match calls.len() {
        1 => "1 call".into(),
        count => format!("{count} calls"),
    };
    let statements = transcript.text(None);
    report += &format!("\n\nIt fails after {count} ({origin}):\n\n{statements}");
    if let Cause::Alternative(position, alternative) = fault.cause {
        let statements = transcript.text(Some((position, alternative)));
        report += &format!("\nThe twin got:\n\n{statements}");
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
fn test(runner: Runner<'_>, failing: &FailingSequence, watchdog: &Watchdog<'_>) -> String {
    let FailingSequence { fault, calls } = failing;
    let table = runner.table;
    let transcript = Transcript::new(runner, calls);
    let is_async = |call: &Call| matches!(table.operations[call.operation].body, Body::Async(_));
    let plain = Runner {
        is_plain: true,
        ..runner
    };
    let fails_alone = || {
        let alone = replay(plain, calls, watchdog).err();
        alone.is_some_and(|alone| alone.fault.first_line() == fault.first_line())
    };

    let body = if transcript.is_code && fails_alone() {
        transcript.text(None)
    } else {
        let advice = match calls.iter().any(is_async) {
            true => "    // If the calls need a runtime, add the run's `.block_on(..)`.\n",
            false => "",
        };
        let (wrapper, calls) = (table.type_name(), encode(&table.names(), calls));
        format!("{advice}    mantic::drive::<{wrapper}>().replay(\"{calls}\");\n")
    };
    let last = calls.last().map(|call| &table.operations[call.operation]);
    let name = last.map_or("new", |operation| operation.name);
    let name = name.trim_matches('_');
    format!("#[test]\nfn {name}_regression() {{\n{body}}}\n")
}
