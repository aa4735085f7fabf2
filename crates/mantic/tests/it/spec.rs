//! The functions of `mantic::spec`.

use std::cmp::Ordering;

use mantic::spec::{bag, distinct, exists, forall};

/// Every sequence of up to four digits from 0 to 2.
fn sequences() -> Vec<Vec<u32>> {
    let digits = |len: u32, n: u32| (0..len).map(|place| n / 3_u32.pow(place) % 3).collect();
    let of_length = |len: u32| (0..3_u32.pow(len)).map(move |n| digits(len, n));
    (0..=4).flat_map(of_length).collect()
}

fn counts(sequence: &[u32]) -> [usize; 3] {
    [0, 1, 2].map(|digit| sequence.iter().filter(|each| **each == digit).count())
}

#[test]
fn bags_are_equal_exactly_when_each_item_occurs_equally_often() {
    let sequences = sequences();
    for left in &sequences {
        for right in &sequences {
            let expected = counts(left) == counts(right);
            assert_eq!(bag(left) == bag(right), expected, "{left:?} {right:?}");
        }
    }
}

#[test]
fn bags_tell_apart_records_that_sort_as_equal() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct ByKey(u8, char);
    impl Ord for ByKey {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.cmp(&other.0)
        }
    }
    impl PartialOrd for ByKey {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    let (a, b) = (ByKey(1, 'a'), ByKey(1, 'b'));
    assert_eq!(bag([&a, &b]), bag([&b, &a]));
    assert_ne!(bag([&a, &b]), bag([&a, &a]));
}

#[test]
fn quantifiers_and_distinct_agree_with_counting() {
    for sequence in sequences() {
        let counts = counts(&sequence);
        assert_eq!(forall(&sequence, |digit| *digit > 0), counts[0] == 0);
        assert_eq!(exists(&sequence, |digit| *digit == 2), counts[2] > 0);
        assert_eq!(distinct(&sequence), counts.iter().all(|count| *count <= 1));
    }
}
