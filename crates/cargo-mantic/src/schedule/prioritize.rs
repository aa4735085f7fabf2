//! Which test is likeliest to catch a mutant, judged by how the tests have done on the other
//! mutants of its function.

use std::collections::{HashMap, HashSet};

use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use crate::model::{Baseline, TestIdx};

/// A test that may not be infected at all is taken to be this many times less likely to catch.
const DOUBT_FACTOR: f64 = 8.0;

/// A test that has caught nothing so far must be vetted if it does.
const RUNS_TO_VET_A_CATCH: f64 = 4.0;

/// A file, and the path of a function in it.
pub(crate) type FunctionKey<'a> = (&'a str, Option<&'a str>);

#[derive(Debug, Default)]
pub(super) struct TestPrioritizer<'a> {
    tallies: Mutex<HashMap<FunctionKey<'a>, HashMap<TestIdx, Tally>>>,
    /// The tests that have caught a mutant of any function.
    catchers: Mutex<HashSet<TestIdx>>,
}

/// How many mutants of one function a test has caught and missed.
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
        baseline: &Baseline,
    ) {
        let tallies = self
            .tallies
            .lock()
            .get(&function)
            .cloned()
            .unwrap_or_default();
        let catchers = self.catchers.lock();
        tests.sort_by_cached_key(|&(test, level)| {
            let Tally { caught, missed } = tallies.get(&test).copied().unwrap_or_default();
            let mut runs_per_catch = (f64::from(caught + missed) + 2.0) / (f64::from(caught) + 0.5);
            if level == InfectionLevel::Doubtful {
                runs_per_catch *= DOUBT_FACTOR;
            }
            if !catchers.contains(&test) {
                runs_per_catch += RUNS_TO_VET_A_CATCH;
            }
            baseline.tests[test].duration.mul_f64(runs_per_catch)
        });
    }

    pub(super) fn record(&self, function: FunctionKey<'a>, test: TestIdx, has_caught: bool) {
        self.catchers.lock().extend(has_caught.then_some(test));
        let mut tallies = self.tallies.lock();
        let tally = tallies
            .entry(function)
            .or_default()
            .entry(test)
            .or_default();
        tally.caught += u32::from(has_caught);
        tally.missed += u32::from(!has_caught);
    }
}
