//! Collects the baseline from the unmutated runs of single tests, and of whole programs.

use anyhow::Result;

use super::limits::LimitSettings;
use super::unmutated::{STEPS_BEFORE_A_PROOF, Spared, UnmutatedRuns};
use crate::events::Stage;
use crate::model::{
    Executor, FailingTest, RunSpec, Termination, TestBaseline, TestId, TestReach, WorkerIdx,
};

/// A baseline in the making.
#[derive(Debug, Default)]
pub(crate) struct Measurements {
    pub limits: LimitSettings,
    pub spared: Spared,
    pub passing: Vec<(TestBaseline, TestReach)>,
    pub failing: Vec<FailingTest>,
}

impl Measurements {
    pub(crate) fn take(
        &mut self,
        executor: &impl Executor,
        tests: &[TestId],
        stage: &Stage,
    ) -> Result<()> {
        let results = executor.map(tests, |worker, test| {
            let _item = stage.begin_item(test.name());
            UnmutatedRuns::new(executor, worker, test).measure(&self.limits, self.spared)
        })?;
        for result in results {
            match result {
                Ok(passing) => self.passing.push(passing),
                Err(failing) => self.failing.push(failing),
            }
        }
        Ok(())
    }

    /// For each program with a failing test, tries all its tests in one process, as `cargo test`
    /// runs them. If they pass so, that group stands in for the failing ones, which are returned.
    pub(crate) fn try_groups(
        &mut self,
        executor: &impl Executor,
        groups: &[TestId],
        stage: &Stage,
    ) -> Result<Vec<TestId>> {
        let spec = RunSpec::within(self.limits.free()).alone();
        let mut mended = Vec::new();
        for group in groups {
            let is_member = |test: &FailingTest| test.id.is_in_program_of(group);
            // A group with a runaway test in it would only use up its whole time.
            let is_runaway = |test: &FailingTest| is_member(test) && has_run_away(test);
            if !self.failing.iter().any(is_member)
                || self.limits.runaway.is_some() && self.failing.iter().any(is_runaway)
                || !executor.run(WorkerIdx(0), group, spec)?.passed
            {
                continue;
            }
            self.take(executor, std::slice::from_ref(group), stage)?;
            if self.failing.pop_if(|test| test.id == *group).is_none() {
                let members = self.failing.extract_if(.., |test| is_member(test));
                mended.extend(members.map(|test| test.id));
            }
        }
        Ok(mended)
    }

    /// Adds to the failing tests, for each program, the first of `groups` that fails.
    pub(crate) fn find_failing_groups(
        &mut self,
        executor: &impl Executor,
        groups: &[TestId],
        stage: &Stage,
    ) -> Result<()> {
        let spec = RunSpec::within(self.limits.free()).alone();
        for group in groups {
            let is_known = self.failing.iter().any(|it| it.id.is_in_program_of(group));
            if is_known {
                continue;
            }
            // The limit of time is meant for one test, and a whole group may well need more.
            let outcome = executor.run(WorkerIdx(0), group, spec)?;
            if !outcome.passed && outcome.termination != Termination::TimedOut {
                self.take(executor, std::slice::from_ref(group), stage)?;
            }
        }
        Ok(())
    }
}

/// Whether a test has looped or used up its time. One that is deadlocked may only need other tests.
fn has_run_away(test: &FailingTest) -> bool {
    let steps = test
        .measured
        .as_deref()
        .map_or(0, |(baseline, _)| baseline.steps);
    test.termination == Termination::TimedOut
        || test.termination == Termination::Hung && steps >= STEPS_BEFORE_A_PROOF
}
