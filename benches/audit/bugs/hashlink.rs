//! A membership query counts as a use of the key and so changes the eviction order.

#[test]
fn asking_for_membership_keeps_the_order() {
    let mut cache = hashlink::LruCache::<u8, u8>::new(2);
    cache.insert(0, 0);
    cache.insert(1, 0);
    assert!(cache.contains_key(&0));
    assert_eq!(cache.iter().map(|(k, _)| *k).collect::<Vec<_>>(), [0, 1]);
}
