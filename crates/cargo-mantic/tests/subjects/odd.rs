//! Types that cannot simply be driven.

#[derive(Debug, Default)]
pub struct Unruly(Vec<u8>);

impl Unruly {
    pub fn push(&mut self, item: u8) {
        self.0.push(item);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn spin(&mut self) {
        while std::hint::black_box(self.0.len() == 2) {}
    }

    pub fn recurse(&mut self, item: u8) -> u8 {
        if item == 3 { self.recurse(item) ^ 1 } else { item }
    }

    pub fn hoard(&mut self, is_greedy: bool) {
        self.0.reserve(if is_greedy { 1 << 40 } else { 0 });
    }
}

pub struct Sealed(());

impl Sealed {
    pub fn open(_file: std::fs::File) -> Sealed {
        Sealed(())
    }
}

pub mod first {
    pub struct Twin;
}

pub mod second {
    pub struct Twin;
}

/// A trait of its own, an associated type, an entry API, and keys that only it can make.
#[derive(Debug)]
pub struct Store<K: Kind>(Vec<K::Item>);

#[derive(Clone, Copy, Debug)]
pub struct Key(usize);

pub trait Kind {
    type Item;
}

#[derive(Debug)]
pub struct Words;

impl Kind for Words {
    type Item = String;
}

pub struct Slot<'a, K: Kind>(&'a mut Vec<K::Item>);

impl<K: Kind> Store<K> {
    pub fn with_items(items: [K::Item; 2]) -> Result<Self, String> {
        Ok(Store(items.into()))
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        (0..self.0.len()).map(Key)
    }

    pub fn get(&self, key: Key) -> &K::Item {
        &self.0[key.0]
    }

    pub fn slot(&mut self) -> Slot<'_, K> {
        Slot(&mut self.0)
    }

    pub fn halved(&self, factor: f32) -> usize {
        (self.0.len() as f32 * factor) as usize / 2
    }

    pub fn only_for_copies(&self) -> usize
    where
        K::Item: Copy,
    {
        0
    }
}

impl<K: Kind> Slot<'_, K> {
    /// The bug is behind the entry.
    pub fn fill(self, item: K::Item) {
        let spare = 4 - self.0.len();
        self.0.reserve(spare);
        self.0.push(item);
    }
}

/// The order of its items depends on the random seed of a hash table.
#[derive(Debug, Default)]
pub struct Scattered(std::collections::HashSet<u8>);

impl Scattered {
    pub fn insert(&mut self, item: u8) -> bool {
        self.0.insert(item)
    }

    pub fn take_any(&mut self) -> Option<u8> {
        let item = *self.0.iter().next()?;
        self.0.take(&item)
    }

    pub fn iter(&self) -> impl Iterator<Item = u8> + '_ {
        self.0.iter().copied()
    }
}
