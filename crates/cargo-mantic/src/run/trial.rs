//! Runs each mutant against the tests that it infects, likeliest catcher first.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use mantic_runtime::table::Mark;

use super::baseline::{Baseline, Profile};
use super::bout::{Bout, Contender, fight};
use super::pool::Pool;
use super::worker::{Conditions, Station};
use crate::build::Catalog;
use crate::cache::{Case, Memory, Recollection};
use crate::mutate::Mutant;
use crate::terminal::Progress;
use crate::verdict::{Catch, Trial};

#[derive(Debug)]
pub(crate) struct Trials<'a, 'p> {
    pub pool: &'a Pool<'p>,
    pub baseline: &'a Baseline,
    pub catalog: &'a Catalog,
    /// Whether to go on after the first catch.
    pub matrix: bool,
    pub memory: Option<&'a Memory<'a>>,
}

/// One mutant's trial, while it lasts.
struct Hearing<'a> {
    station: &'a Station,
    slot: u32,
    case: Case,
    has_run: bool,
}

/// For each function and test, how many mutants the test has caught and missed there.
#[derive(Default)]
struct Form<'a>(Mutex<HashMap<(Place<'a>, u32), Tally>>);

type Place<'a> = (&'a str, Option<&'a str>);

#[derive(Clone, Copy, Default)]
struct Tally {
    caught: u32,
    missed: u32,
}

impl Trials<'_, '_> {
    /// The trials of `mutants`, in order.
    pub(crate) fn hold(
        &self,
        mutants: &[&(u32, Mutant)],
        progress: &Progress,
    ) -> Result<Vec<Trial>> {
        let form = Form::default();
        let mut trials = self.pool.map(mutants, |station, (slot, mutant)| {
            progress.describe(&mutant.name());
            let trial = self.hold_one(station, *slot, mutant, &form);
            progress.advance();
            trial
        })?;
        // A test may have shown itself unstable after it was credited with a catch.
        loop {
            let is_void = |&index: &usize| {
                trials[index]
                    .tests()
                    .any(|test| self.profile(test).is_unstable())
            };
            let void: Vec<usize> = (0..trials.len()).filter(is_void).collect();
            if void.is_empty() {
                return Ok(trials);
            }
            let retry = |station: &Station, &index: &usize| {
                self.hold_one(station, mutants[index].0, &mutants[index].1, &form)
            };
            for (index, trial) in void.iter().zip(self.pool.map(&void, retry)?) {
                trials[*index] = trial;
            }
        }
    }

    fn hold_one<'m>(
        &self,
        station: &Station,
        slot: u32,
        mutant: &'m Mutant,
        form: &Form<'m>,
    ) -> Result<Trial> {
        let place: Place<'m> = (&mutant.file, mutant.function.as_deref());
        let mut hearing = Hearing {
            station,
            slot,
            case: self
                .memory
                .map(|memory| memory.recall(mutant))
                .unwrap_or_default(),
            has_run: false,
        };
        let mut contenders = self.contenders(slot, place, form);
        // What caught it before is the best guess, even if it has to be run again.
        let last_catcher = hearing.case.catcher.take();
        contenders
            .sort_by_key(|&test| Some(&self.profile(test).test.name) != last_catcher.as_ref());

        let mut trial = Trial::default();
        // Plain `cargo test` does not check woven oracles. So a catch by one is kept aside, while
        // the search goes on without them.
        let mut inner_catch: Option<Catch> = None;
        for test in contenders {
            let bout = match self.bout(&mut hearing, test, inner_catch.is_some())? {
                Bout::Caught(catch) if catch.is_woven => {
                    let bout = self.bout(&mut hearing, test, true)?;
                    if !self.matrix {
                        inner_catch = Some(catch);
                    } else if !matches!(bout, Bout::Caught(_)) {
                        trial.catches.push(catch);
                    }
                    bout
                }
                other => other,
            };
            form.note(place, test, matches!(bout, Bout::Caught(_)));
            match bout {
                Bout::Survived(mark) => trial.own_mark = trial.own_mark.max(mark),
                Bout::Caught(catch) => trial.catches.push(catch),
                Bout::TimedOut => trial.timed_out = Some(test),
            }
            // What blocks one test usually blocks the next, at the same price.
            if !self.matrix && trial.tests().next().is_some() {
                break;
            }
        }
        if trial.catches.is_empty() {
            trial.catches.extend(inner_catch);
        }
        if let Some(memory) = self.memory {
            hearing.case.catcher = trial
                .tests()
                .next()
                .map(|test| self.profile(test).test.name.clone());
            memory.keep(mutant, hearing.case, hearing.has_run)?;
        }
        Ok(trial)
    }

    fn bout(&self, hearing: &mut Hearing<'_>, index: u32, without_inner: bool) -> Result<Bout> {
        let profile = self.profile(index);
        let key = profile.key.map(|key| {
            if without_inner {
                key.without_inner()
            } else {
                key
            }
        });
        let known: Option<Recollection> = key.and_then(|key| hearing.case.bouts.remove(&key));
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
                let contender = Contender {
                    index,
                    profile,
                    test,
                };
                let bout = fight(self.pool, hearing.station, contender, mutated, self.catalog)?;
                hearing.has_run = true;
                if self.memory.is_some() {
                    hearing
                        .case
                        .detours
                        .add(hearing.station.take_footprint(test)?, &profile.footprint);
                }
                bout
            }
        };
        if !profile.is_unstable() {
            hearing.case.bouts.extend(key.zip(bout.recollection()));
        }
        Ok(bout)
    }

    /// The tests that the mutant may infect, by the time that each can be expected to take for a catch.
    fn contenders<'m>(&self, slot: u32, place: Place<'m>, form: &Form<'m>) -> Vec<u32> {
        let tallies = form.tallies();
        let price = |&(test, mark): &(u32, Mark)| -> (f64, u32) {
            let Tally { caught, missed } = tallies.get(&(place, test)).copied().unwrap_or_default();
            let chance = (f64::from(caught) + 0.5) / (f64::from(caught + missed) + 2.0);
            let chance = if mark == Mark::Doubtful {
                chance / 8.0
            } else {
                chance
            };
            (self.profile(test).duration.as_secs_f64() / chance, test)
        };
        let infected = self.baseline.reach[slot as usize]
            .iter()
            .filter(|(_, mark)| *mark > Mark::Reached);
        let mut priced: Vec<(f64, u32)> = infected.map(price).collect();
        drop(tallies);
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        priced.into_iter().map(|(_, test)| test).collect()
    }

    fn profile(&self, test: u32) -> &Profile {
        &self.baseline.profiles[test as usize]
    }
}

impl<'a> Form<'a> {
    fn tallies(&self) -> MutexGuard<'_, HashMap<(Place<'a>, u32), Tally>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, place: Place<'a>, test: u32, caught: bool) {
        let mut tallies = self.tallies();
        let tally = tallies.entry((place, test)).or_default();
        tally.caught += u32::from(caught);
        tally.missed += u32::from(!caught);
    }
}
