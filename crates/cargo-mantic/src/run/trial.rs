//! Runs each mutant against the tests that it infects, likeliest catcher first.
//!
//! The slow tests can be put off, so that it is known how much they have to do before they start.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::backlog::{Backlog, Queue};
use super::baseline::Baseline;
use super::bout::{Bout, Contender, fight};
use super::form::Form;
use super::pool::Pool;
use super::profile::{Pace, Profile};
use super::terms::Conditions;
use super::worker::Station;
use crate::build::Catalog;
use crate::cache::{Case, Memory, Recollection};
use crate::events::Stage;
use crate::mutate::Mutant;
use crate::verdict::{Catch, Trial};

#[derive(Debug)]
pub(crate) struct Trials<'a> {
    baseline: &'a Baseline,
    catalog: &'a Catalog,
    /// Whether to go on after the first catch.
    matrix: bool,
    memory: Option<&'a Memory<'a>>,
    hearings: Vec<Mutex<Hearing<'a>>>,
    form: Form<'a>,
}

/// One mutant's trial, as far as it has got.
#[derive(Debug)]
struct Hearing<'a> {
    slot: u32,
    mutant: &'a Mutant,
    /// The tests that are still to come, each with the mark that its unmutated run left.
    /// Empty until it is opened.
    waiting: Vec<(u32, InfectionLevel)>,
    trial: Trial,
    /// Plain `cargo test` does not check woven oracles. So a catch by one is kept aside, while
    /// the search goes on without them.
    inner_catch: Option<Catch>,
    has_run: bool,
}

/// Where a test is run.
type Ring<'r, 'p> = (&'r Pool<'p>, &'r Station);

impl<'a> Hearing<'a> {
    fn new(slot: u32, mutant: &'a Mutant) -> Hearing<'a> {
        Hearing {
            slot,
            mutant,
            waiting: Vec::new(),
            trial: Trial::default(),
            inner_catch: None,
            has_run: false,
        }
    }

    fn open(&mut self, baseline: &Baseline) {
        *self = Hearing::new(self.slot, self.mutant);
        let reach = baseline.reach.of(self.slot);
        self.waiting
            .extend(reach.filter(|(_, mark)| *mark > InfectionLevel::Reached));
    }
}

impl<'a> Trials<'a> {
    pub(crate) fn new(
        mutants: &[&'a (u32, Mutant)],
        baseline: &'a Baseline,
        catalog: &'a Catalog,
        matrix: bool,
        memory: Option<&'a Memory<'a>>,
    ) -> Trials<'a> {
        let hearing = |(slot, mutant): &&'a (u32, Mutant)| Mutex::new(Hearing::new(*slot, mutant));
        Trials {
            baseline,
            catalog,
            matrix,
            memory,
            hearings: mutants.iter().map(hearing).collect(),
            form: Form::default(),
        }
    }

    /// Runs the quick tests.
    pub(crate) fn begin(&self, pool: &Pool<'_>, progress: &Stage) -> Result<()> {
        pool.map(&self.hearings, |station, hearing| {
            let mut hearing = hearing.lock();
            hearing.open(self.baseline);
            self.hear((pool, station), &mut hearing, Pace::Quick, progress)
        })?;
        Ok(())
    }

    pub(crate) fn backlog(&self) -> Backlog<'a> {
        let mut backlog = Backlog::default();
        let mut lengths: BTreeMap<u32, u32> = BTreeMap::new();
        for hearing in self.hearings.iter().map(Mutex::lock) {
            backlog
                .mutants
                .extend(hearing.waiting.first().map(|_| hearing.mutant));
            for (test, _) in &hearing.waiting {
                *lengths.entry(*test).or_default() += 1;
            }
        }
        for (test, length) in lengths {
            let profile = &self.baseline.profiles[test as usize];
            backlog.tests.push(Queue {
                profile,
                length,
                duration: profile.duration,
            });
        }
        backlog
    }

    /// Whether a test of this pace, or of one before it, is still to run.
    pub(crate) fn awaits(&self, pace: Pace) -> bool {
        self.hearings
            .iter()
            .any(|hearing| self.is_due(hearing, pace))
    }

    /// Runs the waiting tests of this pace, and of any before it.
    pub(crate) fn resume(&self, pace: Pace, pool: &Pool<'_>, progress: &Stage) -> Result<()> {
        let cost = |hearing: &Mutex<Hearing<'_>>| -> Duration {
            hearing
                .lock()
                .waiting
                .iter()
                .map(|(test, _)| self.profile(*test).duration)
                .sum()
        };

        let mut open: Vec<&Mutex<Hearing<'a>>> = self
            .hearings
            .iter()
            .filter(|hearing| self.is_due(hearing, pace))
            .collect();
        // So that no station is left alone with a long one at the end.
        open.sort_by_cached_key(|hearing| Reverse(cost(hearing)));
        pool.map(&open, |station, hearing| {
            self.hear((pool, station), &mut hearing.lock(), pace, progress)
        })?;
        Ok(())
    }

    /// A test may show itself unstable after it has been credited with a catch. This starts those
    /// trials anew, and returns whether there were any.
    pub(crate) fn reopen_void(&self) -> bool {
        let mut has_reopened = false;
        for mut hearing in self.hearings.iter().map(Mutex::lock) {
            if hearing
                .trial
                .tests()
                .any(|test| self.profile(test).is_unstable())
            {
                hearing.open(self.baseline);
                has_reopened = true;
            }
        }
        has_reopened
    }

    /// How many mutants have needed no run.
    pub(crate) fn recalled(&self) -> usize {
        self.hearings
            .iter()
            .filter(|hearing| !hearing.lock().has_run)
            .count()
    }

    /// In the order of the mutants.
    pub(crate) fn into_results(self) -> Vec<Trial> {
        self.hearings
            .iter()
            .map(|hearing| mem::take(&mut hearing.lock().trial))
            .collect()
    }

    fn hear(
        &self,
        ring: Ring<'_, '_>,
        hearing: &mut Hearing<'a>,
        pace: Pace,
        progress: &Stage,
    ) -> Result<()> {
        let mutant = hearing.mutant;
        progress.describe(&mutant.name());
        let mut case = self
            .memory
            .map(|memory| memory.recall(mutant))
            .unwrap_or_default();
        let mut tests = mem::take(&mut hearing.waiting);
        self.form.sort(&mut tests, mutant, self.baseline);
        // What caught it before is the best guess, even if it has to be run again.
        let last_catcher = case.catcher.take();
        let is_new_to_it = |test: u32| Some(&self.profile(test).test.name) != last_catcher.as_ref();
        tests.sort_by_key(|&(test, _)| is_new_to_it(test));

        for (test, mark) in tests {
            let profile = self.profile(test);
            let is_known = profile.key.is_some_and(|key| case.bouts.contains_key(&key));
            if profile.pace() > pace && !is_known && is_new_to_it(test) {
                hearing.waiting.push((test, mark));
                continue;
            }
            self.call(ring, hearing, &mut case, test)?;
            // What blocks one test usually blocks the next, at the same price.
            if !self.matrix && hearing.trial.tests().next().is_some() {
                hearing.waiting.clear();
                break;
            }
        }
        if hearing.waiting.is_empty() {
            if hearing.trial.catches.is_empty() {
                hearing.trial.catches.extend(hearing.inner_catch.take());
            }
            progress.advance();
        }
        if let Some(memory) = self.memory {
            let catcher = hearing.trial.tests().next();
            case.catcher = catcher.map(|test| self.profile(test).test.name.clone());
            memory.keep(mutant, case)?;
        }
        Ok(())
    }

    /// Runs one test, and adds what it shows to the trial.
    fn call(
        &self,
        ring: Ring<'_, '_>,
        hearing: &mut Hearing<'a>,
        case: &mut Case,
        test: u32,
    ) -> Result<()> {
        let without_inner = hearing.inner_catch.is_some();
        let bout = match self.bout(ring, hearing, case, test, without_inner)? {
            Bout::Caught(catch) if catch.is_injected => {
                let bout = self.bout(ring, hearing, case, test, true)?;
                if !self.matrix {
                    hearing.inner_catch = Some(catch);
                } else if !matches!(bout, Bout::Caught(_)) {
                    hearing.trial.catches.push(catch);
                }
                bout
            }
            other => other,
        };
        self.form
            .note(hearing.mutant, test, matches!(bout, Bout::Caught(_)));
        let trial = &mut hearing.trial;
        match bout {
            Bout::Survived(mark) => trial.own_mark = trial.own_mark.max(mark),
            Bout::Caught(catch) => trial.catches.push(catch),
            Bout::TimedOut => trial.timed_out = Some(test),
            Bout::Refused(refusal) => trial.note_refusal(&refusal),
        }
        Ok(())
    }

    fn bout(
        &self,
        (pool, station): Ring<'_, '_>,
        hearing: &mut Hearing<'_>,
        case: &mut Case,
        index: u32,
        without_inner: bool,
    ) -> Result<Bout> {
        let profile = self.profile(index);
        let key = profile.key.map(|key| {
            if without_inner {
                key.without_inner()
            } else {
                key
            }
        });
        let known: Option<Recollection> = key.and_then(|key| case.bouts.remove(&key));
        let bout = match known {
            _ if profile.is_unstable() => Bout::Survived(None),
            Some(recollection) => Bout::recalled(index, recollection),
            None => {
                let mutated = Conditions {
                    mutant: Some(hearing.slot),
                    without_inner,
                    ..Conditions::within(profile.limits)
                };
                let test = &profile.test;
                let bout = fight(
                    pool,
                    station,
                    Contender {
                        index,
                        profile,
                        test,
                    },
                    mutated,
                    self.catalog,
                )?;
                hearing.has_run = true;
                if self.memory.is_some() {
                    case.detours
                        .add(station.take_footprint(test)?, &profile.footprint);
                }
                bout
            }
        };
        if !profile.is_unstable() {
            case.bouts.extend(key.zip(bout.recollection()));
        }
        Ok(bout)
    }

    fn is_due(&self, hearing: &Mutex<Hearing<'_>>, pace: Pace) -> bool {
        let waiting = &hearing.lock().waiting;
        waiting
            .iter()
            .any(|(test, _)| self.profile(*test).pace() <= pace)
    }

    fn profile(&self, test: u32) -> &Profile {
        &self.baseline.profiles[test as usize]
    }
}
