//! A short append leaves a spare storage block, and the next append writes its bits there.

#[test]
fn appending_twice_concatenates() {
    use bit_vec::BitVec;

    let mut all = BitVec::from_elem(1, false);
    all.append(&mut BitVec::from_elem(1, false));
    all.append(&mut BitVec::from_elem(1, true));
    assert_eq!(all.iter().collect::<Vec<_>>(), [false, false, true]);
}
