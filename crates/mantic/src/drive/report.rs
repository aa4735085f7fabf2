//! Turns a failing sequence into a report.

use mantic_core::engine::{Body, Call, Cause, Fault, Runner, Value, catch, discard, shrink};

use super::encoding::encode;
use super::failure::Failure;
use super::opaque;
use super::search::{FailingSequence, replay};
use super::transcript::Transcript;
use super::watchdog::Watchdog;
use super::weights::Weights;

/// How often a failing sequence is replayed, to tell whether it always fails.
const REPLAYS: usize = 20;

/// The violation alone. The calls as they were found can fill pages, and would bury it.
pub(super) fn without_calls(
    runner: Runner<'_>,
    failing: FailingSequence,
    watchdog: &Watchdog<'_>,
) -> Failure {
    let note = match replays(runner, &failing, watchdog).any(|fails| fails) {
        true => String::new(),
        false => repetition(0, REPLAYS),
    };
    let Fault { kind, message, .. } = *failing.fault;
    let report = format!("{message}\n{note}\nTo see the calls, run it without MANTIC_SHRINK=0.\n");
    Failure { kind, report }
}

/// Shrinks the sequence, and describes it with a test to paste.
pub(super) fn explain(
    runner: Runner<'_>,
    profile: &Weights<'_>,
    mut failing: FailingSequence,
    seed: Option<u64>,
    watchdog: &Watchdog<'_>,
) -> Failure {
    let mut origin = "not shrunk".to_owned();
    if replays(runner, &failing, watchdog).any(|fails| fails) {
        origin = format!("shrunk from {}", failing.calls.len());
        failing = shrunk(runner, profile, failing, watchdog);
    }
    origin.extend(seed.map(|seed| format!(", seed {seed}")));
    let (mut failure, repeats) = describe(runner, &failing, &origin, watchdog);
    if repeats {
        failure.report += &format!("\nAs a test:\n\n{}", test(runner, &failing, watchdog));
    }
    failure
}

/// For each replay of the calls, whether it fails as they did.
fn replays(
    runner: Runner<'_>,
    failing: &FailingSequence,
    watchdog: &Watchdog<'_>,
) -> impl Iterator<Item = bool> {
    let is_alike = |again: FailingSequence| again.fault.kind == failing.fault.kind;
    (0..REPLAYS).map(move |_| replay(runner, &failing.calls, watchdog).is_err_and(is_alike))
}

/// A paragraph on calls that did not fail in each of their further runs.
pub(super) fn repetition(failures: usize, runs: usize) -> String {
    let cause = "It depends on more than these calls, such as a race, the time or a static.";
    match failures {
        _ if failures == runs => String::new(),
        0 => format!("\nThe failure did not repeat in {runs} further runs.\n{cause}\n"),
        _ => format!(
            "\nThe failure does not always repeat: it did in {failures} of {runs} further runs.\n{cause}\n"
        ),
    }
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
    if calls
        .iter()
        .any(|call| call.any(&|value| matches!(value, Value::Seeded(..))))
    {
        opaque::shrink_seeded(&mut calls, &mut still_fails);
        calls = shrink(calls, &methods, &mut still_fails, &|| false);
    }
    // The shrinker takes the first call for a constructor, and never deletes it.
    while runner.table.has_only_functions()
        && let Some(shorter) = calls.get(1..).and_then(&mut still_fails)
    {
        calls = shrink(shorter, &methods, &mut still_fails, &|| false);
    }
    let text = |calls: &[Call]| Transcript::new(runner, calls).text(None);
    opaque::shrink_numbers_in_bytes(&mut calls, &mut still_fails, &text);
    // The last candidate that failed need not be the one that was kept.
    still_fails(&calls);
    FailingSequence { fault, calls }
}

/// The report without a test, and whether the calls ever failed again.
pub(super) fn describe(
    runner: Runner<'_>,
    failing: &FailingSequence,
    origin: &str,
    watchdog: &Watchdog<'_>,
) -> (Failure, bool) {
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
    let (kind, failures) = (
        fault.kind,
        replays(runner, failing, watchdog).filter(|it| *it).count(),
    );
    report += &repetition(failures, REPLAYS);
    (Failure { kind, report }, failures > 0)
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
        let statements = transcript.text(None);
        let comment = |line: &str| format!("    // {}\n", line.trim_start());
        let comments = String::from_iter(statements.lines().map(comment));
        format!("{comments}{advice}    mantic::drive::<{wrapper}>().replay(\"{calls}\");\n")
    };
    let last = calls.last().map(|call| &table.operations[call.operation]);
    let name = last.map_or("new", |operation| operation.name);
    let name = name.trim_matches('_');
    format!("#[test]\nfn {name}_regression() {{\n{body}}}\n")
}
