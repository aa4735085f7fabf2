use num_bigint::BigInt;

#[test]
fn a_negative_isize_can_be_added_in_place() {
    let mut sum = BigInt::from(5);
    sum += -1isize;
    assert_eq!(sum, BigInt::from(4));
}
