//! Eight methods of an LRU cache, checked against a model.

use std::num::NonZeroUsize;

#[mantic::oracle(real = lru::LruCache<u8, u8>, model = Model)]
impl Lru {
    pub fn new(#[draw(1..=8)] cap: NonZeroUsize) -> Self;
    pub fn put(&mut self, #[draw(0..12)] key: u8, value: u8) -> Option<u8>;
    pub fn get(&mut self, #[draw(0..12)] key: &u8) -> Option<&u8>;
    pub fn peek(&self, #[draw(0..12)] key: &u8) -> Option<&u8>;
    pub fn contains(&self, #[draw(0..12)] key: &u8) -> bool;
    pub fn pop(&mut self, #[draw(0..12)] key: &u8) -> Option<u8>;
    pub fn pop_lru(&mut self) -> Option<(u8, u8)>;
    pub fn len(&self) -> usize;
}

/// The entries, from the least recently used.
#[derive(Clone, Debug)]
pub struct Model(Vec<(u8, u8)>, NonZeroUsize);

impl Model {
    pub fn new(cap: NonZeroUsize) -> Self {
        Model(Vec::new(), cap)
    }
    pub fn put(&mut self, key: u8, value: u8) -> Option<u8> {
        let old = self.pop(&key);
        if self.len() == self.1.get() {
            self.pop_lru();
        }
        self.0.push((key, value));
        old
    }
    pub fn get(&mut self, key: &u8) -> Option<&u8> {
        let value = self.pop(key)?;
        self.0.push((*key, value));
        self.peek(key)
    }
    pub fn peek(&self, key: &u8) -> Option<&u8> {
        self.0.iter().find(|(k, _)| k == key).map(|(_, v)| v)
    }
    pub fn contains(&self, key: &u8) -> bool {
        self.peek(key).is_some()
    }
    pub fn pop(&mut self, key: &u8) -> Option<u8> {
        let position = self.0.iter().position(|(k, _)| k == key)?;
        Some(self.0.remove(position).1)
    }
    pub fn pop_lru(&mut self) -> Option<(u8, u8)> {
        (!self.0.is_empty()).then(|| self.0.remove(0))
    }
    pub fn len(&self) -> usize {
        self.0.len()
    }
}
