//! A seeded bug that needs seven calls: `new`, four `put`s, `get`, and one that shows the order.

use std::num::NonZeroUsize;

use crate::cache::Model;

#[mantic::oracle(real = lru::LruCache<u8, u8>, model = Model)]
impl Faulty {
    pub fn new(cap: NonZeroUsize) -> Self;
    pub fn put(&mut self, key: u8, value: u8) -> Option<u8>;
    /// With four entries or more, it forgets to mark the entry as used.
    pub fn get(&mut self, key: &u8) {
        if self.real.len() < 4 {
            self.real.get(key);
        }
        self.model.get(key);
    }
    pub fn peek(&self, key: &u8) -> Option<&u8>;
    pub fn contains(&self, key: &u8) -> bool;
    pub fn pop(&mut self, key: &u8) -> Option<u8>;
    pub fn pop_lru(&mut self) -> Option<(u8, u8)>;
    pub fn len(&self) -> usize;
}

pub fn report() {
    let is_shortest = |seed: &u64| {
        let failure = mantic::drive::<Faulty>().seed(*seed).try_run().err();
        failure.is_some_and(|failure| failure.to_string().contains("fails after 7 calls"))
    };
    let count = (0..100).filter(is_shortest).count();
    println!("shrunk to seven calls: {count} of 100 seeds");
}
