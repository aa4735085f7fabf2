//! The runs with mutants in the instrumented build. Gives each of the scheduler's phases its workers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::keys;
use super::optimise;
use super::session::Session;
use super::warnings::{self, Warnings};
use crate::build::BuildInfo;
use crate::cache::{ResultCache, TestInputs};
use crate::events::{self, Stage};
use crate::exec::Suite;
use crate::exit::Exit;
use crate::model::{Baseline, Cost, MutantResult, RunCache, Slot, TestBaseline};
use crate::process::{self, Policy};
use crate::schedule::{MutantQueue, Phase, QueuedMutant, TestRunner};
use crate::text::count;
use crate::verdict::MutantFacts;

/// What every run with a mutant needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct MutantRuns<'a> {
    pub session: &'a Session<'a>,
    pub build: &'a BuildInfo,
    pub runner: &'a TestRunner<'a>,
    pub policy: &'a Policy,
    /// The hash buckets of the functions that may leave something for the next test in their process.
    pub stateful: &'a BTreeSet<u16>,
}

/// `None` if the user wants no cache, or it cannot be used for this build.
pub(super) fn open_cache<'a>(
    session: &Session<'_>,
    build: &'a BuildInfo,
    baseline: &'a Baseline,
    suite: &Suite<'_>,
) -> Result<Option<ResultCache<'a>>> {
    if session.options().no_cache {
        return Ok(None);
    }
    let inputs = |test: &'a TestBaseline| {
        // A doctest that compiles only without probes has no program here.
        let program = suite.tests.get(&test.id).map(|test| &test.program);
        TestInputs {
            id: &test.id,
            program: program.map_or(Path::new(""), |it| &it.path),
            environment: program.map_or(&[], |it| &it.environment),
            startup: program.and_then(|it| it.startup.get()),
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
        &keys::of_runs(session, suite.programs.tools())?,
    )
}

impl MutantRuns<'_> {
    /// Adds the result of each mutant that infects a test to `facts`.
    pub(super) fn run_all(
        &self,
        suite: &mut Suite<'_>,
        cache: Option<&ResultCache<'_>>,
        facts: &mut [MutantFacts],
    ) -> Result<()> {
        let slots = || self.build.catalog.mutants.iter().map(|(slot, _)| *slot);
        let is_infecting = |facts: &MutantFacts| {
            facts.exclusion.is_none() && facts.in_tests > Some(InfectionLevel::Reached)
        };
        let infecting = slots()
            .zip(&*facts)
            .filter(|(_, facts)| is_infecting(facts));
        let cache = cache.map(|cache| cache as &dyn RunCache);
        let mut results = self.run(suite, cache, &infecting.map(|(slot, _)| slot).collect())?;
        for (slot, facts) in slots().zip(facts) {
            facts.result = results.remove(&slot).unwrap_or_default();
        }
        Ok(())
    }

    /// The results of `slots`, of which some are open after an interrupt. The suite may be left with an optimised build.
    pub(super) fn run(
        &self,
        suite: &mut Suite<'_>,
        cache: Option<&dyn RunCache>,
        slots: &BTreeSet<Slot>,
    ) -> Result<BTreeMap<Slot, MutantResult>> {
        let matrix = self.session.options().matrix;
        let mutants = self
            .build
            .catalog
            .mutants
            .iter()
            .filter(|(slot, _)| slots.contains(slot));
        let mutants = mutants.map(|(slot, mutant)| QueuedMutant {
            slot: *slot,
            name: mutant.name(),
            function: (&mutant.file, mutant.function.as_deref()),
        });
        let mut queue = MutantQueue::new(mutants, self.runner, cache, matrix);
        queue.has_deadline = process::has_deadline();
        let tests = self.runner.baseline.tests.iter();
        let independent = tests.filter(|(_, test)| test.deps.functions.is_disjoint(self.stateful));
        queue.allow_batches_of(independent.map(|it| it.0).collect());
        match self.run_phases(suite, &mut queue, slots.len()) {
            Err(error) if Exit::of(&error) == Exit::Interrupted => queue.reopen_unfinished(),
            finished => finished?,
        }
        match queue.reused_count() {
            reused if reused == 0 || cache.is_none() => {}
            reused => events::status(
                "Reused",
                &format!("the earlier runs of {}", count(reused, "mutant")),
            ),
        }
        Ok(queue.into_results())
    }

    fn run_phases(
        &self,
        suite: &mut Suite<'_>,
        queue: &mut MutantQueue<'_>,
        total: usize,
    ) -> Result<()> {
        let jobs = self.session.jobs();
        let mut stage = Stage::counted("Testing", &count(total, "mutant"), total);
        let mut has_tried_optimising = false;
        while let Some(phase) = queue.next_phase() {
            tracing::debug!("scheduling {phase:?}");
            if matches!(phase, Phase::Run(Cost::Slow) | Phase::Stalled) {
                let mut deferred = queue.deferred();
                if !has_tried_optimising
                    && let Some(subset) = optimise::worthwhile_subset(self.build, suite, &deferred)
                {
                    has_tried_optimising = true;
                    drop(stage);
                    optimise::optimise(
                        self.build,
                        suite,
                        &subset,
                        &mut deferred,
                        self.policy,
                        jobs,
                    )?;
                    let left = deferred.mutants.len();
                    let text = format!("{} with the slow tests", count(left, "mutant"));
                    stage = Stage::counted("Testing", &text, left);
                }
                Warnings::default().extend(warnings::about_long_waits(&deferred, jobs.count));
            } else if phase == Phase::Retest {
                optimise::undo(self.build, suite)?;
            }
            queue.run(phase, &suite.start(self.policy, jobs)?, &stage)?;
        }
        Ok(())
    }
}
