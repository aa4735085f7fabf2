//! Collecting ascending keys with a hole builds a free list that does not end past the last slot.

#[test]
fn a_collected_slab_accepts_inserts() {
    let mut slab: slab::Slab<u8> = [(1, 0)].into_iter().collect();
    for value in [1, 2] {
        let key = slab.insert(value);
        assert_eq!(slab.get(key), Some(&value));
    }
}
