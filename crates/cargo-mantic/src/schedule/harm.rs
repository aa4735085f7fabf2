//! How many of the passing tests a mutant breaks, estimated from a sample of them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::confirm::{Budget, Mutation};
use super::failing::{Failure, makes_all_pass};
use super::runner::TestRunner;
use crate::events::Stage;
use crate::model::{
    Baseline, Executor, InnerOracles, RunDeps, Slot, TestBaseline, TestIdx, TestVerdict,
};
use crate::text::count;

/// How many mutants of each failure meet the passing tests.
const SAMPLED_MUTANTS: usize = 24;

/// A sample ends after this many tests, or this many broken ones.
const MOST_TRIED: usize = 8;
const MOST_BROKEN: usize = 2;

/// A test that takes more than this is in no sample.
const MOST_STEPS: u64 = 1_000_000;
const LONGEST_RUN: Duration = Duration::from_secs(1);

/// What one mutant does to the passing tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Harm {
    /// No other test can be broken.
    pub infected: usize,
    pub tried: usize,
    pub broken: usize,
}

impl Harm {
    /// How many tests the mutant breaks in all. With no sample, it is all that it could.
    pub(crate) fn estimate(&self) -> f64 {
        match self.tried {
            0 => self.infected as f64,
            tried => (self.infected * self.broken) as f64 / tried as f64,
        }
    }
}

/// The harm of each mutant that changes one of `failures`. Only the likeliest mutants are run, and
/// no run starts after `time`. One that makes every failing test pass goes on through `passing`
/// until it breaks one.
pub(crate) fn sample_harms(
    executor: &impl Executor,
    runner: &TestRunner<'_>,
    failures: &[Failure],
    passing: &BTreeSet<TestIdx>,
    time: Duration,
) -> Result<BTreeMap<Slot, Harm>> {
    let changing = failures.iter().flat_map(|failure| failure.effects.keys());
    let mut harms: BTreeMap<Slot, Harm> = BTreeMap::new();
    for &slot in changing {
        harms.entry(slot).or_insert_with(|| Harm {
            infected: tests_for(runner.baseline, slot, passing).len(),
            ..Harm::default()
        });
    }
    let mutants = likeliest(failures, &harms);
    if mutants.is_empty() {
        return Ok(harms);
    }
    let text = format!("the passing tests with {}", count(mutants.len(), "mutant"));
    let (stage, started) = (
        Stage::counted("Running", &text, mutants.len()),
        Instant::now(),
    );
    let sampled = executor.map(&mutants, |worker, &slot| {
        let mutation = Mutation::Activated(slot, InnerOracles::Checked, Budget::Brief);
        let mut harm = harms[&slot];
        for test in tests_for(runner.baseline, slot, passing) {
            let TestBaseline {
                steps, duration, ..
            } = runner.baseline.tests[test];
            if is_heavy(steps, duration) {
                continue;
            }
            let is_complete = harm.tried >= MOST_TRIED || harm.broken >= MOST_BROKEN;
            let may_repair = harm.broken == 0 && makes_all_pass(slot, failures);
            if is_complete && !may_repair || started.elapsed() > time {
                break;
            }
            let deps = &mut RunDeps::default();
            let verdict = runner.run_and_confirm(executor, worker, test, mutation, deps)?;
            harm.tried += 1;
            harm.broken += usize::from(is_broken(&verdict));
        }
        stage.advance();
        Ok((slot, harm))
    })?;
    harms.extend(sampled);
    Ok(harms)
}

/// The mutants that are worth a sample, because they could rank high or be a repair. Every failure
/// gets its first before any gets its second.
fn likeliest(failures: &[Failure], harms: &BTreeMap<Slot, Harm>) -> Vec<Slot> {
    let mut ranked: Vec<(usize, Slot)> = Vec::new();
    for failure in failures {
        let promise =
            |slot: &Slot| failure.effects[slot].weight() / (1.0 + harms[slot].estimate()).sqrt();
        let mut slots: Vec<Slot> = failure.effects.keys().copied().collect();
        slots.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        let is_worthwhile = |&(rank, slot): &(usize, Slot)| {
            rank < SAMPLED_MUTANTS || makes_all_pass(slot, failures)
        };
        ranked.extend(slots.into_iter().enumerate().filter(is_worthwhile));
    }
    ranked.sort();
    let mut seen: BTreeSet<Slot> = BTreeSet::new();
    let slots = ranked.into_iter().map(|(_, slot)| slot);
    slots.filter(|&slot| seen.insert(slot)).collect()
}

/// The passing tests that `mutant` infects, the fast ones first. Neighbours by name tend to fail
/// together, so they are spread out, in the same way each time.
fn tests_for(baseline: &Baseline, mutant: Slot, passing: &BTreeSet<TestIdx>) -> Vec<TestIdx> {
    let infected = baseline.reach.infected(mutant).map(|(test, _)| test);
    let mut tests: Vec<TestIdx> = infected.filter(|it| passing.contains(it)).collect();
    tests.sort_by_key(|&test| (baseline.tests[test].cost(), test.0.reverse_bits()));
    tests
}

/// Whether a test with this unmutated run is too slow to meet mutants here.
pub(super) fn is_heavy(steps: u64, duration: Duration) -> bool {
    steps > MOST_STEPS || duration > LONGEST_RUN
}

fn is_broken(verdict: &TestVerdict) -> bool {
    match verdict {
        TestVerdict::Caught(_)
        | TestVerdict::TimedOut(_)
        | TestVerdict::Refused(..)
        | TestVerdict::OverBudget => true,
        TestVerdict::Survived(_)
        | TestVerdict::NeedsPlainBuild(_)
        | TestVerdict::Flaky
        | TestVerdict::NotRun => false,
    }
}
