//! Shrinks a failing concurrent test, and describes it.

use std::cell::Cell;
use std::mem::discriminant;
use std::sync::Arc;

use mantic_core::engine::{Call, FailureKind, shrink};

use super::executor::Executor;
use super::linearize::{Checker, Finding};
use super::scenario::{Scenario, in_sequence};
use crate::drive::encoding::encode;
use crate::drive::failure::Failure;
use crate::drive::report::repetition;
use crate::drive::search::FailingSequence;
use crate::drive::summary::ThreadCounts;
use crate::drive::transcript::Transcript;

/// How many batches may pass before a race counts as one that does not repeat.
const BATCHES_TO_REPEAT: usize = 300;
/// How many batches the shrinker may run in all.
const SHRINKING_BUDGET: usize = 5_000;
/// The least number of batches for one candidate. Under a scheduler, one is charged as this many.
const BATCHES_FOR_CANDIDATE: usize = 20;
/// How many batches tell how often the final test fails, without a scheduler and with one.
const FINAL_BATCHES: [usize; 2] = [100, 3];

pub(super) fn explain(
    mut checker: Checker<'_>,
    mut finding: Finding,
    seed: u64,
    shrinks: bool,
) -> Failure {
    let (executor, mut origin) = (checker.executor, "not shrunk".to_owned());
    if shrinks && let Ok(Some((_, batches))) = checker.find_within(BATCHES_TO_REPEAT) {
        origin = format!(
            "shrunk from {}",
            in_sequence(&checker.scenario.calls()).len()
        );
        let tries = (4 * batches).clamp(BATCHES_FOR_CANDIDATE, BATCHES_TO_REPEAT);
        (checker, finding) = shrunk(checker, finding, tries);
    }
    let mut failure = describe(&mut checker, finding, &format!("{origin}, seed {seed}"));
    failure.report += &test(executor, &checker.scenario.calls());
    failure
}

/// A candidate counts as passing once `tries` batches have.
fn shrunk(mut checker: Checker<'_>, mut finding: Finding, tries: usize) -> (Checker<'_>, Finding) {
    let (executor, calls, spent) = (checker.executor, checker.scenario.calls(), Cell::new(0));
    let mut still_fails = |calls: &[Call]| {
        let scenario = Scenario::parse(&executor.table, calls)?;
        // The threads do not ask whether a call fits, and a fault on one thread is another fault.
        let sequence = in_sequence(calls);
        executor
            .replay(sequence.clone())
            .ok()?
            .ok()
            .filter(|made| *made == sequence)?;

        let mut candidate = Checker::new(executor, scenario);
        let found = candidate.find_within(tries).ok().flatten();
        spent.update(|spent| spent + found.as_ref().map_or(tries, |(_, batches)| *batches));
        let (found, _) = found.filter(|(it, _)| discriminant(it) == discriminant(&finding))?;
        (checker, finding) = (candidate, found);
        Some(checker.scenario.calls())
    };
    shrink(calls, &[], &mut still_fails, &|| {
        spent.get() > SHRINKING_BUDGET
    });
    (checker, finding)
}

pub(super) fn describe(checker: &mut Checker<'_>, finding: Finding, origin: &str) -> Failure {
    let (executor, scenario) = (checker.executor, Arc::clone(&checker.scenario));
    let (setup, calls) = texts(executor, &scenario).unwrap_or_default();
    let (kind, message, threads) = match finding {
        Finding::NotLinearizable(history) => {
            let name = executor.table.name;
            let message = format!(
                "Linearizability of {name} violated: no order of the calls on one thread gives these results"
            );
            (FailureKind::Linearizability, message, history.table(&calls))
        }
        Finding::Fault(fault) => {
            let line = |calls: &Vec<String>| format!("    | {}\n", calls.join("; "));
            (
                fault.kind,
                fault.message,
                calls.iter().filter(|it| !it.is_empty()).map(line).collect(),
            )
        }
    };
    let runs = FINAL_BATCHES[usize::from(executor.scheduler.is_some())];
    let fails = |_: &usize| matches!(checker.run_batch(&mut ThreadCounts::default()), Ok(Some(_)));
    let repetition = repetition((0..runs).filter(fails).count(), runs);
    let count = in_sequence(&scenario.calls()).len();
    let report = format!(
        "{message}\n\nIt fails with {count} calls ({origin}):\n\n{setup}\n{threads}{repetition}"
    );
    Failure { kind, report }
}

/// The statements of the setup, and the text of each call in each lane.
fn texts(
    executor: &Executor<'_>,
    scenario: &Arc<Scenario>,
) -> Result<(String, Vec<Vec<String>>), Failure> {
    let transcript = |calls: Vec<Call>| {
        executor.alone(move |runner, _| Transcript::of_object(runner, &calls, false))
    };
    let mut lanes = Vec::new();
    for lane in &scenario.lanes {
        let text =
            |len: usize| Ok(transcript([&scenario.setup, &lane[..len]].concat())?.last_call());
        lanes.push((1..=lane.len()).map(text).collect::<Result<_, Failure>>()?);
    }
    Ok((transcript(scenario.setup.clone())?.text(None), lanes))
}

/// A failure on one thread, of a type whose calls may need a scheduler.
pub(super) fn scheduled_sequence(
    executor: &Executor<'_>,
    failing: FailingSequence,
    shrinks: bool,
) -> Failure {
    let FailingSequence {
        mut fault,
        mut calls,
    } = failing;
    let kind = fault.kind;
    let mut still_fails = |candidate: &[Call]| {
        let failing = executor
            .replay(candidate.to_vec())
            .ok()?
            .err()
            .filter(|it| it.fault.kind == kind)?;
        fault = failing.fault;
        Some(failing.calls)
    };
    if shrinks {
        calls = shrink(calls, &[], &mut still_fails, &|| false);
    }
    let runs = FINAL_BATCHES[1];
    let repetition = repetition((0..runs).filter_map(|_| still_fails(&calls)).count(), runs);
    let test = test(executor, &calls);
    let statements = executor.alone(move |runner, _| Transcript::new(runner, &calls).text(None));
    let (message, statements) = (fault.message, statements.unwrap_or_default());
    let report = format!("{message}\n\nIt fails on one thread:\n\n{statements}{repetition}{test}");
    Failure { kind, report }
}

fn test(executor: &Executor<'_>, calls: &[Call]) -> String {
    let (wrapper, calls) = (
        executor.table.type_name(),
        encode(&executor.table.names(), calls),
    );
    let advice = executor
        .scheduler
        .map_or("", |_| "    // Add the run's `.scheduler(..)`.\n");
    format!(
        "\nAs a test:\n\n#[test]\nfn threads_regression() {{\n{advice}    \
         mantic::drive::<{wrapper}>().replay(\"{calls}\");\n}}\n"
    )
}
