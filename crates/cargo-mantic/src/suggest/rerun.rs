//! Runs the audit's tests again in a later build, for what they print.

use std::collections::HashMap;

use anyhow::Result;

use super::Context;
use crate::build::{BuildInfo, Programs};
use crate::exec::{Pool, Suite};
use crate::model::{Executor, Launch, RunOutcome, RunSpec, Slot, TestId, TestIdx, WorkerIdx};
use crate::process::Policy;

pub(super) struct Reruns<'a> {
    pub pool: Pool<'a>,
    context: &'a Context<'a>,
    suite: &'a Suite<'a>,
    /// By the mutants' ids. A mutant's slot changes with the text of its file.
    slots: HashMap<&'a str, Slot>,
}

impl Reruns<'_> {
    /// Does `work` with workers for the tests in `programs`.
    pub(super) fn with<T>(
        context: &Context<'_>,
        policy: &Policy,
        build: &BuildInfo,
        programs: Programs<'_>,
        work: impl FnOnce(&Reruns<'_>) -> Result<T>,
    ) -> Result<T> {
        let jobs = context.session.jobs();
        let suite = Suite::list(programs, &context.filter, policy, jobs)?;
        let mutants = build.catalog.mutants.iter();
        let runnable = mutants.filter(|(_, mutant)| mutant.exclusion.is_none());
        work(&Reruns {
            pool: suite.start(policy, jobs)?,
            context,
            suite: &suite,
            slots: runnable
                .map(|(slot, mutant)| (mutant.id.as_str(), *slot))
                .collect(),
        })
    }

    /// Runs a test with the mutant that has this id, or with none. `None` if this build lacks
    /// either, or if the sandbox has made the test fail.
    pub(super) fn run(
        &self,
        worker: WorkerIdx,
        test: TestIdx,
        mutant: Option<&str>,
    ) -> Result<Option<RunOutcome>> {
        let (baseline, id) = (
            &self.context.audit.baseline.tests[test],
            self.context.test_id(test),
        );
        let spec = RunSpec {
            alone: baseline.uses_shared_state || baseline.has_collided,
            ..RunSpec::within(baseline.limits)
        };
        // A value that depends on addresses must be seen to vary.
        let launch = mutant.map_or(Launch::NewProcess, |_| Launch::ForkServer);
        self.run_as(worker, id, mutant, RunSpec { launch, ..spec })
    }

    /// The same for any test of this build.
    pub(super) fn run_as(
        &self,
        worker: WorkerIdx,
        id: &TestId,
        mutant: Option<&str>,
        spec: RunSpec,
    ) -> Result<Option<RunOutcome>> {
        let slot = mutant.and_then(|id| self.slot_of(id));
        if slot.is_some() != mutant.is_some() || !self.suite.tests.contains_key(id) {
            return Ok(None);
        }
        let outcome = self.pool.run(
            worker,
            id,
            RunSpec {
                mutant: slot,
                keeps_whole_output: true,
                ..spec
            },
        )?;
        Ok((outcome.passed || outcome.refusals.is_empty()).then_some(outcome))
    }

    pub(super) fn slot_of(&self, mutant: &str) -> Option<Slot> {
        self.slots.get(mutant).copied()
    }
}
