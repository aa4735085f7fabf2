//! Equality only tests that the left map is contained in the right one.

#[test]
fn equality_is_symmetric() {
    let empty = intmap::IntMap::<u8>::new();
    let mut single = intmap::IntMap::<u8>::new();
    single.insert(0, 0);
    assert_eq!((empty == single, single == empty), (false, false));
}
