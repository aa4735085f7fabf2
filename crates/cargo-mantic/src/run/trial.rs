//! Runs each mutant against the tests that it infects, likeliest catcher first.
//!
//! A failure is believed only once it repeats, and the test still passes without the mutant.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::Mark;

use super::baseline::{Baseline, Profile};
use super::pool::Pool;
use super::suite::Test;
use super::worker::{Conditions, Outcome, Station};
use crate::build::Catalog;
use crate::mutate::Mutant;
use crate::terminal::Progress;
use crate::verdict::{Catch, Ending, Failure, Trial};

/// A test's first catch is checked by this many unmutated runs, as far as they fit in this time.
const VETTING_RUNS: usize = 4;
const VETTING_TIME: Duration = Duration::from_millis(20);

/// The further runs, with and without the mutant, when a failure does not repeat.
const RUNS_IN_DISPUTE: usize = 3;

#[derive(Debug)]
pub(crate) struct Trials<'a, 'p> {
    pub pool: &'a Pool<'p>,
    pub baseline: &'a Baseline,
    pub catalog: &'a Catalog,
    /// Whether to go on after the first catch.
    pub matrix: bool,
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

/// How one test does against one mutant.
pub(super) enum Bout {
    /// With the mark that the mutant's own run left, if any.
    Survived(Option<Mark>),
    Caught(Outcome),
    TimedOut,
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
        let mut trial = Trial::default();
        // Plain `cargo test` does not check woven oracles. So a catch by one is kept aside, while
        // the search goes on without them.
        let mut inner_catch: Option<Catch> = None;
        for test in self.contenders(slot, place, form) {
            let mut bout = self.bout(station, test, slot, inner_catch.is_some())?;
            if let Bout::Caught(outcome) = &bout
                && let catch = catch(test, &self.profile(test).test, outcome, self.catalog)
                && catch.is_woven
            {
                bout = self.bout(station, test, slot, true)?;
                if !self.matrix {
                    inner_catch = Some(catch);
                } else if !matches!(bout, Bout::Caught(_)) {
                    trial.catches.push(catch);
                }
            }
            form.note(place, test, matches!(bout, Bout::Caught(_)));
            match bout {
                Bout::Survived(mark) => trial.own_mark = trial.own_mark.max(mark),
                Bout::Caught(outcome) => trial.catches.push(catch(
                    test,
                    &self.profile(test).test,
                    &outcome,
                    self.catalog,
                )),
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
        Ok(trial)
    }

    fn bout(&self, station: &Station, test: u32, slot: u32, without_inner: bool) -> Result<Bout> {
        let profile = self.profile(test);
        if profile.is_unstable() {
            return Ok(Bout::Survived(None));
        }
        let mutated = Conditions {
            mutant: Some(slot),
            without_inner,
            ..Conditions::within(profile.limits)
        };
        fight(self.pool, station, profile, &profile.test, mutated)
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

pub(super) fn catch(index: u32, test: &Test, outcome: &Outcome, catalog: &Catalog) -> Catch {
    let failure = Failure {
        ending: outcome.ending,
        output: &outcome.output,
        is_doctest: test.is_doctest,
    };
    Catch::new(index, &failure, catalog)
}

/// Runs `test` with a mutant. If `mutated` names none, it is built into the test, and cannot be
/// turned off for a control.
pub(super) fn fight(
    pool: &Pool<'_>,
    station: &Station,
    profile: &Profile,
    test: &Test,
    mutated: Conditions,
) -> Result<Bout> {
    let unmutated = Conditions {
        mutant: None,
        ..mutated
    };
    let run = |conditions: Conditions| pool.run(station, test, conditions);
    let survived = |outcome: Outcome| Bout::Survived(outcome.marks.first().map(|(_, mark)| *mark));
    let passes_unmutated = |runs: usize, alone: bool| -> Result<bool> {
        for _ in 0..mutated.mutant.map_or(0, |_| runs) {
            if !run(Conditions { alone, ..unmutated })?.passed {
                profile.distrust();
                return Ok(false);
            }
        }
        Ok(true)
    };

    let first = run(mutated)?;
    if first.passed {
        return Ok(survived(first));
    }
    if first.ending == Ending::TimedOut && !profile.is_exposed {
        return Ok(Bout::TimedOut);
    }
    // Luck does not make a steady test take a hundred times the steps, and a hang is dear to repeat.
    if first.ending == Ending::Hung && profile.is_steady && !profile.is_exposed {
        return Ok(Bout::Caught(first));
    }
    let alone = profile.is_exposed;
    let second = run(Conditions { alone, ..mutated })?;
    if !second.passed {
        let is_believed = passes_unmutated(control_runs(profile), alone)?;
        return Ok(match second.ending {
            _ if !is_believed => Bout::Survived(None),
            Ending::TimedOut => Bout::TimedOut,
            _ => Bout::Caught(second),
        });
    }

    // The first failure came from another test, from this test's own luck, or from a mutant that
    // shows only on some of its random inputs.
    if !passes_unmutated(RUNS_IN_DISPUTE, true)? {
        return Ok(survived(second));
    }
    for _ in 0..RUNS_IN_DISPUTE {
        let again = run(mutated.alone())?;
        if !again.passed
            && again.ending != Ending::TimedOut
            && passes_unmutated(RUNS_IN_DISPUTE, true)?
        {
            return Ok(Bout::Caught(again));
        }
    }
    test.runs_alone
        .fetch_or(profile.is_exposed, Ordering::Relaxed);
    Ok(survived(second))
}

/// How often to run a test without the mutant that it has just caught.
fn control_runs(profile: &Profile) -> usize {
    if profile.is_vetted.swap(true, Ordering::Relaxed) {
        // A mutant may have left something outside the tree that fails this test from now on.
        return profile.is_exposed.into();
    }
    (VETTING_TIME.div_duration_f64(profile.duration) as usize).clamp(1, VETTING_RUNS)
}
