//! The values that the driver draws, against what the manual says of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::ops::{Bound, Range, RangeInclusive};

use mantic::{Driven, drive, oracle};

thread_local! {
    static TAKEN: RefCell<Vec<Box<dyn std::any::Any>>> = const { RefCell::new(Vec::new()) };
}

fn keep<T: 'static>(value: T) {
    TAKEN.with_borrow_mut(|taken| taken.push(Box::new(value)));
}

/// The values of type `T` that a run of `W` gives to [`keep`].
fn drawn<W: Driven, T: 'static>() -> Vec<T> {
    drive::<W>().calls(6_000).run();
    let taken = TAKEN.take().into_iter();
    Vec::from_iter(taken.filter_map(|value| Some(*value.downcast().ok()?)))
}

/// The percentage of `values` that pass `test`.
fn share<T>(values: &[T], test: impl Fn(&T) -> bool) -> usize {
    100 * values.iter().filter(|value| test(value)).count() / values.len()
}

#[track_caller]
fn assert_has<T: PartialEq + Debug>(values: &[T], wanted: impl IntoIterator<Item = T>) {
    for value in wanted {
        assert!(values.contains(&value), "{value:?} was never drawn");
    }
}

/// Declares a wrapper that keeps the argument of its one method.
macro_rules! keeper {
    ($name:ident, $(#[$draw:meta])? $ty:ty) => {
        #[oracle(real = ())]
        impl $name {
            pub fn default() -> Self;
            pub fn take(&self, $(#[$draw])? value: $ty) {
                keep(value);
            }
        }
    };
}

keeper!(Numbers, i32);
keeper!(Sizes, usize);
keeper!(
    Ranged,
    #[draw(-1_000_000..=1_000_000)]
    i64
);
keeper!(Huge, i128);

#[test]
fn numbers_are_mostly_small_and_some_are_boundaries_or_wide() {
    let numbers: Vec<i32> = drawn::<Numbers, _>();
    assert!(share(&numbers, |number| (-101..=101).contains(number)) > 60);
    assert!(share(&numbers, |number| (-101..0).contains(number)) > 10);
    assert!(share(&numbers, |number| number.unsigned_abs() > 1 << 20) > 10);
    assert_has(&numbers, [i32::MIN, i32::MIN + 1, i32::MAX - 1, i32::MAX]);
    assert_has(&numbers, [(1 << 16) - 1, 1 << 16, (1 << 16) + 1]);

    let sizes: Vec<usize> = drawn::<Sizes, _>();
    assert!(share(&sizes, |size| *size < 4) > 45);
    assert!(sizes.iter().all(|size| *size <= 300));
    assert_has(&sizes, [0, 64, 128]);

    let ranged: Vec<i64> = drawn::<Ranged, _>();
    assert!(ranged.iter().all(|number| number.abs() <= 1_000_000));
    assert_has(&ranged, [-1_000_000, 0, 1, 1_000_000]);

    let huge: Vec<i128> = drawn::<Huge, _>();
    let is_plain = |number: &i128| number.unsigned_abs().count_ones().abs_diff(64) < 20;
    assert!(share(&huge, |number| is_plain(number) && *number < 0) > 2);
    assert!(share(&huge, |number| is_plain(number) && *number > 0) > 2);
}

keeper!(Floats, f64);
keeper!(
    Fractions,
    #[draw(10.0..=20.0)]
    f64
);

#[test]
fn floats_are_never_nan_and_fill_their_range() {
    let floats: Vec<f64> = drawn::<Floats, _>();
    assert!(!floats.iter().any(|float| float.is_nan()));
    assert_has(&floats, [1.0, 0.5, -1.0, f64::MAX, f64::NEG_INFINITY]);
    assert!(floats.iter().any(|float| (1e3..1e12).contains(float)));
    assert!(floats.iter().any(|float| (-1e12..-1e3).contains(float)));

    let fractions: Vec<f64> = drawn::<Fractions, _>();
    assert!(fractions.iter().all(|it| (10.0..=20.0).contains(it)));
    assert_has(&fractions, [10.0, 20.0]);
    for start in [10.01, 14.0, 17.99] {
        assert!(share(&fractions, |it| (start..start + 2.0).contains(it)) > 10);
    }
}

keeper!(Texts, String);
keeper!(Lists, Vec<u8>);
keeper!(Addresses, Ipv4Addr);

#[test]
fn texts_and_lists_vary_and_meet_earlier_ones() {
    let texts: Vec<String> = drawn::<Texts, _>();
    let letters = Vec::from_iter(texts.iter().flat_map(|text| text.chars()));
    assert!(share(&letters, char::is_ascii_lowercase) > 55);
    assert_has(&letters, ['a', 'b', '7', '~', '\0', '"', 'é', '🦀']);
    assert_meet(texts.iter().map(|text| text.chars().collect()));
    assert_meet::<u8>(drawn::<Lists, _>());

    let addresses = BTreeSet::from_iter(drawn::<Addresses, Ipv4Addr>());
    assert!(addresses.len() > 1_000 && addresses.contains(&Ipv4Addr::UNSPECIFIED));
}

/// Asserts that some of the long lists repeat, extend and cut the one before, as chance would not.
#[track_caller]
fn assert_meet<T: PartialEq>(lists: impl IntoIterator<Item = Vec<T>>) {
    let lists = Vec::from_iter(lists);
    assert!(lists.iter().any(Vec::is_empty));
    let follows = |test: fn(&[T], &[T]) -> bool| {
        let mut pairs = lists.windows(2).filter(|pair| pair[0].len() > 10);
        pairs.any(|pair| test(&pair[0], &pair[1]))
    };
    assert!(follows(|old, new| old == new));
    assert!(follows(|old, new| old[..old.len() - 1] == *new));
    assert!(follows(
        |old, new| new.len() > old.len() && new.starts_with(old)
    ));
}

keeper!(Spans, (Range<i8>, RangeInclusive<f32>, Range<String>));

#[test]
fn a_range_never_runs_backwards() {
    let spans: Vec<(Range<i8>, RangeInclusive<f32>, Range<String>)> = drawn::<Spans, _>();
    for (numbers, floats, texts) in &spans {
        assert!(numbers.start <= numbers.end && texts.start <= texts.end);
        assert!(floats.start() <= floats.end());
    }
    assert!(share(&spans, |(numbers, ..)| !numbers.is_empty()) > 50);
}

type Shapes = (Box<bool>, Option<bool>, Result<bool, ()>, Bound<bool>);
type Collections = ([bool; 2], VecDeque<bool>, BTreeMap<bool, bool>);
keeper!(Variants, Shapes);
keeper!(Containers, Collections);

#[test]
fn containers_take_each_of_their_forms() {
    let shapes: Vec<Shapes> = drawn::<Variants, _>();
    let (yes, no) = (Box::new(true), Box::new(false));
    let some = [
        (yes.clone(), None, Ok(true), Bound::Unbounded),
        (no, Some(true), Ok(false), Bound::Included(true)),
        (yes, Some(false), Err(()), Bound::Excluded(false)),
    ];
    assert_has(&shapes, some);
    let collections: Vec<Collections> = drawn::<Containers, _>();
    let one = ([true, false], [true].into(), [(false, true)].into());
    assert_has(&collections, [one]);
}

#[oracle(real = Vec<u64>)]
impl Compared {
    pub fn new() -> Self;
    pub fn push(&mut self, value: u64);
    pub fn compare(&self, other: &Self) {
        keep((self.real.clone(), other.real.clone()));
    }
}

#[test]
fn another_object_is_often_a_near_copy() {
    let mut pairs: Vec<(Vec<u64>, Vec<u64>)> = drawn::<Compared, _>();
    pairs.retain(|(this, _)| this.len() > 10);
    assert!(share(&pairs, |(this, other)| this == other) > 5);
    assert!(share(&pairs, |(this, other)| this.len() == other.len() + 1) > 5);
    let extends = |(this, other): &(Vec<u64>, Vec<u64>)| this != other && other.starts_with(this);
    assert!(share(&pairs, extends) > 5);
    assert!(share(&pairs, |(_, other)| (1..5).contains(&other.len())) > 15);
}
