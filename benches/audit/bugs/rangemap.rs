//! Overwriting a range does not merge it with a left neighbour that holds the same value.

#[test]
fn touching_ranges_with_one_value_are_merged() {
    let mut map = rangemap::RangeMap::<u8, u8>::new();
    map.insert(0..1, 0);
    map.insert(1..2, 1);
    map.insert(1..2, 0);
    assert_eq!(map.iter().collect::<Vec<_>>(), [(&(0..2), &0)]);
}
