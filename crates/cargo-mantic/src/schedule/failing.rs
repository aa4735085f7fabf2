//! Runs the tests that fail without a mutant against the mutants that they infect.
//!
//! A pass is believed only once it repeats, and only while the test goes on failing without the
//! mutant.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::confirm::Budget;
use super::runner::{TestRunner, TestRuns};
use crate::events::Stage;
use crate::model::{Baseline, Executor, InnerOracles, Oracle, Refusal, Slot, TestIdx};
use crate::text::count;
use crate::verdict::{Effect, Symptom};

/// How often a test must fail without a mutant, both before and after its runs with mutants.
const CONTROLS: u32 = 4;

/// The same for a test that has passed with a mutant, and then failed with it.
const CONTROLS_OF_A_SUSPECT: u32 = 100;

/// No more of a test's control runs start after this long.
const TIME_FOR_CONTROLS: Duration = Duration::from_secs(2);

/// A test that fails every time, and what mutants do to it.
#[derive(Debug)]
pub(crate) struct Failure {
    pub test: TestIdx,
    pub symptom: Symptom,
    /// A mutant that has no effect, or was not tried, is not here.
    pub effects: BTreeMap<Slot, Effect>,
    /// What the sandbox refuses the test even without a mutant.
    refusals: Vec<Refusal>,
    is_suspect: bool,
}

#[derive(Debug, Default)]
pub(crate) struct FailingRuns {
    pub failures: Vec<Failure>,
    /// The tests that have passed without a mutant after all.
    pub flaky: Vec<TestIdx>,
    /// How many pairs of test and mutant there was no time for.
    pub untried_count: usize,
}

enum Trial {
    Changed(Effect),
    Unchanged,
    UnrepeatedPass,
    NotRun,
}

impl FailingRuns {
    /// Runs each of `tests` against those of `mutants` that infect it, in their order. No such run
    /// starts after `time`.
    pub(crate) fn make(
        executor: &impl Executor,
        runner: &TestRunner<'_>,
        tests: &[TestIdx],
        mutants: &[Slot],
        time: Duration,
    ) -> Result<FailingRuns> {
        if tests.is_empty() {
            return Ok(FailingRuns::default());
        }
        let steady = executor.map(tests, |worker, &test| {
            runner
                .runs_of(executor, worker, test)
                .steady_failure(CONTROLS)
        })?;
        let mut failures: Vec<Failure> = steady.into_iter().flatten().collect();

        let pairs = pairs(runner.baseline, &failures, mutants);
        let text = format!("{} with mutants", count(failures.len(), "failing test"));
        let stage = Stage::counted("Running", &text, pairs.len());
        let started = Instant::now();
        let trials = executor.map(&pairs, |worker, &(index, slot)| {
            if started.elapsed() > time {
                return Ok(Trial::NotRun);
            }
            let runs = runner.runs_of(executor, worker, failures[index].test);
            let _item = stage.begin_item(runs.test.id.name());
            runs.try_mutant(slot, &failures[index])
        })?;
        let mut made = FailingRuns::default();
        for ((index, slot), trial) in pairs.into_iter().zip(trials) {
            match trial {
                Trial::Changed(effect) => drop(failures[index].effects.insert(slot, effect)),
                Trial::UnrepeatedPass => failures[index].is_suspect = true,
                Trial::NotRun => made.untried_count += 1,
                Trial::Unchanged => {}
            }
        }

        let still_fail = executor.map(&failures, |worker, failure| {
            let controls = match failure.is_suspect {
                true => CONTROLS_OF_A_SUSPECT,
                false => CONTROLS,
            };
            let runs = runner.runs_of(executor, worker, failure.test);
            Ok(runs.steady_failure(controls)?.is_some())
        })?;
        let judged = failures.into_iter().zip(still_fail);
        made.failures
            .extend(judged.filter_map(|(it, fails)| fails.then_some(it)));
        let is_steady = |test: &TestIdx| made.failures.iter().any(|it| it.test == *test);
        made.flaky = tests
            .iter()
            .copied()
            .filter(|test| !is_steady(test))
            .collect();
        Ok(made)
    }
}

/// False if there is no failure.
pub(crate) fn makes_all_pass(mutant: Slot, failures: &[Failure]) -> bool {
    let passes = |failure: &Failure| failure.effects.get(&mutant) == Some(&Effect::Passes);
    !failures.is_empty() && failures.iter().all(passes)
}

/// Each failure, by its index, with each mutant that infects it. Every failure gets its first mutant
/// before any gets its second.
fn pairs(baseline: &Baseline, failures: &[Failure], mutants: &[Slot]) -> Vec<(usize, Slot)> {
    let tests = failures.iter().map(|failure| failure.test);
    let indices: BTreeMap<TestIdx, usize> = tests.zip(0..).collect();
    let mut counts = vec![0_usize; failures.len()];
    let mut ranked: Vec<(usize, (usize, Slot))> = Vec::new();
    for &slot in mutants {
        for &index in baseline
            .reach
            .infected(slot)
            .filter_map(|(test, _)| indices.get(&test))
        {
            ranked.push((counts[index], (index, slot)));
            counts[index] += 1;
        }
    }
    ranked.sort();
    ranked.into_iter().map(|(_, pair)| pair).collect()
}

impl<E: Executor> TestRuns<'_, E> {
    /// How the test fails in up to `controls` runs without a mutant. `None` if it passes in one.
    fn steady_failure(&self, controls: u32) -> Result<Option<Failure>> {
        let spec = self.unmutated_spec().alone_if(self.test.uses_shared_state);
        let started = Instant::now();
        let mut failure: Option<Failure> = None;
        for _ in 0..controls {
            let outcome = self.run(spec)?;
            if outcome.passed {
                return Ok(None);
            }
            let symptom = Symptom::of(&self.test.id, &outcome, self.code());
            let known = failure.get_or_insert_with(|| Failure {
                test: self.index,
                symptom: symptom.clone(),
                effects: BTreeMap::new(),
                refusals: outcome.refusals,
                is_suspect: false,
            });
            known.symptom.keep_steady_part(&symptom);
            if symptom.oracle == Oracle::Hang || started.elapsed() > TIME_FOR_CONTROLS {
                break;
            }
        }
        Ok(failure)
    }

    fn try_mutant(&self, mutant: Slot, failure: &Failure) -> Result<Trial> {
        let spec = self.spec_for(mutant, InnerOracles::Checked, Budget::Brief);
        let spec = spec.alone_if(self.test.uses_shared_state);
        let outcome = self.run(spec)?;
        // The sandbox has decided such a run, and not the mutant.
        if outcome
            .refusals
            .iter()
            .any(|it| !failure.refusals.contains(it))
        {
            return Ok(Trial::Unchanged);
        }
        if outcome.passed {
            return Ok(match self.run(spec)?.passed {
                true => Trial::Changed(Effect::Passes),
                false => Trial::UnrepeatedPass,
            });
        }
        let symptom = Symptom::of(&self.test.id, &outcome, self.code());
        let effect = failure.symptom.change_to(&symptom);
        Ok(effect.map_or(Trial::Unchanged, Trial::Changed))
    }
}
