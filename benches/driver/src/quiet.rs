//! A million calls on each of five standard types, which must raise no alarm.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use mantic::drive;
use mantic::spec::bag;

#[mantic::oracle(real = Vec<i32>)]
#[invariant(self.real.len() <= self.real.capacity())]
impl Vector {
    pub fn new() -> Self;
    pub fn with_capacity(capacity: usize) -> Self;
    #[same_as(self.real.insert(self.real.len(), value), state = self.real)]
    pub fn push(&mut self, value: i32);
    #[ensures(ret == old(self.real.last().copied()))]
    pub fn pop(&mut self) -> Option<i32>;
    #[panics_if(index >= self.real.len())]
    pub fn swap_remove(&mut self, index: usize) -> i32;
    #[same_as(self.real.extend(items))]
    pub fn extend_from_slice(&mut self, items: &[i32]);
    #[ensures(self.real.is_sorted(), bag(&self.real) == old(bag(&self.real)))]
    pub fn sort(&mut self);
    #[panics_if(range.end > self.real.len())]
    pub fn drain(&mut self, range: Range<usize>) -> std::vec::Drain<'_, i32>;
}

#[mantic::oracle(real = VecDeque<u8>, model = Vec<u8>)]
#[invariant(self.real == self.model)]
impl Deque {
    pub fn new() -> Self;
    pub fn insert(&mut self, #[draw(0..=self.model.len())] index: usize, value: u8);
    pub fn rotate_left(&mut self, #[draw(0..=self.model.len())] count: usize);
    pub fn truncate(&mut self, len: usize);
    pub fn split_off(&mut self, #[draw(0..=self.model.len())] at: usize) -> Self;
    #[requires(self.model.len() < 100)]
    pub fn append(&mut self, other: &mut Self);
    pub fn get(&self, index: usize) -> Option<&u8>;
    pub fn iter(&self) -> std::collections::vec_deque::Iter<'_, u8>;
}

#[mantic::oracle(real = BTreeMap<String, u8>)]
impl Tree {
    #[view]
    fn entries(&self) -> &BTreeMap<String, u8> {
        &self.real
    }
    pub fn new() -> Self;
    #[ensures(ret == old(self.real.get(&key).copied()))]
    pub fn insert(&mut self, key: String, value: u8) -> Option<u8>;
    #[same_as(self.real.remove_entry(key).map(|(_, value)| value))]
    pub fn remove(&mut self, key: &str) -> Option<u8>;
    #[same_as(self.real.iter().next())]
    pub fn first_key_value(&self) -> Option<(&String, &u8)>;
}

#[mantic::oracle(real = HashMap<u64, u8>, model = BTreeMap<u64, u8>)]
impl Table {
    pub fn new() -> Self;
    pub fn insert(&mut self, key: u64, value: u8) -> Option<u8>;
    #[same_as(self.real.remove_entry(key).map(|(_, value)| value))]
    pub fn remove(&mut self, key: &u64) -> Option<u8>;
    pub fn get_mut(&mut self, key: &u64) -> Option<&mut u8>;
    pub fn values(&self) -> impl Iterator<Item = &u8> {
        assert_eq!(bag(self.real.values()), bag(self.model.values()));
        self.real.values()
    }
}

#[mantic::oracle(real = String)]
impl Text {
    pub fn new() -> Self;
    #[same_as(self.real.push_str(&letter.to_string()))]
    pub fn push(&mut self, letter: char);
    #[panics_if(!self.real.is_char_boundary(index))]
    pub fn insert_str(&mut self, index: usize, text: &str);
    #[panics_if(len < self.real.len() && !self.real.is_char_boundary(len))]
    pub fn truncate(&mut self, len: usize);
    #[ensures(ret == old(self.real.chars().last()))]
    pub fn pop(&mut self) -> Option<char>;
    pub fn as_str(&self) -> &str;
    #[same_as(self.real.as_bytes().to_vec())]
    pub fn into_bytes(self) -> Vec<u8>;
}

pub fn report() {
    let drivers = [
        drive::<Vector>(),
        drive::<Deque>(),
        drive::<Tree>(),
        drive::<Table>(),
        drive::<Text>(),
    ];
    for driver in drivers {
        println!("{}\n", driver.calls(1_000_000).run());
    }
}
