//! A wrapper for any key and value, so it asks for no `Clone` and no `Debug`.

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};
use core::num::NonZeroUsize;

use crate::LruCache;

#[mantic::oracle(real = LruCache<K, V>, forward(DerefMut, Clone, IntoIterator))]
#[invariant(self.real.len() <= self.real.cap().get())]
impl<K: Hash + Eq, V> Lru<K, V> {
    #[ensures(ret.real.is_empty(), ret.real.cap() == cap)]
    pub fn new(cap: NonZeroUsize) -> Self;
    pub fn unbounded() -> Self;
    /// Another hasher makes another type, so the one test that uses this is not checked.
    pub fn with_hasher<S: BuildHasher>(cap: NonZeroUsize, hasher: S) -> LruCache<K, V, S> {
        LruCache::with_hasher(cap, hasher)
    }
    #[ensures(ret.is_some() -> unchanged(self.real.len()), !self.real.is_empty())]
    pub fn put(&mut self, key: K, value: V) -> Option<V>;
    #[ensures(ret.is_some() == old(self.real.contains(key)))]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>;
    #[same_as(self.real.peek(key).is_some())]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>;
    #[ensures(!self.real.contains(key))]
    pub fn pop<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>;
    #[same_as(self.real.iter().count())]
    pub fn len(&self) -> usize;
    #[ensures(self.real.len() == old(self.real.len()).min(cap.get()))]
    pub fn resize(&mut self, cap: NonZeroUsize);
}
