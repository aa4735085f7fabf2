//! Which test is likeliest to catch a mutant, judged by how the tests have done on the other
//! mutants of its function, and until that is known, on all mutants.

use std::collections::HashMap;

use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::runner::TestRunner;
use crate::model::TestIdx;

/// A test that may not be infected at all is taken to be this many times less likely to catch.
const DOUBT_FACTOR: f64 = 8.0;

/// A test that has caught nothing so far must be vetted if it does.
const RUNS_TO_VET_A_CATCH: f64 = 4.0;

/// The share of mutants that a test is expected to catch before its first run.
const FIRST_RATE: f64 = 0.25;

/// An expected share counts as much as this many runs.
const RUNS_OF_AN_EXPECTATION: f64 = 2.0;

/// A file, and the path of a function in it.
pub(crate) type FunctionKey<'a> = (&'a str, Option<&'a str>);

#[derive(Debug, Default)]
pub(super) struct TestPrioritizer<'a> {
    tallies: Mutex<HashMap<FunctionKey<'a>, HashMap<TestIdx, Tally>>>,
    /// The same for all functions together.
    totals: Mutex<HashMap<TestIdx, Tally>>,
}

/// How many mutants a test has caught and missed.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    caught: u32,
    missed: u32,
}

impl<'a> TestPrioritizer<'a> {
    /// Sorts `tests` by the time that each can be expected to take for a catch in `function`.
    pub(super) fn sort(
        &self,
        tests: &mut [(TestIdx, InfectionLevel)],
        function: FunctionKey<'a>,
        runner: &TestRunner<'_>,
    ) {
        let tallies = self
            .tallies
            .lock()
            .get(&function)
            .cloned()
            .unwrap_or_default();
        let totals = self.totals.lock();
        tests.sort_by_cached_key(|&(test, level)| {
            let [own, total] =
                [&tallies, &*totals].map(|it| it.get(&test).copied().unwrap_or_default());
            let mut runs_per_catch = 1.0 / own.rate(total.rate(FIRST_RATE));
            if level == InfectionLevel::Doubtful {
                runs_per_catch *= DOUBT_FACTOR;
            }
            if total.caught == 0 {
                runs_per_catch += RUNS_TO_VET_A_CATCH;
            }
            runner.expected_time(test).mul_f64(runs_per_catch)
        });
    }

    pub(super) fn record(&self, function: FunctionKey<'a>, test: TestIdx, has_caught: bool) {
        self.totals.lock().entry(test).or_default().add(has_caught);
        let mut tallies = self.tallies.lock();
        tallies
            .entry(function)
            .or_default()
            .entry(test)
            .or_default()
            .add(has_caught);
    }
}

impl Tally {
    fn add(&mut self, has_caught: bool) {
        self.caught += u32::from(has_caught);
        self.missed += u32::from(!has_caught);
    }

    /// The share of runs that catch, which starts from the `expected` one.
    fn rate(self, expected: f64) -> f64 {
        (f64::from(self.caught) + RUNS_OF_AN_EXPECTATION * expected)
            / (f64::from(self.caught + self.missed) + RUNS_OF_AN_EXPECTATION)
    }
}
