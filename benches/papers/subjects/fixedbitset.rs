//! Random calls of the methods that have cross-checks. The wrapper itself checks nothing.

use std::ops::Range;

use fixedbitset::FixedBitSet;

#[mantic::oracle(real = FixedBitSet)]
impl Bits {
    pub fn with_capacity(bits: usize) -> Self;
    pub fn grow(&mut self, bits: usize);
    pub fn grow_and_insert(&mut self, bits: usize);
    pub fn is_empty(&self) -> bool;
    pub fn is_clear(&self) -> bool;
    pub fn is_full(&self) -> bool;
    pub fn minimum(&self) -> Option<usize>;
    pub fn maximum(&self) -> Option<usize>;
    pub fn contains(&self, bit: usize) -> bool;
    pub fn clear(&mut self);
    pub fn insert(&mut self, #[draw(0..self.real.len())] bit: usize);
    pub fn remove(&mut self, #[draw(0..self.real.len())] bit: usize);
    pub fn put(&mut self, #[draw(0..self.real.len())] bit: usize) -> bool;
    pub fn toggle(&mut self, #[draw(0..self.real.len())] bit: usize);
    pub fn set(&mut self, #[draw(0..self.real.len())] bit: usize, enabled: bool);
    pub fn copy_bit(&mut self, from: usize, #[draw(0..self.real.len())] to: usize);
    /// It has no cross-check, but dense sets are hard to come by without it.
    pub fn toggle_range(&mut self, #[draw(0..=self.real.len())] range: Range<usize>);
    pub fn union_with(&mut self, other: &Self);
    pub fn intersect_with(&mut self, other: &Self);
    pub fn difference_with(&mut self, other: &Self);
    pub fn symmetric_difference_with(&mut self, other: &Self);
    pub fn union_count(&self, other: &Self) -> usize;
    pub fn intersection_count(&self, other: &Self) -> usize;
    pub fn difference_count(&self, other: &Self) -> usize;
    pub fn symmetric_difference_count(&self, other: &Self) -> usize;
    pub fn is_disjoint(&self, other: &Self) -> bool;
    pub fn is_subset(&self, other: &Self) -> bool;
    pub fn is_superset(&self, other: &Self) -> bool;
}

#[test]
fn generated_calls() {
    mantic::drive::<Bits>().calls(fixedbitset::CALLS).run();
}
