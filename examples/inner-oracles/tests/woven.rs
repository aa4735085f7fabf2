use inner_oracles::plain::{count, times};

#[test]
#[mantic::inner(inner_oracles::plain::count, before = "if positive > negative", negative == 2)]
fn zero_is_not_negative() {
    assert_eq!(count(&[-2, -1, 0, 1, 2, 3, 4]), 1);
}

#[test]
#[mantic::inner(inner_oracles::plain::times, before = "a * b", unreachable)]
fn doubling_takes_the_short_cut() {
    assert_eq!(times(3, 2), 6);
}
