//! Which tests reach which mutants. This is the one thing that grows with their product, so each
//! pair is packed into four bytes.

use mantic_runtime::table::InfectionLevel;

use super::index::{Slot, TestIdx};

const LEVELS: u32 = InfectionLevel::ALL.len() as u32;

/// For each mutant, the tests that reach it.
#[derive(Debug)]
pub(crate) struct Reach(Vec<Vec<u32>>);

/// The mutants that one test reaches.
#[derive(Debug)]
pub(crate) struct TestReach(Vec<u32>);

impl Reach {
    pub(super) fn new(by_test: Vec<TestReach>, slot_count: u32) -> Reach {
        let mut counts = vec![0; slot_count as usize];
        for (slot, _) in by_test.iter().flat_map(|test| test.0.iter().map(unpack)) {
            counts[slot as usize] += 1;
        }
        let mut by_slot: Vec<Vec<u32>> = counts.into_iter().map(Vec::with_capacity).collect();
        for (test, reached) in (0..).zip(by_test) {
            for (slot, level) in reached.0.iter().map(unpack) {
                by_slot[slot as usize].push(pack(test, level));
            }
        }
        Reach(by_slot)
    }

    /// The tests that reach the mutant in `slot`, and how far the mutant infects each.
    pub(crate) fn of(&self, slot: Slot) -> impl Iterator<Item = (TestIdx, InfectionLevel)> {
        let tests = self.0[slot.0 as usize].iter().map(unpack);
        tests.map(|(test, level)| (TestIdx(test), level))
    }

    /// The tests in which the mutant may change a value. No other test can catch it.
    pub(crate) fn infected(&self, slot: Slot) -> impl Iterator<Item = (TestIdx, InfectionLevel)> {
        self.of(slot)
            .filter(|(_, level)| *level > InfectionLevel::Reached)
    }
}

impl TestReach {
    pub(crate) fn new(reached: &[(Slot, InfectionLevel)]) -> TestReach {
        let packed = reached.iter().map(|&(slot, level)| pack(slot.0, level));
        TestReach(packed.collect())
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(Slot) -> bool) {
        self.0.retain(|word| is_kept(Slot(unpack(word).0)));
    }
}

fn pack(number: u32, level: InfectionLevel) -> u32 {
    number * LEVELS + level as u32
}

fn unpack(word: &u32) -> (u32, InfectionLevel) {
    (word / LEVELS, InfectionLevel::ALL[(word % LEVELS) as usize])
}

#[cfg(test)]
mod tests {
    use InfectionLevel::{Assumed, Doubtful, Reached};

    use super::*;

    #[test]
    fn the_mutants_of_tests_become_the_tests_of_mutants() {
        let first = TestReach::new(&[(Slot(0), Reached), (Slot(2), Assumed)]);
        let second = TestReach::new(&[(Slot(2), Doubtful)]);
        let reach = Reach::new(vec![first, second], 3);
        let of = |slot: u32| Vec::from_iter(reach.of(Slot(slot)));
        assert_eq!(of(0), [(TestIdx(0), Reached)]);
        assert_eq!(of(1), []);
        assert_eq!(of(2), [(TestIdx(0), Assumed), (TestIdx(1), Doubtful)]);
    }
}
