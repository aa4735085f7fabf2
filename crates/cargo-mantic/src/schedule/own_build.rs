//! The runs in a build without probes, which has one mutant in its source, or none.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::confirm::Mutation;
use super::runner::TestRunner;
use crate::model::{Baseline, Executor, RunDeps, RunSpec, Slot, TestIdx, TestVerdict};

/// The `tests` that pass, at the first try or else alone. Each may take `build_time` longer than
/// usual, since it may have a build of its own to bring up to date.
pub(crate) fn passing(
    executor: &impl Executor,
    baseline: &Baseline,
    tests: Vec<TestIdx>,
    build_time: Duration,
) -> Result<BTreeSet<TestIdx>> {
    let passing = executor.map(&tests, |worker, &index| {
        let test = &baseline.tests[index];
        let mut spec = RunSpec::within(test.limits);
        spec.limits.time = spec.limits.time.map(|time| time + build_time);
        let has_passed = executor.run(worker, &test.id, spec)?.passed
            || executor.run(worker, &test.id, spec.alone())?.passed;
        Ok(has_passed.then_some(index))
    })?;
    Ok(passing.into_iter().flatten().collect())
}

/// Runs `tests` side by side, the fastest first. Without `matrix`, one catch is enough. `slot` is
/// that of the mutant, if the build still has its probe.
pub(crate) fn run_against_own_build(
    executor: &impl Executor,
    runner: &TestRunner<'_>,
    mut tests: Vec<TestIdx>,
    slot: Option<Slot>,
    build_time: Duration,
    matrix: bool,
) -> Result<Vec<TestVerdict>> {
    tests.sort_by_key(|&test| runner.baseline.tests[test].duration);
    let is_caught = AtomicBool::new(false);
    executor.map(&tests, |worker, &test| {
        if is_caught.load(Ordering::Relaxed) && !matrix {
            return Ok(TestVerdict::NotRun);
        }
        let runs_a_build = runner.baseline.tests[test].deps.runs_a_build();
        let extra_time = if runs_a_build {
            build_time
        } else {
            Duration::ZERO
        };
        let (mutation, deps) = (
            Mutation::BuiltIn { slot, extra_time },
            &mut RunDeps::default(),
        );
        let verdict = runner.run_and_confirm(executor, worker, test, mutation, deps)?;
        is_caught.fetch_or(matches!(verdict, TestVerdict::Caught(_)), Ordering::Relaxed);
        Ok(verdict)
    })
}
