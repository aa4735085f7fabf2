//! The runs that are put off until the fast tests have had their turn.

use std::time::Duration;

use anyhow::Result;

use crate::model::{Executor, RunSpec, Slot, TestBaseline};

/// About what a run of an empty test takes.
const STARTING_TIME: Duration = Duration::from_millis(2);

/// Optimising saves about this share of the time that the runs could spend in the audited code:
/// some mutants are caught early, and the rest run about five times as fast.
const SAVED_SHARE: f64 = 0.7;

#[derive(Debug)]
pub(crate) struct DeferredRuns<'a> {
    pub mutants: Vec<Slot>,
    pub tests: Vec<TestLoad<'a>>,
}

/// A test that mutants wait for.
#[derive(Debug)]
pub(crate) struct TestLoad<'a> {
    pub test: &'a TestBaseline,
    pub mutant_count: u32,
    /// How many other mutants are likely to make the test hang.
    pub hang_count: u32,
    /// What one run takes in the present build.
    pub duration: Duration,
}

impl<'a> TestLoad<'a> {
    pub(super) fn new(test: &'a TestBaseline) -> TestLoad<'a> {
        TestLoad {
            test,
            mutant_count: 0,
            hang_count: 0,
            duration: test.duration,
        }
    }

    /// About the time that an optimised build would save in the runs that end.
    pub(crate) fn saved_in_busy_runs(&self) -> Duration {
        let busy_runs = if self.test.is_busy() {
            self.mutant_count
        } else {
            0
        };
        let in_code = self.duration.saturating_sub(STARTING_TIME) * busy_runs;
        in_code.mul_f64(SAVED_SHARE)
    }

    /// The same for the hangs. Each is sure sooner there, by `saved_slowdown` times the time that a
    /// plain build would need.
    pub(crate) fn saved_in_hangs(&self, saved_slowdown: u32) -> Duration {
        self.test.time_before_a_hang() * saved_slowdown * self.hang_count
    }
}

impl DeferredRuns<'_> {
    /// Times the tests in a new build. Returns false, and keeps the old times, if one fails there.
    pub(crate) fn time_again(&mut self, executor: &impl Executor) -> Result<bool> {
        let durations = executor.map(&self.tests, |worker, &TestLoad { test, .. }| {
            let must_be_alone = test.uses_shared_state || test.has_collided;
            let spec = RunSpec::within(test.limits).alone_if(must_be_alone);
            let outcome = executor.run(worker, &test.id, spec)?;
            Ok(outcome.passed.then_some(outcome.duration))
        })?;
        let Some(durations) = Option::<Vec<Duration>>::from_iter(durations) else {
            return Ok(false);
        };
        for (load, duration) in self.tests.iter_mut().zip(durations) {
            load.duration = duration;
        }
        Ok(true)
    }
}
