//! A program against version 0.1.0, with every public item and every form of each macro.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::task::{Context, Waker};

use mantic::arbitrary::{self, Unstructured};
use mantic::probe::{Handle, Hits, Seen};
use mantic::spec::{Bag, bag, distinct, exists, forall};
use mantic::{Driven, Driver, Failure, FailureKind, Summary, drive, watch};
use mantic::{ensures, inner, invariant, oracle, probe, requires, same_as};

#[requires(!v.is_empty(), distinct(&*v), "a description")]
#[requires(v.len() < 100, always = true)]
#[requires(exists(&*v, |n| *n > 0) -> v.len() > 1, always = false)]
#[ensures(bag(&*v) == old(bag(&*v)), unchanged(v.len()), forall(&*v, |n| *n <= ret))]
#[invariant(!v.is_empty())]
#[same_as({ v.sort_unstable(); v[v.len() - 1] }, when = v.len() < 10)]
fn sort(v: &mut [u8]) -> u8 {
    probe!(entered);
    v.sort();
    let greatest = v[v.len() - 1];
    probe!(sorted, greatest, len = v.len());
    greatest
}

#[mantic::requires(n > 0)]
#[mantic::ensures(ret < n)]
const fn halve(n: u8) -> u8 {
    n / 2
}

#[derive(Clone, PartialEq)]
struct Even(u8);

#[invariant(self.0.is_multiple_of(2), "it is even")]
impl Even {
    #[same_as(self.0 += 2)]
    #[same_as(self.0 += 2, twin = Even(self.0), state = self.0)]
    fn step(&mut self) {
        self.nudge();
        self.nudge();
    }

    #[invariant(skip)]
    fn nudge(&mut self) {
        self.0 += 1;
    }
}

#[test]
fn contracts() {
    assert_eq!(sort(&mut [3, 1]), 3);
    assert_eq!(const { halve(4) }, 2);
    Even(0).step();
    let items: Bag<u8> = bag(&[1, 2]);
    assert_eq!(items.clone(), bag(&[2, 1]));
}

#[test]
fn probes() {
    let (greatest, seen): (u8, Seen) = watch(|| {
        let handle: Handle = Handle::current();
        let thread = std::thread::spawn(move || handle.watch(|| sort(&mut [2, 5])));
        thread.join().unwrap()
    });
    let hits: Hits<'_> = seen.at("sorted");
    hits.once().times(1).eq("greatest", greatest);
    assert_eq!((hits.count(), hits.values::<usize>("len")), (1, vec![2]));
    watch(|| ()).1.at("entered").never();
}

/// Only `cargo mantic` checks these.
#[test]
#[inner(crate::released::program::sort, entry, !v.is_empty())]
#[inner(crate::released::program::sort, returns, ret == 3, hit = 1)]
#[inner(crate::released::program::sort, after = "v.sort()", v.is_sorted())]
#[inner(
    crate::released::program::Even::nudge,
    before = "self.0 += 1",
    unreachable
)]
fn inner_oracles() {
    assert_eq!(sort(&mut [3, 1]), 3);
}

#[oracle(real = HashSet<T>, model = BTreeSet<T>, drive(T = u8), drive(T = char), forward(Clone))]
#[invariant(self.real.len() == self.model.len())]
impl<T: Hash + Ord + Clone> Set<T> {
    #[view]
    fn items(&self) -> BTreeSet<T> {
        self.real.iter().cloned().collect()
    }
    pub fn new() -> Self;
    #[weight(3)]
    #[ensures(self.items().contains(&old(value.clone())))]
    pub fn insert(&mut self, value: T) -> bool;
    #[weight(if self.real.is_empty() { 0 } else { 1 })]
    #[same_as(self.real.take(value).is_some())]
    pub fn remove(&mut self, value: &T) -> bool;
    #[invariant(skip)]
    pub fn len(&self) -> usize;
}

fn even(input: &mut Unstructured<'_>) -> arbitrary::Result<u8> {
    Ok(input.int_in_range(0..=9)? * 2)
}

#[oracle(real = Vec<u8>, drive(LIMIT = 50), forward(DerefMut, IntoIterator))]
impl<const LIMIT: usize> List<LIMIT> {
    pub fn new() -> Self;
    #[requires(self.real.len() < LIMIT)]
    pub fn push(&mut self, #[draw(even)] value: u8);
    #[panics_if(index >= self.real.len())]
    pub fn remove(&mut self, #[draw(0..=self.real.len())] index: usize) -> u8;
    #[invariant(self.real.len() <= LIMIT)]
    pub fn truncate(&mut self, #[draw(returned_by(len))] len: usize);
    pub fn len(&self) -> usize;
    #[weight(0)]
    pub fn retain(&mut self, keep: impl FnMut(&u8) -> bool);
    #[action]
    async fn keep(&mut self, #[draw([2, 4])] a: u8, #[draw(|input| even(input))] b: u8) {
        self.real.retain(|value| *value != a && *value != b);
    }
}

#[test]
fn wrappers() {
    let (real, model) = (HashSet::from([1]), BTreeSet::from([1]));
    let set = Set::<u8> { real, model }.clone();
    assert!(set.contains(&1));
    let mut list = List::<50> { real: vec![1] };
    list.reverse();
    assert_eq!(format!("{list:?}"), "[1]");
    assert_eq!(Vec::from_iter(list), [1]);
}

fn brief<'a, T: Driven>() -> Driver<'a> {
    drive::<T>().calls(500_u64).max_len(20_usize).seed(7_u64)
}

#[test]
fn driver() {
    let summary: Summary = brief::<Set<u8>>().weight("len", 2_u32).run();
    let counts: [Option<u64>; 3] = [
        summary.calls_of("insert"),
        summary.skips_of("insert"),
        summary.checks_of("insert"),
    ];
    assert!(counts.iter().all(Option::is_some));
    assert!(summary.sequences() < summary.calls() && summary.failure_bound() < 1.0_f64);

    brief::<Set<char>>().after("new", "insert", 1_u32).run();
    brief::<Set<u8>>().run_bytes(&[1, 2, 3]);
    brief::<Set<u8>>().replay("v1 new() insert(1)");
    let context = || Context::from_waker(Waker::noop());
    let driver = brief::<List<50>>();
    let driver =
        driver.block_on(|mut call| while call.as_mut().poll(&mut context()).is_pending() {});
    driver.run();

    let failure: Failure = brief::<Set<u8>>().profile("absent").try_run().unwrap_err();
    let is_violation = match failure.kind() {
        FailureKind::Precondition | FailureKind::Postcondition | FailureKind::Invariant => true,
        FailureKind::Model | FailureKind::CrossCheck | FailureKind::Inner => true,
        FailureKind::Panic | FailureKind::Setup => false,
        _ => true,
    };
    assert!(!is_violation);
}

/// The compiler infers some of these from private fields, so no listing shows them.
#[expect(dead_code)]
fn traits() {
    fn plain<T: Clone + Debug + Send + Sync + Unpin>() {}
    fn shown<T: Display + 'static>() {}
    fn error<T: Error + 'static>() {}
    fn key<T: Copy + Eq + Hash>() {}
    plain::<(
        Bag<u8>,
        Handle,
        Seen,
        Hits<'_>,
        Summary,
        Failure,
        FailureKind,
    )>();
    shown::<Summary>();
    error::<Failure>();
    key::<FailureKind>();
}
