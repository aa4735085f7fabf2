//! Eight methods of an LRU cache, each specified over its entries, the most recent first.

use std::num::NonZeroUsize;

#[mantic::oracle(real = lru::LruCache<u8, u8>)]
impl Lru {
    #[view]
    fn items(&self) -> Vec<(u8, u8)> {
        self.real.iter().map(|(k, v)| (*k, *v)).collect()
    }
    fn find(&self, key: u8) -> Option<u8> {
        self.items().iter().find(|it| it.0 == key).map(|it| it.1)
    }
    /// The entries once `key` has been used with this value, or removed.
    fn with(&self, key: u8, value: Option<u8>) -> Vec<(u8, u8)> {
        let others = self.items().into_iter().filter(|it| it.0 != key);
        let all = value.map(|value| (key, value)).into_iter().chain(others);
        all.take(self.real.cap().get()).collect()
    }

    #[ensures(ret.items().is_empty(), ret.real.cap() == cap)]
    pub fn new(cap: NonZeroUsize) -> Self;
    #[ensures(ret == old(self.find(key)), self.items() == old(self.with(key, Some(value))))]
    pub fn put(&mut self, key: u8, value: u8) -> Option<u8>;
    #[ensures(ret.copied() == old(self.find(*key)))]
    #[ensures(self.items() == old(self.with(*key, self.find(*key))))]
    pub fn get(&mut self, key: &u8) -> Option<&u8>;
    #[ensures(ret.copied() == self.find(*key), unchanged(self.items()))]
    pub fn peek(&self, key: &u8) -> Option<&u8>;
    #[same_as(self.find(*key).is_some())]
    pub fn contains(&self, key: &u8) -> bool;
    #[ensures(ret == old(self.find(*key)), self.items() == old(self.with(*key, None)))]
    pub fn pop(&mut self, key: &u8) -> Option<u8>;
    #[same_as(self.items().pop().inspect(|it| _ = self.real.pop(&it.0)))]
    pub fn pop_lru(&mut self) -> Option<(u8, u8)>;
    #[same_as(self.items().len())]
    pub fn len(&self) -> usize;
}

#[test]
fn the_cache_meets_its_specification() {
    mantic::drive::<Lru>().calls(10_000).run();
}
