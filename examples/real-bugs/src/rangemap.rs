//! Ranges that touch must have different values.

use std::ops::Range;

use mantic::spec::forall;

#[mantic::oracle(real = rangemap::RangeMap<u8, u8>)]
#[invariant(forall(self.real.iter(), |(range, value)| self.real.get(&range.end) != Some(value)))]
impl Checked {
    pub fn new() -> Self;
    #[panics_if(range.is_empty())]
    #[ensures(self.real.get(&old(range.start)) == Some(&value))]
    pub fn insert(&mut self, range: Range<u8>, value: u8);
    #[requires(!range.is_empty())]
    pub fn remove(&mut self, range: Range<u8>);
}
