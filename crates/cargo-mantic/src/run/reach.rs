//! Which tests reach which mutants. This is the one thing that grows with their product.

use mantic_runtime::table::InfectionLevel;

/// For each slot, the tests that have marked it.
#[derive(Debug, Default)]
pub(crate) struct Reach(Vec<Marks>);

/// A list of (the number of a slot or of a test, a mark), at four bytes each.
#[derive(Debug, Default)]
pub(super) struct Marks(Vec<u32>);

impl Reach {
    /// `by_test` has each test's marks, by slot.
    pub(super) fn new(by_test: Vec<Marks>, slot_count: u32) -> Reach {
        let mut counts = vec![0; slot_count as usize];
        for (slot, _) in by_test.iter().flat_map(Marks::iter) {
            counts[slot as usize] += 1;
        }
        let with_room = |count: usize| Marks(Vec::with_capacity(count));
        let mut by_slot: Vec<Marks> = counts.into_iter().map(with_room).collect();
        for (test, marks) in (0..).zip(by_test) {
            for (slot, mark) in marks.iter() {
                by_slot[slot as usize].push(test, mark);
            }
        }
        Reach(by_slot)
    }

    /// The tests that reach `slot`, by their indexes in the baseline.
    pub(crate) fn of(&self, slot: u32) -> impl Iterator<Item = (u32, InfectionLevel)> {
        self.0[slot as usize].iter()
    }
}

impl Marks {
    const KINDS: u32 = InfectionLevel::ALL.len() as u32;

    pub(super) fn new(marks: &[(u32, InfectionLevel)]) -> Marks {
        let mut packed = Marks(Vec::with_capacity(marks.len()));
        for &(number, mark) in marks {
            packed.push(number, mark);
        }
        packed
    }

    fn push(&mut self, number: u32, mark: InfectionLevel) {
        self.0.push(number * Marks::KINDS + mark as u32);
    }

    fn iter(&self) -> impl Iterator<Item = (u32, InfectionLevel)> {
        let unpack = |word: &u32| {
            (
                word / Marks::KINDS,
                InfectionLevel::ALL[(word % Marks::KINDS) as usize],
            )
        };
        self.0.iter().map(unpack)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_of_tests_become_the_tests_of_slots() {
        let first = Marks::new(&[(0, InfectionLevel::Reached), (2, InfectionLevel::Assumed)]);
        let second = Marks::new(&[(2, InfectionLevel::Doubtful)]);
        let reach = Reach::new(vec![first, second], 3);
        let of = |slot: u32| reach.of(slot).collect::<Vec<(u32, InfectionLevel)>>();
        assert_eq!(of(0), [(0, InfectionLevel::Reached)]);
        assert_eq!(of(1), []);
        assert_eq!(
            of(2),
            [(0, InfectionLevel::Assumed), (1, InfectionLevel::Doubtful)]
        );
    }
}
