//! Marks are compiled out of a release build.
#![cfg(debug_assertions)]

use inner_oracles::marked::{count, times};

#[test]
fn zero_is_not_negative() {
    let (result, seen) = mantic::watch(|| count(&[-2, -1, 0, 1, 2, 3, 4]));
    assert_eq!(result, 1);
    seen.at("counted").once().eq("negative", 2);
}

#[test]
fn doubling_takes_the_short_cut() {
    let (result, seen) = mantic::watch(|| times(3, 2));
    assert_eq!(result, 6);
    seen.at("multiplied").never();
}
