//! lru 0.16.1's cache, with no oracle but equivalent calls.

use core::borrow::Borrow;
use core::fmt::Debug;
use core::hash::Hash;
use core::num::NonZeroUsize;
use std::vec::Vec;

use crate::LruCache;

#[mantic::oracle(
    real = LruCache<K, V>,
    forward(DerefMut, Clone, IntoIterator),
    drive(K = u8, V = u8, Q = u8)
)]
impl<K: Hash + Eq + Clone + Debug, V: PartialEq + Clone + Debug> Lru<K, V> {
    #[view]
    fn items(&self) -> Vec<(K, V)> {
        self.real.iter().map(|(k, v)| (k.clone(), v.clone())).collect()
    }

    pub fn new(cap: NonZeroUsize) -> Self;
    pub fn unbounded() -> Self;

    #[weight(3)]
    #[same_as({ let old = self.real.pop(&key); self.real.push(key, value); old })]
    pub fn put(&mut self, key: K, value: V) -> Option<V>;

    #[weight(3)]
    #[same_as({
        let is_full = self.real.len() == self.real.cap().get();
        let gone = self.real.pop_entry(&key).or_else(|| is_full.then(|| self.real.pop_lru())?);
        self.real.put(key, value);
        gone
    })]
    pub fn push(&mut self, key: K, value: V) -> Option<(K, V)>;

    #[same_as({ self.real.promote(key); self.real.peek(key) })]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V> where K: Borrow<Q>;

    #[same_as({ self.real.promote(key); self.real.peek_mut(key) })]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V> where K: Borrow<Q>;

    #[same_as(if self.real.promote(key) { self.real.peek_mru() } else { None })]
    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>;

    #[same_as(self.real.iter().find(|item| item.0.borrow() == key).map(|item| item.1))]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V> where K: Borrow<Q>;

    #[same_as(self.real.iter().next_back())]
    pub fn peek_lru(&self) -> Option<(&K, &V)>;

    #[same_as(self.real.iter().next())]
    pub fn peek_mru(&self) -> Option<(&K, &V)>;

    #[same_as(self.real.peek(key).is_some())]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool where K: Borrow<Q>;

    #[same_as(self.real.pop_entry(key).map(|item| item.1))]
    pub fn pop<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V> where K: Borrow<Q>;

    #[same_as(if self.real.demote(key) { self.real.pop_lru() } else { None })]
    pub fn pop_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)> where K: Borrow<Q>;

    #[same_as(self.items().last().and_then(|item| self.real.pop_entry(&item.0)))]
    pub fn pop_lru(&mut self) -> Option<(K, V)>;

    #[same_as(self.items().first().and_then(|item| self.real.pop_entry(&item.0)))]
    pub fn pop_mru(&mut self) -> Option<(K, V)>;

    #[same_as(self.real.get(key).is_some())]
    pub fn promote<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool where K: Borrow<Q>;

    #[same_as(self.real.iter().count())]
    pub fn len(&self) -> usize;

    #[same_as(self.real.peek_lru().is_none())]
    pub fn is_empty(&self) -> bool;

    #[same_as({
        while self.real.len() > cap.get() {
            self.real.pop_lru();
        }
        self.real.resize(cap)
    })]
    pub fn resize(&mut self, cap: NonZeroUsize);

    #[same_as(for (key, _) in self.items() { self.real.pop(&key); })]
    pub fn clear(&mut self);

    /// A closure cannot be copied for the alternative, so only the driver gets this check.
    #[action]
    #[same_as(self.real.get(&key).cloned().unwrap_or_else(|| {
        self.real.put(key, value.clone());
        value
    }))]
    #[same_as(self.real.get_or_insert_mut(key, || value).clone())]
    fn get_or_put(&mut self, key: K, value: V) -> V {
        self.real.get_or_insert(key, || value).clone()
    }
}

#[test]
fn generated_calls() {
    mantic::drive::<Lru<u8, u8>>().calls(crate::CALLS).run();
}
