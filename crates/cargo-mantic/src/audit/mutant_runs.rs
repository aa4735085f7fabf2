//! The runs with mutants in the instrumented build. Gives each of the scheduler's phases its workers.

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::optimise::{self, Optimised};
use super::session::Session;
use super::warnings::{self, Warnings};
use crate::build::BuildInfo;
use crate::cache::{ResultCache, TestInputs};
use crate::events::{self, Stage};
use crate::exec::Suite;
use crate::model::{Baseline, Cost, RunCache, TestBaseline};
use crate::process::Policy;
use crate::schedule::{Confirmer, MutantQueue, Phase, QueuedMutant};
use crate::text::count;
use crate::verdict::MutantFacts;

/// What every run with a mutant needs.
#[derive(Debug)]
pub(super) struct MutantRuns<'a> {
    pub session: &'a Session<'a>,
    pub build: &'a BuildInfo,
    pub confirmer: &'a Confirmer<'a>,
    pub policy: &'a Policy,
}

/// `None` if the user wants no cache, or it cannot be used for this build.
pub(super) fn open_cache<'a>(
    session: &Session<'_>,
    build: &'a BuildInfo,
    baseline: &'a Baseline,
    suite: &Suite<'_>,
    key: &str,
) -> Result<Option<ResultCache<'a>>> {
    if session.options().no_cache {
        return Ok(None);
    }
    let inputs = |test: &'a TestBaseline| {
        let program = &suite.tests[&test.id].program;
        TestInputs {
            id: &test.id,
            program: &program.path,
            environment: &program.environment,
            startup: program.startup.get(),
            deps: &test.deps,
        }
    };
    let tests = baseline.tests.values().map(inputs).collect();
    ResultCache::open(
        build,
        baseline,
        &tests,
        &session.scratch,
        &session.input_files(),
        key,
    )
}

impl MutantRuns<'_> {
    /// Adds the result of each mutant that infects a test to `facts`. Returns the optimised build,
    /// if Cargo's folder is left with one.
    pub(super) fn run(
        &self,
        suite: &mut Suite<'_>,
        cache: Option<&ResultCache<'_>>,
        facts: &mut [MutantFacts],
    ) -> Result<Option<Optimised>> {
        let options = self.session.options();
        let mutants = self.infecting_mutants(facts);
        let mut stage = Stage::counted("Testing", &count(mutants.len(), "mutant"), mutants.len());
        let cache = cache.map(|cache| cache as &dyn RunCache);
        let mut queue = MutantQueue::new(mutants, self.confirmer, cache, options.matrix);
        let mut optimised = None;
        while let Some(phase) = queue.next_phase() {
            let workers = phase.worker_count(options.job_count(), options.jobs.is_some());
            tracing::debug!("scheduling {phase:?} on {workers} workers");
            if phase == Phase::Run(Cost::Slow) {
                let mut deferred = queue.deferred();
                if deferred.repay_optimising(optimise::build_time(self.build, suite, &deferred)) {
                    drop(stage);
                    optimised =
                        optimise::optimise(self.build, suite, &mut deferred, self.policy, workers)?;
                    let left = deferred.mutants.len();
                    let text = format!("{} with the slow tests", count(left, "mutant"));
                    stage = Stage::counted("Testing", &text, left);
                }
                Warnings::default().extend(warnings::about_long_waits(&deferred, workers));
            } else if phase == Phase::Retest && optimised.take().is_some() {
                optimise::undo(suite)?;
            }
            queue.run(phase, &suite.start(self.policy, workers)?, &stage)?;
        }
        drop(stage);
        if let (Some(_), reused @ 1..) = (cache, queue.reused_count()) {
            events::status(
                "Reused",
                &format!("the earlier runs of {}", count(reused, "mutant")),
            );
        }
        let mut results = queue.into_results();
        for ((slot, _), facts) in self.build.catalog.mutants.iter().zip(facts) {
            facts.result = results.remove(slot).unwrap_or_default();
        }
        Ok(optimised)
    }

    fn infecting_mutants(&self, facts: &[MutantFacts]) -> Vec<QueuedMutant<'_>> {
        let mut queued = Vec::new();
        for ((slot, mutant), facts) in self.build.catalog.mutants.iter().zip(facts) {
            if facts.exclusion.is_none() && facts.in_tests > Some(InfectionLevel::Reached) {
                queued.push(QueuedMutant {
                    slot: *slot,
                    name: mutant.name(),
                    function: (&mutant.file, mutant.function.as_deref()),
                });
            }
        }
        queued
    }
}
