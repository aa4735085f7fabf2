//! The driver finds each bug with its default settings.

use mantic::{Driver, FailureKind, drive};
use real_bugs::{bit_vec, circular_buffer, rangemap};

fn finds(driver: Driver<'_>, kind: FailureKind) {
    let failure = driver.try_run().unwrap_err();
    println!("{failure}");
    assert_eq!(failure.kind(), kind);
}

#[test]
fn a_model_finds_the_misplaced_bits() {
    finds(drive::<bit_vec::Checked>(), FailureKind::Invariant);
}

#[test]
fn a_cross_check_finds_the_overlong_range() {
    finds(drive::<circular_buffer::Checked>(), FailureKind::CrossCheck);
}

#[test]
fn an_invariant_finds_the_unmerged_ranges() {
    finds(drive::<rangemap::Checked>(), FailureKind::Invariant);
}
