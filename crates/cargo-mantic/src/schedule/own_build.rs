//! The runs in a build without probes, which has one mutant in its source, or none.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::confirm::{Confirmer, Mutation};
use crate::model::{Executor, Limits, RunDeps, RunSpec, TestId, TestIdx, TestVerdict};

/// The `tests` that pass, at the first try or else alone.
pub(crate) fn passing(
    executor: &impl Executor,
    tests: Vec<TestId>,
    timeout: Option<Duration>,
) -> Result<Vec<TestId>> {
    let spec = RunSpec::within(Limits {
        time: timeout,
        shrinking: true,
        ..Limits::default()
    });
    let passed = executor.map(&tests, |worker, test| {
        Ok(executor.run(worker, test, spec)?.passed
            || executor.run(worker, test, spec.alone())?.passed)
    })?;
    let tests = tests.into_iter().zip(passed);
    Ok(tests
        .filter_map(|(test, passed)| passed.then_some(test))
        .collect())
}

/// Runs `tests` side by side, the fastest first. Without `matrix`, one catch or timeout is enough.
pub(crate) fn run_against_own_build(
    executor: &impl Executor,
    confirmer: &Confirmer<'_>,
    mut tests: Vec<TestIdx>,
    matrix: bool,
) -> Result<Vec<TestVerdict>> {
    tests.sort_by_key(|&test| confirmer.baseline.tests[test].duration);
    let is_decided = AtomicBool::new(false);
    executor.map(&tests, |worker, &test| {
        if is_decided.load(Ordering::Relaxed) && !matrix {
            return Ok(TestVerdict::NotRun);
        }
        let deps = &mut RunDeps::default();
        let verdict = confirmer.run_and_confirm(executor, worker, test, Mutation::BuiltIn, deps)?;
        if matches!(verdict, TestVerdict::Caught(_) | TestVerdict::TimedOut(_)) {
            is_decided.store(true, Ordering::Relaxed);
        }
        Ok(verdict)
    })
}
