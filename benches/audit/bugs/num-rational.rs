use num_rational::Ratio;
use num_traits::CheckedDiv;

#[test]
fn zero_checked_div_zero_is_none() {
    let zero = Ratio::from_integer(0i32);
    assert_eq!(zero.checked_div(&zero), None);
}
