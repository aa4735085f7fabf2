//! One test against one mutant.
//!
//! A failure is believed only once it repeats, and the test still passes without the mutant.

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::pool::Pool;
use super::profile::Profile;
use super::terms::{Conditions, Outcome};
use super::test::Test;
use super::worker::Station;
use crate::build::Catalog;
use crate::cache::Recollection;
use crate::exec::Refusal;
use crate::verdict::{Catch, Ending, Failure};

/// A test's first catch is checked by this many unmutated runs, as far as they fit in this time.
const VETTING_RUNS: usize = 4;
const VETTING_TIME: Duration = Duration::from_millis(20);

/// The further runs, with and without the mutant, when a failure does not repeat.
const RUNS_IN_DISPUTE: usize = 3;

/// How one test does against one mutant.
#[derive(Debug)]
pub(super) enum Bout {
    /// With the mark that the mutant's own run left, if any.
    Survived(Option<InfectionLevel>),
    Caught(Catch),
    TimedOut,
    /// The sandbox stopped the mutant, so the test's result says nothing.
    Refused(Refusal),
}

/// A test, with its index and profile in the baseline. A build of its own has its own `test`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contender<'a> {
    pub index: u32,
    pub profile: &'a Profile,
    pub test: &'a Test,
}

impl Bout {
    /// What test number `test` did in an earlier audit.
    pub(super) fn recalled(test: u32, recollection: Recollection) -> Bout {
        match recollection {
            Recollection::Survived(mark) => Bout::Survived(
                mark.and_then(|number| InfectionLevel::ALL.get(usize::from(number)).copied()),
            ),
            Recollection::Caught {
                oracle,
                message,
                is_injected,
            } => Bout::Caught(Catch {
                test,
                oracle,
                message,
                is_injected,
            }),
        }
    }

    /// A timeout may be the machine's doing, and a refusal other tests', so neither is kept.
    pub(super) fn recollection(&self) -> Option<Recollection> {
        match self {
            Bout::Survived(mark) => Some(Recollection::Survived(mark.map(|mark| mark as u8))),
            Bout::Caught(catch) => Some(Recollection::Caught {
                oracle: catch.oracle,
                message: catch.message.clone(),
                is_injected: catch.is_injected,
            }),
            Bout::TimedOut | Bout::Refused(_) => None,
        }
    }
}

/// Runs `test` with a mutant. If `mutated` names none, it is built into the test, and cannot be
/// turned off for a control.
pub(super) fn fight(
    pool: &Pool<'_>,
    station: &Station,
    contender: Contender<'_>,
    mutated: Conditions,
    catalog: &Catalog,
) -> Result<Bout> {
    let refusals: RefCell<Vec<Refusal>> = RefCell::default();
    let run = |conditions: Conditions| -> Result<Outcome> {
        let outcome = pool.run(station, contender.test, conditions)?;
        refusals
            .borrow_mut()
            .extend(outcome.refusals.iter().cloned());
        Ok(outcome)
    };
    let bout = settle(run, contender, mutated, catalog)?;
    let mut refusals = refusals.take();
    if !refusals.is_empty() && mutated.mutant.is_some() {
        // A test may try something in every run, and do as well without it.
        let control = run(mutated.unmutated())?;
        refusals.retain(|refusal| !(control.passed && control.refusals.contains(refusal)));
    }
    Ok(refusals.into_iter().next().map_or(bout, Bout::Refused))
}

/// Runs the test until its result is clear.
fn settle(
    run: impl Fn(Conditions) -> Result<Outcome>,
    Contender {
        index,
        profile,
        test,
    }: Contender<'_>,
    mutated: Conditions,
    catalog: &Catalog,
) -> Result<Bout> {
    let caught = |outcome: Outcome| {
        let failure = Failure {
            ending: outcome.ending,
            output: &outcome.output,
            is_doctest: test.is_doctest,
        };
        Bout::Caught(Catch::new(index, &failure, catalog))
    };
    let unmutated = mutated.unmutated();
    let survived = |outcome: Outcome| Bout::Survived(outcome.marks.first().map(|(_, mark)| *mark));
    let passes_unmutated = |runs: usize, alone: bool| -> Result<bool> {
        for _ in 0..mutated.mutant.map_or(0, |_| runs) {
            let control = run(Conditions { alone, ..unmutated })?;
            if !control.passed {
                if control.refusals.is_empty() {
                    profile.distrust();
                }
                return Ok(false);
            }
        }
        Ok(true)
    };

    let first = run(mutated)?;
    if first.passed {
        return Ok(survived(first));
    }
    let is_exposed = profile.is_exposed || first.is_exposed;
    if first.ending == Ending::TimedOut && !is_exposed {
        return Ok(Bout::TimedOut);
    }
    // Luck does not make a steady test take a hundred times the steps, and a hang is dear to repeat.
    if first.ending == Ending::Hung && profile.is_steady && !is_exposed {
        return Ok(caught(first));
    }
    let alone = is_exposed;
    let second = run(Conditions { alone, ..mutated })?;
    if !second.passed {
        let is_believed = passes_unmutated(control_runs(profile, is_exposed), alone)?;
        return Ok(match second.ending {
            _ if !is_believed => Bout::Survived(None),
            Ending::TimedOut => Bout::TimedOut,
            _ => caught(second),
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
            return Ok(caught(again));
        }
    }
    test.runs_alone.fetch_or(is_exposed, Ordering::Relaxed);
    Ok(survived(second))
}

/// How often to run a test without the mutant that it has just caught.
fn control_runs(profile: &Profile, is_exposed: bool) -> usize {
    if profile.is_vetted.swap(true, Ordering::Relaxed) {
        // A mutant may have left something in a server that fails this test from now on.
        return is_exposed.into();
    }
    (VETTING_TIME.div_duration_f64(profile.duration) as usize).clamp(1, VETTING_RUNS)
}
