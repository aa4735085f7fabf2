//! Each kind of oracle in a wrapper, and each difficulty of wrapping.

use std::collections::{BTreeSet, HashSet, VecDeque};

use mantic::{FailureKind, drive, oracle};

use crate::driver::alone;
use crate::outcome::fires;

/// A stack with one fault for each value of `FAULT`, and none for 0. It is private on purpose.
#[derive(Clone, Debug, PartialEq)]
struct Stack<const FAULT: u8>(Vec<u8>);

impl<const FAULT: u8> Stack<FAULT> {
    fn new() -> Self {
        Stack(Vec::new())
    }

    fn push(&mut self, value: u8) {
        let is_misplaced = FAULT == 1 && self.0.len() == 2;
        let position = if is_misplaced { 0 } else { self.0.len() };
        self.0.insert(position, value);
    }

    fn remove(&mut self, index: usize) -> u8 {
        if FAULT == 2 && index == self.0.len() {
            return 0;
        }
        self.0.remove(index)
    }

    fn last_mut(&mut self) -> Option<&mut u8> {
        if FAULT == 3 {
            self.0.extend([0; 200]);
        }
        self.0.last_mut()
    }

    fn into_boxed_slice(self) -> Box<[u8]> {
        self.0[usize::from(FAULT == 4).min(self.0.len())..].into()
    }
}

#[oracle(real = Stack<F>, drive(F = 0), drive(F = 1), drive(F = 2), drive(F = 3), drive(F = 4))]
#[invariant(self.items().len() <= 100)]
impl<const F: u8> Checked<F> {
    #[view]
    fn items(&self) -> Vec<u8> {
        self.real.0.clone()
    }
    pub fn new() -> Self;
    #[ensures(self.items().last() == Some(&value))]
    pub fn push(&mut self, value: u8);
    #[panics_if(index >= self.items().len())]
    pub fn remove(&mut self, index: usize) -> u8;
    #[ensures(ret.is_some() || old(self.items().is_empty()))]
    pub fn last_mut(&mut self) -> Option<&mut u8>;
    #[ensures(*ret == *old(self.items()))]
    pub fn into_boxed_slice(self) -> Box<[u8]>;
}

#[oracle(real = Stack<F>, model = Vec<u8>, drive(F = 0), drive(F = 1))]
impl<const F: u8> Modelled<F> {
    pub fn new() -> Self;
    pub fn push(&mut self, value: u8);
    #[requires(index < self.model.len())]
    pub fn remove(&mut self, index: usize) -> u8;
    pub fn last_mut(&mut self) -> Option<&mut u8>;
}

#[track_caller]
pub(crate) fn finds(driver: mantic::Driver<'_>, kind: FailureKind, text: &str) -> String {
    let failure = driver.calls(5_000).try_run().unwrap_err();
    let report = failure.to_string();
    assert_eq!(failure.kind(), kind, "{report}");
    assert!(report.contains(text), "expected `{text}` in: {report}");
    report
}

#[track_caller]
pub(crate) fn passes(driver: mantic::Driver<'_>) {
    assert_eq!(driver.calls(3_000).run().calls(), 3_000);
}

#[test]
fn correct_code_passes_each_oracle() {
    passes(drive::<Checked<0>>());
    passes(drive::<Modelled<0>>());
}

#[test]
fn a_specification_of_the_view_finds_a_fault() {
    let text = "view before the last call: [0, ";
    finds(drive::<Checked<1>>(), FailureKind::Postcondition, text);
}

#[test]
fn a_model_finds_a_fault() {
    finds(drive::<Modelled<1>>(), FailureKind::Model, "of the model:");
}

#[test]
fn a_declared_panic_must_happen_and_reaches_the_caller() {
    let text = "Post-condition of remove violated: the call returned, but it must panic";
    finds(drive::<Checked<2>>(), FailureKind::Postcondition, text);
    fires("removal index", || Checked::<0>::new().remove(0));
}

#[test]
fn a_borrowing_result_puts_the_invariant_off_until_it_is_dropped() {
    let text = "Invariant (as post-condition) of last_mut violated";
    finds(drive::<Checked<3>>(), FailureKind::Invariant, text);
    let mut stack = Checked::<3>::new();
    stack.last_mut();
    fires("Invariant (as pre-condition) of push", || stack.push(0));
}

#[test]
fn a_consuming_method_has_its_result_checked() {
    let text = "Post-condition of into_boxed_slice violated";
    finds(drive::<Checked<4>>(), FailureKind::Postcondition, text);
}

#[test]
fn a_precondition_blames_the_caller_and_makes_the_driver_skip() {
    fires("Pre-condition of remove", || Modelled::<0>::new().remove(0));
    let summary = drive::<Modelled<0>>().calls(500).run();
    assert!(summary.skips_of("remove") > Some(0));
    assert_eq!(summary.checks_of("last_mut"), summary.calls_of("last_mut"));
}

#[oracle(real = Stack<F>, drive(F = 0), drive(F = 3))]
impl<const F: u8> Lending<F> {
    pub fn new() -> Self;
    #[ensures(self.real.0.len() == old(self.real.0.len()))]
    pub fn last_mut(&mut self) -> Option<&mut u8>;
}

#[test]
fn the_driver_checks_the_state_behind_a_borrowing_result() {
    passes(drive::<Lending<0>>());
    let text = r#"mantic::drive::<Lending<3>>().replay("v1 new() last_mut()");"#;
    finds(drive::<Lending<3>>(), FailureKind::Postcondition, text);
}

#[oracle(real = String)]
impl Text {
    pub fn new() -> Self;
    #[ensures(self.real.ends_with(text))]
    pub fn push_str(&mut self, text: &str);
    pub fn truncate(&mut self, len: usize);
}

#[test]
fn an_undeclared_panic_fails() {
    let report = finds(drive::<Text>(), FailureKind::Panic, "subject.push_str(\"");
    assert!(report.starts_with("truncate panicked: "), "{report}");
}

#[oracle(real = VecDeque<u8>, model = Vec<u8>)]
impl Lent {
    pub fn new() -> Self;
    pub fn extend(&mut self, items: impl IntoIterator<Item = u8> + Clone);
    pub fn contains(&self, value: &u8) -> bool;
    pub fn iter(&self) -> std::collections::vec_deque::Iter<'_, u8>;
    #[weight(1)]
    pub fn eq(&self, other: &Self) -> bool;
    #[requires(self.model.len() < 50)]
    pub fn append(&mut self, other: &mut Self);
    pub fn split_off(&mut self, #[draw(0..=self.model.len())] at: usize) -> Self;
    pub fn starts_with(&mut self, prefix: &[u8]) -> Result<(), usize> {
        let ret = self.real.make_contiguous().starts_with(prefix);
        assert_eq!(ret, self.model.starts_with(prefix));
        ret.then_some(()).ok_or(prefix.len())
    }
}

#[test]
fn the_driver_lends_values_and_other_objects() {
    passes(drive::<Lent>());
}

#[oracle(real = Vec<u8>, forward(DerefMut, Clone, IntoIterator))]
impl Open {
    pub fn new() -> Self;
    // Nothing can draw these, which is no error while nothing drives the wrapper.
    pub fn retain(&mut self, keep: impl FnMut(&u8) -> bool);
    pub fn dedup_by_key<F: FnMut(&mut u8) -> K, K: PartialEq>(&mut self, key: F);
    pub fn read(&mut self, _file: &std::fs::File, _text: &dyn std::fmt::Debug) {}
}

#[test]
fn undeclared_methods_and_traits_are_forwarded() {
    let mut open = Open::new();
    open.extend([1, 2, 3]);
    open.retain(|value| *value > 1);
    (&mut open).into_iter().for_each(|value| *value += 1);
    assert_eq!(format!("{open:?} {}", open.len()), "[3, 4] 2");
    assert_eq!(Vec::from_iter(open.clone()), [3, 4]);
}

trait Store: Default {
    type Key;
    fn insert(&mut self, key: Self::Key) -> bool;
}

impl Store for HashSet<u64> {
    type Key = u64;
    fn insert(&mut self, key: u64) -> bool {
        HashSet::insert(self, key)
    }
}

impl Store for Vec<u64> {
    type Key = u64;
    fn insert(&mut self, key: u64) -> bool {
        self.push(key);
        true
    }
}

#[oracle(real = S, model = BTreeSet<S::Key>, drive(S = HashSet<u64>), drive(S = Vec<u64>))]
impl<S: Store<Key: Ord + Clone>> AnyStore<S> {
    pub fn default() -> Self;
    pub fn insert(&mut self, key: S::Key) -> bool;
}

#[test]
fn one_wrapper_checks_each_implementation_of_a_trait() {
    passes(drive::<AnyStore<HashSet<u64>>>());
    let text = "subject.insert(0);\n    subject.insert(0);";
    finds(drive::<AnyStore<Vec<u64>>>(), FailureKind::Model, text);
}

#[oracle(real = Vec<Option<u8>>)]
impl Arena {
    pub fn new() -> Self;
    pub fn add(&mut self, value: u8) -> Option<usize> {
        self.real.push(Some(value));
        Some(self.real.len() - 1)
    }
    pub fn free(&mut self, #[draw(returned_by(add))] key: usize) {
        self.real[key].take().expect("a stale handle");
    }
}

#[test]
fn handles_are_earlier_results_and_may_be_stale() {
    let report = finds(drive::<Arena>(), FailureKind::Panic, "a stale handle");
    assert!(report.contains("after 4 calls"), "{report}");
    assert!(report.contains("let subject_1 = subject.add(0);"));
}

#[oracle(real = u8)]
impl Drawn {
    pub fn new(#[draw(3..5)] size: std::num::NonZeroUsize) -> Result<Self, ()> {
        assert!((3..5).contains(&size.get()));
        (size.get() == 3).then_some(Self { real: 0 }).ok_or(())
    }
    #[action]
    #[ensures((-2..=2).contains(&n), ["a", "b"].contains(&word), even % 2 == 0, (0.0..1.0).contains(&x))]
    fn take(
        &self,
        #[draw(-2..=2)] n: i64,
        #[draw(["a", "b"])] word: &str,
        #[draw(|u| Ok(u.int_in_range(0..=9)? * 2))] even: u8,
        #[draw(0.0..1.0)] x: f32,
        _any: std::time::Duration,
    ) {
    }
}

#[test]
fn draw_takes_ranges_choices_and_functions() {
    passes(drive::<Drawn>());
}

#[oracle(real = Vec<u8>)]
impl Lender {
    pub fn new() -> Self;
    #[ensures(self.real.is_empty())]
    pub fn first_mut(&mut self) -> Option<&mut u8>;
}

#[test]
fn a_clause_that_only_the_driver_can_check_says_so_once() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Lender>().calls(9).run();
        eprintln!("driven");
        for _ in 0..2 {
            Lender::new().first_mut();
        }
        return;
    }
    let test = "wrappers::a_clause_that_only_the_driver_can_check_says_so_once";
    assert_eq!(
        alone(test, &[("RUST_TEST_NOCAPTURE", "1")]),
        "driven\nmantic: the result of `first_mut` borrows the object, \
         so only `drive` checks `self.real.is_empty()`\n"
    );
}
