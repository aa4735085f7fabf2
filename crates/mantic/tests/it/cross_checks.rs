//! `#[same_as]`: on the user's own code, in wrappers, and under the driver.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use mantic::{FailureKind, drive, oracle, same_as};

use crate::outcome::{fires, panic_message};
use crate::wrappers::{finds, passes};

#[same_as(values.iter().filter(|value| **value > 0).count(), when = values.len() < 4)]
fn positives(values: &[i32]) -> usize {
    values.iter().filter(|value| **value >= 0).count()
}

#[same_as(values.sort_unstable())]
fn sort_ends(values: &mut [u8]) {
    values[..2].sort_unstable();
}

#[test]
fn a_function_is_compared_by_its_result_and_its_mut_arguments() {
    assert_eq!(positives(&[1, -1]), 1);
    assert_eq!(positives(&[0; 4]), 4);
    fires("Cross-check of positives violated", || positives(&[0]));
    sort_ends(&mut [2, 1, 3]);
    fires("Cross-check of sort_ends violated", || {
        sort_ends(&mut [3, 2, 1])
    });
}

#[same_as(values.to_vec())]
fn copied(values: &[f64], last: f64) -> Vec<f64> {
    [&values[..values.len() - 1], &[last]].concat()
}

#[test]
fn a_long_result_is_judged_and_shown_by_what_lies_past_the_cut() {
    let mut values = vec![0.5; 200];
    let message = panic_message(|| copied(&values, 7.0));
    assert!(message.contains("0.5, 7.0]\n"), "{message}");
    assert!(
        message.ends_with("0.5, 0.5]") && message.len() < 400,
        "{message}"
    );
    values.push(f64::NAN);
    assert_eq!(copied(&values, f64::NAN).len(), 201);
}

#[derive(Debug, PartialEq)]
struct Tally<T>(Vec<T>);

impl<T: Clone + PartialEq> Tally<T> {
    #[same_as(self.0.push(value), twin = Tally(self.0.clone()))]
    fn add(&mut self, value: T) {
        self.0.insert(self.0.len().min(1), value);
    }

    #[same_as(self.0.pop(), twin = Tally(self.0[1..].to_vec()))]
    fn pop_with_bad_twin(&mut self) -> Option<T> {
        self.0.pop()
    }

    #[same_as(self.0.truncate(0))]
    fn clear_without_twin(&mut self) {
        self.0.clear();
    }

    #[same_as(self.0.iter_mut().next(), twin = Tally(self.0.clone()))]
    fn last_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut()
    }

    #[same_as(self.0.len(), twin = Tally(self.0.clone()))]
    async fn into_count(self) -> usize {
        self.0.len().min(1)
    }
}

#[test]
fn a_method_is_compared_with_its_twin() {
    let mut tally = Tally(vec![1]);
    assert_eq!(tally.last_mut(), Some(&mut 1));
    tally.add(2);
    fires("Cross-check of last_mut violated", || {
        tally.last_mut().is_some()
    });
    fires("Cross-check of add violated", || tally.add(3));
    let count = |items: Vec<u8>| {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        std::pin::pin!(Tally(items).into_count()).poll(&mut context)
    };
    assert_eq!(count(vec![1]), std::task::Poll::Ready(1));
    fires("Cross-check of into_count violated", || count(vec![1, 2]));
}

#[test]
fn a_missing_or_unequal_twin_is_reported_as_such() {
    let message = panic_message(|| Tally(vec![1]).clear_without_twin());
    assert!(message.contains("could not be checked: it needs a twin"));
    let message = panic_message(|| Tally(vec![1, 2]).pop_with_bad_twin());
    assert!(message.contains("the twin does not equal the original"));
}

struct Counter<'a>(u8, &'a Cell<u8>);

impl Counter<'_> {
    fn twin(&self) -> Self {
        self.1.update(|twins| twins + 1);
        Counter(self.0, self.1)
    }

    #[same_as(self.0 += 1, when = self.0 == 0, twin = self.twin(), state = self.0)]
    fn count(&mut self) {
        self.0 += 1;
    }
}

#[test]
fn twins_are_made_only_for_the_calls_that_are_checked() {
    let twins = Cell::new(0);
    let mut counter = Counter(0, &twins);
    for _ in 0..10 {
        counter.count();
    }
    assert_eq!(twins.get(), 2);
}

struct Ticket(u8);

impl Ticket {
    #[same_as(self.0, twin = Ticket(0), state = ())]
    fn read(&mut self) -> u8 {
        self.0
    }
}

#[test]
fn a_twin_that_behaves_differently_is_reported_as_such() {
    assert_eq!(Ticket(0).read(), 0);
    let message = panic_message(|| Ticket(1).read());
    assert!(message.contains("does not behave like the original"));
}

/// It is neither `Clone` nor `PartialEq`.
struct Queue(VecDeque<u8>);

#[oracle(real = Queue, drive(FAULTY = false), drive(FAULTY = true))]
impl<const FAULTY: bool> Observed<FAULTY> {
    pub fn new() -> Self {
        let real = Queue(VecDeque::new());
        Self { real }
    }
    #[same_as(self.real.0.extend([value]))]
    pub fn push(&mut self, value: u8) {
        let position = if FAULTY { 0 } else { self.real.0.len() };
        self.real.0.insert(position, value);
    }
    pub fn front(&self) -> Option<&u8> {
        self.real.0.front()
    }
}

#[test]
fn without_a_view_later_calls_tell_twins_apart() {
    passes(drive::<Observed<false>>());
    let text = "self.real.0.extend([value]); // in place of subject.push(";
    let report = finds(drive::<Observed<true>>(), FailureKind::CrossCheck, text);
    assert!(report.contains("later `front` of the alternative"));
    assert!(report.contains("after 4 calls"), "{report}");
}

#[oracle(real = Queue, drive(FAULTY = false), drive(FAULTY = true))]
impl<const FAULTY: bool> Listed<FAULTY> {
    pub fn new() -> Self {
        let real = Queue(VecDeque::new());
        Self { real }
    }
    #[same_as({ self.real.0.push_back(value); self.real.0.len() - 1 })]
    pub fn push(&mut self, value: u8) -> usize {
        let position = if FAULTY { 0 } else { self.real.0.len() };
        self.real.0.insert(position, value);
        self.real.0.len() - 1
    }
    pub fn has(&self, #[draw(returned_by(push))] index: usize) -> bool {
        index < self.real.0.len()
    }
    pub fn iter(&self) -> impl Iterator<Item = u8> {
        self.real.0.iter().copied()
    }
}

#[test]
fn twins_are_told_apart_by_their_items_and_keep_their_handles() {
    passes(drive::<Listed<false>>());
    let text = "later `iter` of the alternative";
    let report = finds(drive::<Listed<true>>(), FailureKind::CrossCheck, text);
    let has_both = report.contains("[0, 1]") && report.contains("[1, 0]");
    assert!(has_both, "{report}");
}

#[oracle(real = Queue)]
impl Clocked {
    pub fn new() -> Self {
        let real = Queue(VecDeque::new());
        Self { real }
    }
    #[same_as(self.real.0.truncate(0))]
    pub fn clear(&mut self) {
        self.real.0.clear();
    }
    pub fn now(&self) -> u64 {
        static TIME: AtomicU64 = AtomicU64::new(0);
        TIME.fetch_add(1, Ordering::Relaxed)
    }
}

#[test]
fn a_later_call_that_varies_by_itself_is_no_violation() {
    let text = "does not behave like";
    finds(drive::<Clocked>(), FailureKind::Setup, text);
}

#[oracle(real = HashMap<u8, u8>, model = std::collections::BTreeMap<u8, u8>)]
impl Unordered {
    #[same_as(Self { real: HashMap::with_capacity(9), model: [].into() })]
    pub fn new() -> Self;
    pub fn insert(&mut self, key: u8, value: u8) -> Option<u8>;
    #[same_as(self.real.remove_entry(key).map(|(_, value)| value))]
    pub fn remove(&mut self, key: &u8) -> Option<u8>;
    pub fn keys(&self) -> impl Iterator<Item = &u8> {
        assert_eq!(self.real.len(), self.model.len());
        self.real.keys()
    }
}

#[test]
fn hash_order_and_a_model_raise_no_false_alarm() {
    passes(drive::<Unordered>());
}

#[oracle(real = HashMap<u8, u8>)]
impl OrderInView {
    pub fn new() -> Self;
    #[same_as(self.real.insert(key, value), state = Vec::from_iter(self.real.keys()))]
    pub fn insert(&mut self, key: u8, value: u8) -> Option<u8>;
}

#[test]
fn the_driver_blames_a_twin_that_cannot_be_repeated() {
    finds(
        drive::<OrderInView>(),
        FailureKind::Setup,
        "does not behave like",
    );
}
