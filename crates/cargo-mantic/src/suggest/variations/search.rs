//! Looks for literals with which a check passes on the original, and fails under a mutant.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use mantic_calls::Value;
use mantic_runtime::table::InfectionLevel;

use super::Variation;
use super::proposals::Proposer;
use super::repair::repaired;
use crate::exec::table_path;
use crate::model::{Executor, Limits, RunOutcome, RunSpec, Slot, TestId, WorkerIdx};

use crate::suggest::Context;
use crate::suggest::new_tests::{has_failed, limits};
use crate::suggest::rerun::Reruns;

const INPUTS_PER_ROUND: usize = 150;
/// The budget of runs grows with the survivors, between two bounds.
const RUNS_PER_MUTANT: usize = 120;
const RUNS: (usize, usize) = (300, 24_000);
/// This many steps of a run count as one more run.
const STEPS_PER_RUN: u64 = 10_000;
/// The time limit grows with the survivors too.
const TIME_PER_MUTANT: Duration = Duration::from_millis(600);
const TIME_LIMIT: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(120));
/// A check may have this many expected results to correct, such as an exit code and a message.
const MAX_REPAIRS: usize = 2;
/// A result may be about as long as the test's own, within the costs of two and of six lines.
const MAX_RESULT_COST: (usize, usize) = (2000, 6500);
const MAX_TRIES: usize = 80;
const SHRINKING_TRIES: usize = 40;
const SHRINKING_TRIES_PER_ROUND: usize = 4;
const MAX_STEPS: u64 = 500_000;

pub(super) struct Search<'a, 'r> {
    context: &'a Context<'a>,
    reruns: &'a Reruns<'r>,
    /// The reading copy of each source.
    copies: &'a [TestId],
    /// The survivors that nothing has caught yet, each with how often it has been run.
    open: BTreeMap<Slot, (usize, usize)>,
    proposer: Proposer<'a>,
}

/// What a run without a mutant has shown.
struct Trial {
    /// With the results that the original gives.
    variation: Variation,
    passes: bool,
    steps: u64,
    reached: Vec<(Slot, InfectionLevel)>,
}

impl Trial {
    fn infects(&self, mutant: Slot) -> bool {
        self.reached
            .iter()
            .any(|&(slot, level)| slot == mutant && level > InfectionLevel::Reached)
    }
}

impl<'a, 'r> Search<'a, 'r> {
    pub(super) fn new(
        context: &'a Context<'a>,
        reruns: &'a Reruns<'r>,
        copies: &'a [TestId],
        survivors: &BTreeSet<usize>,
        proposer: Proposer<'a>,
    ) -> Search<'a, 'r> {
        let open = survivors
            .iter()
            .filter_map(|&it| Some((reruns.slot_of(&context.survivors[it].mutant.id)?, (it, 0))));
        Search {
            context,
            reruns,
            copies,
            open: open.collect(),
            proposer,
        }
    }

    /// The variations that catch something, each with the positions of its survivors.
    pub(super) fn run(mut self) -> Result<Vec<(Variation, BTreeSet<usize>)>> {
        let mut seeds = self.proposer.seeds();
        self.proposer.literals.random.shuffle(&mut seeds);
        seeds.truncate(2 * INPUTS_PER_ROUND);
        let budget = (self.open.len() * RUNS_PER_MUTANT).clamp(RUNS.0, RUNS.1);
        let time_limit =
            (TIME_PER_MUTANT * self.open.len() as u32).clamp(TIME_LIMIT.0, TIME_LIMIT.1);
        let started = Instant::now();
        let mut corpus = self.trials(&seeds)?;
        corpus.retain(|it| it.passes);
        let (mut tried, mut runs) = (BTreeSet::from_iter(seeds), 0);
        let mut seen: BTreeSet<(Slot, InfectionLevel)> =
            corpus.iter().flat_map(|it| it.reached.clone()).collect();
        let mut found = Vec::new();
        while runs < budget
            && started.elapsed() < time_limit
            && !corpus.is_empty()
            && !self.open.is_empty()
        {
            let mut inputs =
                Vec::from_iter((0..INPUTS_PER_ROUND).filter_map(|_| self.propose(&corpus)));
            inputs.retain(|it| tried.insert(it.clone()));
            let trials = self.trials(&inputs)?;
            let pairs = self.pairs(&trials);
            let ran = trials
                .iter()
                .chain(pairs.iter().map(|&(at, _)| &trials[at]));
            runs += INPUTS_PER_ROUND
                + pairs.len()
                + (ran.map(|it| it.steps).sum::<u64>() / STEPS_PER_RUN) as usize;
            let fails = self.reruns.pool.map(&pairs, |worker, &(at, slot)| {
                self.fails(worker, &trials[at].variation, slot)
            })?;
            let mut caught: BTreeMap<Slot, &Variation> = BTreeMap::new();
            for ((at, slot), _) in pairs.into_iter().zip(fails).filter(|it| it.1) {
                caught.entry(slot).or_insert(&trials[at].variation);
            }
            found.extend(self.settle(Vec::from_iter(caught))?);
            let is_new =
                |trial: &Trial| trial.reached.iter().filter(|&&it| seen.insert(it)).count() > 0;
            corpus.extend(trials.into_iter().filter(is_new));
        }
        tracing::debug!("varied {} inputs in {runs} runs", tried.len());
        Ok(found)
    }

    /// Varies an input that gets near an open mutant, or now and then any.
    fn propose(&mut self, corpus: &[Trial]) -> Option<Variation> {
        let hopeful = Vec::from_iter(
            self.open
                .iter()
                .filter(|(_, (_, tries))| *tries < MAX_TRIES),
        );
        let (&wanted, &(survivor, _)) = self.proposer.literals.random.choice(hopeful)?;
        let level = |trial: &Trial| {
            trial
                .reached
                .iter()
                .find(|it| it.0 == wanted)
                .map(|it| it.1)
        };
        let nearness = |trial: &Trial| {
            (
                level(trial),
                self.proposer.is_near(&trial.variation, survivor),
            )
        };
        let best = corpus.iter().map(nearness).max()?;
        let nearest = Vec::from_iter(corpus.iter().filter(|it| nearness(it) == best));
        let literals = &mut self.proposer.literals;
        let parent = match literals.chance(85) {
            true => literals.random.choice(nearest)?,
            false => literals.random.choice(corpus)?,
        };
        self.proposer.vary(&parent.variation, survivor)
    }

    /// The simplest trials to run each open mutant on, as (position, mutant).
    fn pairs(&mut self, trials: &[Trial]) -> Vec<(usize, Slot)> {
        const PER_ROUND: usize = 4;
        let mut passing = Vec::from_iter((0..trials.len()).filter(|&it| trials[it].passes));
        passing.sort_by_cached_key(|&it| self.proposer.cost(&trials[it].variation));
        let mut pairs = Vec::new();
        for (&slot, (_, tries)) in self
            .open
            .iter_mut()
            .filter(|(_, (_, tries))| *tries < MAX_TRIES)
        {
            let infecting = Vec::from_iter(passing.iter().filter(|&&it| trials[it].infects(slot)));
            let spread = infecting
                .iter()
                .step_by(infecting.len().div_ceil(PER_ROUND).max(1));
            *tries += spread.len();
            pairs.extend(spread.map(|&&at| (at, slot)));
        }
        pairs
    }

    /// Shrinks each variation for its mutant, and takes all that it then catches from the open ones.
    fn settle(
        &mut self,
        caught: Vec<(Slot, &Variation)>,
    ) -> Result<Vec<(Variation, BTreeSet<usize>)>> {
        let mut settled = Vec::new();
        for (slot, variation) in caught {
            if !self.open.contains_key(&slot) {
                continue;
            }
            let Some(trial) = self.shrunk(variation, slot)? else {
                continue;
            };
            let infected =
                Vec::from_iter(self.open.keys().copied().filter(|&it| trial.infects(it)));
            let fails = self.reruns.pool.map(&infected, |worker, &it| {
                self.fails(worker, &trial.variation, it)
            })?;
            let catches = infected
                .iter()
                .zip(fails)
                .filter(|it| it.1)
                .filter_map(|(slot, _)| self.open.remove(slot));
            settled.push((trial.variation, catches.map(|it| it.0).collect()));
        }
        Ok(settled)
    }

    /// Takes each varied literal back to the test's own, or else makes it simpler.
    fn shrunk(&self, variation: &Variation, mutant: Slot) -> Result<Option<Trial>> {
        let mut best = self.trials(std::slice::from_ref(variation))?.pop();
        let mut tried = BTreeSet::new();
        while let Some(Trial { variation: now, .. }) =
            best.as_ref().filter(|_| tried.len() < SHRINKING_TRIES)
        {
            let mut candidates = self.proposer.simpler(now);
            candidates.retain(|it| !tried.contains(it));
            candidates.truncate(SHRINKING_TRIES_PER_ROUND);
            if candidates.is_empty() {
                break;
            }
            let results = self.reruns.pool.map(&candidates, |worker, candidate| {
                let trial = self
                    .trial(worker, candidate)?
                    .filter(|it| it.passes && it.infects(mutant));
                let catches = trial
                    .as_ref()
                    .map(|it| self.fails(worker, &it.variation, mutant))
                    .transpose()?;
                Ok(trial.filter(|_| catches == Some(true)))
            })?;
            tried.extend(candidates);
            best = results.into_iter().flatten().next().or(best);
        }
        Ok(best.filter(|it| it.passes))
    }

    fn trials(&self, variations: &[Variation]) -> Result<Vec<Trial>> {
        Ok(self
            .reruns
            .pool
            .map(variations, |worker, it| self.trial(worker, it))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Runs the original. If the check fails only for what it expects, it is run again with the
    /// actual result.
    fn trial(&self, worker: WorkerIdx, variation: &Variation) -> Result<Option<Trial>> {
        let Some(mut outcome) = self.run_once(worker, variation, None)? else {
            return Ok(None);
        };
        let mut variation = variation.clone();
        let is_of_use = outcome
            .reached
            .iter()
            .any(|(slot, level)| self.open.contains_key(slot) && *level > InfectionLevel::Reached);
        let holes = &self.proposer.sources[variation.source].template.holes;
        let mut results = Vec::new();
        for _ in 0..MAX_REPAIRS {
            let repair = repaired(holes, &variation.values, &outcome.output);
            let Some((values, changed)) = repair.filter(|_| !outcome.passed && is_of_use) else {
                break;
            };
            variation.values = values;
            results.extend(changed.map(|at| (variation.source, at)));
            let Some(again) = self.run_once(worker, &variation, None)? else {
                return Ok(None);
            };
            outcome = again;
        }
        let seed = &self.proposer.sources[variation.source].seeds[variation.seed];
        let is_short = results.iter().all(|&(_, at)| {
            let cost = |values: &[Value]| holes[at].plain.cost(&values[at]);
            cost(&variation.values)
                <= (cost(seed) * 5 / 4).clamp(MAX_RESULT_COST.0, MAX_RESULT_COST.1)
        });
        if outcome.passed {
            self.proposer.results.lock().extend(results);
        }
        Ok(Some(Trial {
            variation,
            passes: outcome.passed && is_short,
            steps: outcome.steps,
            reached: outcome.reached,
        }))
    }

    fn fails(&self, worker: WorkerIdx, variation: &Variation, mutant: Slot) -> Result<bool> {
        let id = &self.context.survivors[self.open[&mutant].0].mutant.id;
        Ok(self
            .run_once(worker, variation, Some(id))?
            .is_some_and(|it| has_failed(&it)))
    }

    /// `None` if the copy has not compiled, or if the run has reached outside itself.
    fn run_once(
        &self,
        worker: WorkerIdx,
        variation: &Variation,
        mutant: Option<&str>,
    ) -> Result<Option<RunOutcome>> {
        let file =
            table_path(&self.context.session.scratch.layout, worker).with_added_extension("input");
        fs_err::write(
            file,
            self.proposer.sources[variation.source]
                .template
                .input(&variation.values),
        )?;
        let limits = Limits {
            steps: Some(MAX_STEPS),
            time: Some(Duration::from_secs(2)),
            ..limits()
        };
        let spec = RunSpec {
            records_reach: mutant.is_none(),
            records_deps: mutant.is_none(),
            ..RunSpec::within(limits)
        };
        let outcome = self
            .reruns
            .run_as(worker, &self.copies[variation.source], mutant, spec)?;
        Ok(outcome.filter(|it| {
            it.refusals.is_empty()
                && !it.uses_shared_state
                && !self.reads_other_files(variation, it)
        }))
    }

    /// Whether a run has met a file that its test does not use. A new test must neither show what is
    /// in such a file, nor depend on it.
    fn reads_other_files(&self, variation: &Variation, outcome: &RunOutcome) -> bool {
        let origin = self.proposer.sources[variation.source]
            .origins
            .get(variation.seed);
        let known = origin.map(|&it| &self.context.audit.baseline.tests[it].deps.paths);
        let layout = &self.context.session.scratch.layout;
        outcome.deps.paths.iter().any(|access| {
            let path = &access.path;
            let is_library = path
                .file_name()
                .is_some_and(|it| it.to_string_lossy().contains(".so"));
            let is_own = path.starts_with(layout.build()) || path.starts_with(layout.temporary(""));
            let is_met = path.is_file() || access.is_listing;
            is_met && !is_library && !is_own && known.is_none_or(|it| !it.contains(access))
        })
    }
}
