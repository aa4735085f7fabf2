//! The counting shortcut skips the blocks of the left set that the right set lacks.

#[test]
fn counting_a_difference_agrees_with_iterating_it() {
    use fixedbitset::FixedBitSet;

    let mut long = FixedBitSet::with_capacity(1);
    long.insert(0);
    let short = FixedBitSet::with_capacity(0);
    assert_eq!(
        long.difference_count(&short),
        long.difference(&short).count()
    );
}
