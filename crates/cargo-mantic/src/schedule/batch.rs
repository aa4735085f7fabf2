//! Several quick tests against one mutant in one process.
//!
//! Most of a quick test's time goes into starting it, and a mutant that has survived its likeliest
//! catchers usually survives the rest. Only a pass of all is believed; after anything else, each
//! test has its own run.

use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::confirm::Budget;
use super::runner::TestRunner;
use super::trust::Health;
use crate::model::{Cost, Executor, InnerOracles, RunDeps, Slot, TestCase, TestIdx, WorkerIdx};
use crate::verdict;

/// A batch needs a new process, which costs as much as a few forks.
const SIZES: (usize, usize) = (5, 48);

/// A batch is given up after this much more than twice its tests' time, since only a pass is of use.
const SPARE_TIME: Duration = Duration::from_millis(60);

#[derive(Debug)]
pub(super) enum BatchResult {
    /// With what the run has used that none of its tests uses without the mutant.
    Survived(RunDeps),
    /// With the tests that are known to have failed.
    Unclear(Vec<TestIdx>),
}

impl TestRunner<'_> {
    /// Those of `tests` that can run together, by their programs.
    pub(super) fn batches(&self, tests: impl Iterator<Item = TestIdx>) -> Vec<Vec<TestIdx>> {
        let mut tests = Vec::from_iter(tests.filter(|&it| self.can_be_batched(it)));
        tests.sort();
        let id = |test: &TestIdx| &self.baseline.tests[*test].id;
        let programs = tests.chunk_by(|a, b| id(a).is_in_program_of(id(b)));
        let batches = programs
            .flat_map(|tests| tests.chunks(tests.len().div_ceil(tests.len().div_ceil(SIZES.1))));
        batches
            .filter(|it| it.len() >= SIZES.0)
            .map(<[TestIdx]>::to_vec)
            .collect()
    }

    fn can_be_batched(&self, index: TestIdx) -> bool {
        let (test, trust) = (&self.baseline.tests[index], self.trust(index));
        let limits = test.limits;
        matches!(test.id.case, TestCase::Function(_))
            && test.cost() == Cost::Fast
            && test.is_deterministic
            && !test.uses_shared_state
            && !(limits.shrinking || limits.restarts_calls || limits.has_parent)
            && trust.health == Health::Sound
            && !(trust.runs_alone || trust.is_suspect)
    }

    /// `is_doubtful` says that the mutant's own run may still show whether it infects some test.
    pub(super) fn run_batch(
        &self,
        executor: &impl Executor,
        worker: WorkerIdx,
        (mutant, is_doubtful): (Slot, bool),
        batch: &[TestIdx],
    ) -> Result<BatchResult> {
        let members = Vec::from_iter(batch.iter().map(|&it| self.runs_of(executor, worker, it)));
        let mut spec = members[0].spec_for(mutant, InnerOracles::Checked, Budget::Brief);
        let usual_steps: u64 = members.iter().map(|it| it.test.steps).sum();
        spec.limits.steps = spec.limits.steps.map(|it| it + 2 * usual_steps);
        let usual_time: Duration = members.iter().map(|it| it.test.duration).sum();
        spec.limits.cpu_time = Some(SPARE_TIME + 2 * usual_time);
        let (ids, started) = (
            Vec::from_iter(members.iter().map(|it| &it.test.id)),
            members[0].now(),
        );
        let outcome = executor.run_together(worker, &ids, spec)?;
        members
            .iter()
            .for_each(|it| it.charge(outcome.duration / batch.len() as u32));

        // No one test could be credited with what the run has shown.
        let shows_infection = is_doubtful
            && outcome
                .reached
                .iter()
                .any(|it| it.1 > InfectionLevel::Doubtful);
        if !outcome.passed
            || !outcome.refusals.is_empty()
            || outcome.uses_shared_state
            || shows_infection
        {
            let names = Vec::from_iter(verdict::failed_tests(&outcome.output));
            let failed = members
                .iter()
                .filter(|it| names.contains(&it.test.id.case_name()));
            return Ok(BatchResult::Unclear(failed.map(|it| it.index).collect()));
        }
        let (mut usual_deps, mut extra_deps) = (RunDeps::default(), RunDeps::default());
        for member in &members {
            member.trust().note_pass(started);
            usual_deps.add(&member.test.deps, &RunDeps::default());
        }
        extra_deps.add(&outcome.deps, &usual_deps);
        Ok(BatchResult::Survived(extra_deps))
    }
}
