//! Looks for literals with which a check passes on the original, and fails under a mutant.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use mantic_calls::Value;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::Source;
use super::repair::repaired;
use crate::exec::table_path;
use crate::model::{Executor, Limits, RunOutcome, RunSpec, Slot, TestId, WorkerIdx};
use crate::search::{Hints, Literals, Seeds, simpler_values};
use crate::suggest::Context;
use crate::suggest::new_tests::{has_failed, limits};
use crate::suggest::rerun::Reruns;

const INPUTS_PER_ROUND: usize = 150;
/// The budget of runs grows with the survivors, between two bounds.
const RUNS_PER_MUTANT: usize = 120;
const RUNS: (usize, usize) = (300, 9000);
/// This many steps of a run count as one more run.
const STEPS_PER_RUN: u64 = 10_000;
const TIME_LIMIT: Duration = Duration::from_secs(40);
const MAX_TRIES: usize = 40;
const SHRINKING_TRIES: usize = 24;
const MAX_STEPS: u64 = 500_000;
/// A literal that is harder to read than this, and than the one that it replaces, is not tried.
const MAX_COST: usize = 400;

/// Literals for the template at position `source`, made from its seed at position `seed`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variation {
    pub source: usize,
    pub seed: usize,
    pub values: Vec<Value>,
}

pub(super) struct Search<'a, 'r> {
    context: &'a Context<'a>,
    reruns: &'a Reruns<'r>,
    sources: &'a [Source],
    /// The reading copy of each source.
    copies: &'a [TestId],
    /// The survivors that nothing has caught yet, each with how often it has been run.
    open: BTreeMap<Slot, (usize, usize)>,
    /// By survivor: the literals that stand near it.
    near: &'a BTreeMap<usize, Seeds>,
    literals: Literals,
    /// As (source, hole): the literals that are expected results, which there is no use in varying.
    results: Mutex<BTreeSet<(usize, usize)>>,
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
        sources: &'a [Source],
        copies: &'a [TestId],
        near: &'a BTreeMap<usize, Seeds>,
        literals: Literals,
    ) -> Search<'a, 'r> {
        let open = near
            .keys()
            .filter_map(|&it| Some((reruns.slot_of(&context.survivors[it].mutant.id)?, (it, 0))));
        Search {
            context,
            reruns,
            sources,
            copies,
            open: open.collect(),
            near,
            literals,
            results: Mutex::default(),
        }
    }

    /// The variations that catch something, each with the positions of its survivors.
    pub(super) fn run(mut self) -> Result<Vec<(Variation, BTreeSet<usize>)>> {
        let seeds = self.sources.iter().enumerate().flat_map(|(source, it)| {
            it.seeds
                .iter()
                .cloned()
                .enumerate()
                .map(move |(seed, values)| Variation {
                    source,
                    seed,
                    values,
                })
        });
        let mut seeds = Vec::from_iter(seeds);
        self.literals.random.shuffle(&mut seeds);
        seeds.truncate(2 * INPUTS_PER_ROUND);
        let (budget, started) = (
            (self.open.len() * RUNS_PER_MUTANT).clamp(RUNS.0, RUNS.1),
            Instant::now(),
        );
        let mut corpus = self.trials(&seeds)?;
        corpus.retain(|it| it.passes);
        let (mut tried, mut runs) = (BTreeSet::from_iter(seeds), 0);
        let mut seen: BTreeSet<(Slot, InfectionLevel)> =
            corpus.iter().flat_map(|it| it.reached.clone()).collect();
        let mut found = Vec::new();
        while runs < budget
            && started.elapsed() < TIME_LIMIT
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
        Ok(found)
    }

    /// Varies an input that gets near an open mutant, or now and then any.
    fn propose(&mut self, corpus: &[Trial]) -> Option<Variation> {
        let (&wanted, &(survivor, _)) = self.literals.random.choice(&self.open)?;
        let near = Vec::from_iter(
            corpus
                .iter()
                .filter(|it| it.reached.iter().any(|it| it.0 == wanted)),
        );
        let parent = self
            .literals
            .random
            .choice(near)
            .or_else(|| self.literals.random.choice(corpus))?;
        let mut variation = parent.variation.clone();
        let holes = &self.sources[variation.source].template.holes;
        let inputs = Vec::from_iter(
            (0..holes.len()).filter(|&it| !self.results.lock().contains(&(variation.source, it))),
        );
        loop {
            let at = *self.literals.random.choice(&inputs)?;
            let (plain, value) = (&holes[at].plain, &variation.values[at]);
            let others = Vec::from_iter(&parent.variation.values);
            let of_code = self.literals.one_of(&self.near[&survivor], plain);
            let varied = match value {
                _ if let Some(literal) = of_code.filter(|_| self.literals.chance(20)) => literal,
                Value::Text(text) if self.literals.chance(35) => {
                    Value::Text(self.literals.alike(text)?)
                }
                _ => self.literals.vary(
                    plain,
                    value,
                    Hints {
                        others: &others,
                        operands: &[],
                    },
                ),
            };
            // A sign is not part of its literal.
            let is_negative = plain.code(&varied, false).starts_with(['-', 'f'])
                && matches!(varied, Value::Float(_));
            let is_readable = plain.cost(&varied) <= MAX_COST.max(plain.cost(value));
            variation.values[at] = Some(varied).filter(|_| is_readable && !is_negative)?;
            if !self.literals.chance(30) {
                return Some(variation);
            }
        }
    }

    /// The simplest trials to run each open mutant on, as (position, mutant).
    fn pairs(&mut self, trials: &[Trial]) -> Vec<(usize, Slot)> {
        const PER_ROUND: usize = 4;
        let mut passing = Vec::from_iter((0..trials.len()).filter(|&it| trials[it].passes));
        passing.sort_by_cached_key(|&it| self.cost(&trials[it].variation));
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
        let (source, mut best) = (
            &self.sources[variation.source],
            self.trials(std::slice::from_ref(variation))?.pop(),
        );
        let mut tried = BTreeSet::new();
        while let Some(Trial { variation: now, .. }) =
            best.as_ref().filter(|_| tried.len() < SHRINKING_TRIES)
        {
            let seed = &source.seeds[now.seed];
            let varied = (0..seed.len()).filter(|&at| {
                now.values[at] != seed[at] && !self.results.lock().contains(&(now.source, at))
            });
            let mut candidates = Vec::from_iter(varied.flat_map(|at| {
                let values = simpler_values(&source.template.holes[at].plain, &now.values[at])
                    .into_iter()
                    .chain([seed[at].clone()]);
                values.map(move |value| Variation {
                    values: [&now.values[..at], &[value], &now.values[at + 1..]].concat(),
                    ..now.clone()
                })
            }));
            candidates.retain(|it| self.cost(it) < self.cost(now) && !tried.contains(it));
            candidates.sort_by_cached_key(|it| self.cost(it));
            candidates.truncate(SHRINKING_TRIES / 4);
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

    /// A literal that the test has already costs nothing, and a result is not chosen.
    fn cost(&self, variation: &Variation) -> usize {
        let (source, results) = (&self.sources[variation.source], self.results.lock());
        let is_varied = |&at: &usize| {
            variation.values[at] != source.seeds[variation.seed][at]
                && !results.contains(&(variation.source, at))
        };
        (0..variation.values.len())
            .filter(is_varied)
            .map(|at| 20 + source.template.holes[at].plain.cost(&variation.values[at]))
            .sum()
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
        let holes = &self.sources[variation.source].template.holes;
        if let Some((values, changed)) = repaired(holes, &variation.values, &outcome.output)
            .filter(|_| !outcome.passed && is_of_use)
        {
            variation.values = values;
            let Some(again) = self.run_once(worker, &variation, None)? else {
                return Ok(None);
            };
            outcome = again;
            self.results.lock().extend(
                changed
                    .filter(|_| outcome.passed)
                    .map(|at| (variation.source, at)),
            );
        }
        Ok(Some(Trial {
            variation,
            passes: outcome.passed,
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
            self.sources[variation.source]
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
            ..RunSpec::within(limits)
        };
        let outcome = self
            .reruns
            .run_as(worker, &self.copies[variation.source], mutant, spec)?;
        Ok(outcome.filter(|it| it.refusals.is_empty() && !it.uses_shared_state))
    }
}
