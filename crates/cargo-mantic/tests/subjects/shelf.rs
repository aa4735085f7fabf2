//! A collection. `Shelf<true>` has one bug for each family of laws, and `Shelf<false>` has none.

use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct Shelf<const BUGS: bool> {
    items: Vec<u8>,
    count: usize,
}

pub struct Iter<'a, const BUGS: bool>(&'a [u8]);

pub enum Side {
    Front,
    Back,
}

impl<const BUGS: bool> Shelf<BUGS> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> Iter<'_, BUGS> {
        Iter(&self.items)
    }

    pub fn push(&mut self, item: u8) {
        self.items.push(item);
        self.count += 1;
    }

    pub fn pop(&mut self) -> Option<u8> {
        self.count = self.count.saturating_sub(1);
        self.items.pop()
    }

    pub fn put_at(&mut self, side: Side, item: u8) {
        let position = if matches!(side, Side::Front) { 0 } else { self.items.len() };
        self.items.insert(position, item);
        self.count += 1;
    }

    /// # Panics
    ///
    /// If there is no such item.
    pub fn remove(&mut self, index: usize) -> u8 {
        let item = self.items.remove(index);
        self.count -= 1;
        item
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut u8> {
        self.items.get_mut(index)
    }

    pub fn retain(&mut self, keeps: impl FnMut(&u8) -> bool) {
        self.items.retain(keeps);
        self.count = self.items.len();
    }

    /// The bug needs a large object.
    pub fn reverse(&mut self) {
        self.items.reverse();
        if BUGS && self.items.len() > 60 {
            self.items[60] ^= 1;
        }
    }

    /// The bug changes only the order.
    pub fn contains(&mut self, item: &u8) -> bool {
        let position = self.items.iter().position(|each| each == item);
        if let (true, Some(position)) = (BUGS, position) {
            self.items.swap(0, position);
        }
        position.is_some()
    }

    /// The bug shows only in later calls.
    pub fn dedup(&mut self) {
        self.items.dedup();
        if !(BUGS && self.items.len() == 3) {
            self.count = self.items.len();
        }
    }

    pub fn save(&self, path: impl AsRef<Path>) {
        std::fs::write(path, &self.items).unwrap();
    }

    pub fn fill_from(&mut self, _source: *const u8) {}
}

impl<const BUGS: bool> PartialEq for Shelf<BUGS> {
    fn eq(&self, other: &Self) -> bool {
        match BUGS {
            true => other.items.starts_with(&self.items),
            false => self.items == other.items,
        }
    }
}

impl<const BUGS: bool> Iterator for Iter<'_, BUGS> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn nth(&mut self, skipped: usize) -> Option<u8> {
        if BUGS && skipped >= self.0.len() {
            return None;
        }
        self.0 = self.0.get(skipped..).unwrap_or_default();
        self.next()
    }
}
