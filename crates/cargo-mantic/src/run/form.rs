//! Which test is likeliest to catch a mutant, judged by how the tests have done on its neighbours.

use std::collections::HashMap;

use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::baseline::Baseline;
use crate::mutate::Mutant;

/// For each function and test, how many mutants the test has caught and missed there.
#[derive(Debug, Default)]
pub(super) struct Form<'m>(Mutex<HashMap<Place<'m>, HashMap<u32, Tally>>>);

type Place<'m> = (&'m str, Option<&'m str>);

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    caught: u32,
    missed: u32,
}

impl<'m> Form<'m> {
    /// Sorts tests, each with its mark, by the time that each can be expected to take for a catch.
    pub(super) fn sort(
        &self,
        tests: &mut [(u32, InfectionLevel)],
        mutant: &'m Mutant,
        baseline: &Baseline,
    ) {
        let tallies = self
            .0
            .lock()
            .get(&place_of(mutant))
            .cloned()
            .unwrap_or_default();
        tests.sort_by_cached_key(|&(test, mark)| {
            let Tally { caught, missed } = tallies.get(&test).copied().unwrap_or_default();
            let odds = (f64::from(caught + missed) + 2.0) / (f64::from(caught) + 0.5);
            let doubt = if mark == InfectionLevel::Doubtful {
                8.0
            } else {
                1.0
            };
            baseline.profiles[test as usize]
                .duration
                .mul_f64(odds * doubt)
        });
    }

    pub(super) fn note(&self, mutant: &'m Mutant, test: u32, caught: bool) {
        let mut tallies = self.0.lock();
        let tally = tallies
            .entry(place_of(mutant))
            .or_default()
            .entry(test)
            .or_default();
        tally.caught += u32::from(caught);
        tally.missed += u32::from(!caught);
    }
}

fn place_of(mutant: &Mutant) -> Place<'_> {
    (&mutant.file, mutant.function.as_deref())
}
