//! After a removal and a further insert, iteration misses an entry that `len` counts.

#[test]
fn len_agrees_with_iteration_after_a_reinsert() {
    let mut map = patricia_tree::PatriciaMap::<u8>::new();
    map.insert([0], 0);
    map.insert([1], 0);
    map.remove([1]);
    map.insert([1], 0);
    assert_eq!(map.iter().count(), map.len());
}
