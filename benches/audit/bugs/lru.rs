//! Cloning an unbounded cache tries to reserve room for `usize::MAX` entries.

#[test]
fn an_unbounded_cache_can_be_cloned() {
    let cache = lru::LruCache::<u8, u8>::unbounded();
    let copy = cache.clone();
    assert_eq!((copy.len(), copy.cap()), (cache.len(), cache.cap()));
}
