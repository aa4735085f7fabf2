//! Few sets that together hold all that many sets do: tests for `reduce`, assertions for `suggest`.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};

use mantic::ensures;

#[derive(Debug)]
pub(crate) struct Cover<'a> {
    sets: Vec<&'a BTreeSet<usize>>,
    /// Indexes into `sets`.
    pub chosen: Vec<usize>,
}

impl<'a> Cover<'a> {
    pub(crate) fn new(sets: Vec<&'a BTreeSet<usize>>, chosen: &[usize]) -> Cover<'a> {
        Cover {
            sets,
            chosen: chosen.to_vec(),
        }
    }

    /// Takes the set with the least key until none adds anything. `key` gets a set's index and how
    /// much it would add, and must not fall as that falls.
    #[ensures(self.held_by(self.chosen.iter().copied()) == self.held_by(0..self.sets.len()))]
    pub(crate) fn complete<K: Ord>(&mut self, key: impl Fn(usize, usize) -> K) {
        let mut covered = self.held_by(self.chosen.iter().copied());
        let queued = |index: usize, gain: usize| Reverse((key(index, gain), index, gain));
        let sets = self.sets.iter().enumerate();
        let mut queue: BinaryHeap<_> = sets.map(|(index, set)| queued(index, set.len())).collect();
        // A gain only ever falls, so a set that is first with its true gain is the best of all.
        while let Some(Reverse((_, index, earlier_gain))) = queue.pop() {
            let set = self.sets[index];
            match set.iter().filter(|item| !covered.contains(item)).count() {
                0 => {}
                gain if gain < earlier_gain => queue.push(queued(index, gain)),
                _ => {
                    covered.extend(set);
                    self.chosen.push(index);
                }
            }
        }
    }

    /// The chosen sets, less those that the others have made redundant. They are tried in their
    /// order, and `stands_in(other, index)` says whether one may take the place of another.
    pub(crate) fn pruned(mut self, stands_in: impl Fn(usize, usize) -> bool) -> Vec<usize> {
        let mut holders: HashMap<usize, Vec<usize>> = HashMap::new();
        for &index in &self.chosen {
            for &item in self.sets[index] {
                holders.entry(item).or_default().push(index);
            }
        }
        let mut is_dropped = vec![false; self.sets.len()];
        for &index in &self.chosen {
            let replaces =
                |&other: &usize| other != index && !is_dropped[other] && stands_in(other, index);
            let mut items = self.sets[index].iter();
            is_dropped[index] = items.all(|item| holders[item].iter().any(replaces));
        }
        self.chosen.retain(|&index| !is_dropped[index]);
        self.chosen
    }

    fn held_by(&self, indexes: impl Iterator<Item = usize>) -> HashSet<usize> {
        indexes
            .flat_map(|index| self.sets[index])
            .copied()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes the same choice as `complete`, by counting every gain again at every step.
    fn plainly(sets: &[BTreeSet<usize>]) -> Vec<usize> {
        let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
        loop {
            let gain = |index: usize| sets[index].difference(&covered).count();
            let useful = (0..sets.len()).filter(|&index| gain(index) > 0);
            let Some(best) = useful.min_by_key(|&index| (index % 2, Reverse(gain(index)))) else {
                return chosen;
            };
            covered.extend(&sets[best]);
            chosen.push(best);
        }
    }

    #[test]
    fn what_is_already_chosen_is_not_covered_again() {
        let sets = [
            BTreeSet::from([1, 2]),
            BTreeSet::from([1]),
            BTreeSet::from([2, 3]),
        ];
        let mut cover = Cover::new(sets.iter().collect(), &[0]);
        cover.complete(|index, _| index);
        assert_eq!(cover.chosen, [0, 2]);
    }

    #[test]
    fn the_choice_is_the_greedy_one_and_pruning_leaves_only_what_is_needed() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut set = || (0..random.usize(..8)).map(|_| random.usize(..20)).collect();
            let sets: Vec<BTreeSet<usize>> = (0..15).map(|_| set()).collect();
            let mut cover = Cover::new(sets.iter().collect(), &[]);
            cover.complete(|index, gain| (index % 2, Reverse(gain)));
            assert_eq!(cover.chosen, plainly(&sets));

            let kept = cover.pruned(|_, _| true);
            let held_without = |left_out: Option<usize>| -> BTreeSet<&usize> {
                let others = kept.iter().filter(|&&index| Some(index) != left_out);
                others.flat_map(|&index| &sets[index]).collect()
            };
            let all: BTreeSet<&usize> = sets.iter().flatten().collect();
            assert_eq!(held_without(None), all);
            assert!(kept.iter().all(|&index| held_without(Some(index)) != all));
        }
    }
}
