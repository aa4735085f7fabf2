//! `#[invariant]` on an `impl`.

use std::cell::Cell;
use std::ops::Add;
use std::pin::Pin;
use std::rc::Rc;
use std::slice::Iter;

use expect_test::expect;
use mantic::spec::forall;
use mantic::{ensures, invariant};

use crate::outcome::{fires, reports};

const AT_ENTRY: &str = "Invariant (as pre-condition) of";
const AT_EXIT: &str = "Invariant (as post-condition) of";

#[derive(Debug)]
struct Job {
    id: u32,
}

#[derive(Default)]
struct Submission {
    jobs: Vec<Job>,
    script: Option<String>,
    sealed: bool,
}

#[invariant(forall(&self.jobs, |job| job.id > 0))]
#[invariant(self.sealed -> self.script.is_some())]
impl Submission {
    #[ensures(self.jobs.len() == old(self.jobs.len()) + 1, unchanged(self.script))]
    fn add(&mut self, job: Job) {
        self.jobs.push(job);
    }

    fn seal(&mut self) {
        self.sealed = true;
    }
}

#[test]
fn a_coherence_invariant_applies_once_the_object_is_sealed() {
    let mut submission = Submission::default();
    submission.add(Job { id: 1 });
    submission.script = Some("run".to_owned());
    submission.seal();
    reports(
        || submission.add(Job { id: 0 }),
        expect![[r#"
        Invariant (as post-condition) of add violated: forall(&self.jobs, |job| job.id > 0)
          at FILE:LINE
          element at index 1: Job { id: 0 }
          left:  0
          right: 0"#]],
    );
    reports(
        || Submission::default().seal(),
        expect![[r#"
        Invariant (as post-condition) of seal violated: self.sealed -> self.script.is_some()
          at FILE:LINE
          self.sealed: true
          self.script: None"#]],
    );
}

/// Its invariant calls methods that the invariant guards.
#[derive(Clone, Debug)]
struct Tally {
    items: Vec<u8>,
    total: u8,
}

type TallyResult<T> = Result<T, ()>;

#[invariant(self.sum() == self.total())]
impl Tally {
    fn raw(items: &[u8], total: u8) -> Self {
        let items = items.to_vec();
        Tally { items, total }
    }

    fn new(items: &[u8]) -> Tally {
        let mut tally = Tally::raw(items, 0);
        tally.recount();
        tally
    }

    fn maybe(total: u8) -> Option<Self> {
        Some(Tally::raw(&[], total))
    }

    fn nested(total: u8) -> TallyResult<Option<(u8, Box<Self>)>> {
        Ok(Some((0, Box::new(Tally::raw(&[], total)))))
    }

    fn sum(&self) -> u8 {
        self.items.iter().sum()
    }

    fn total(&self) -> u8 {
        self.total
    }

    fn recount(&mut self) {
        self.total = self.sum();
    }

    fn push(&mut self, item: u8) {
        self.items.push(item);
        assert_ne!(item, 0, "no zeros");
        self.recount();
    }

    fn with(mut self, item: u8, recounts: bool) -> Self {
        self.items.push(item);
        let mut moved = self;
        if recounts {
            moved.recount();
        }
        moved
    }

    fn chain(&mut self, extra: u8) -> &mut Self {
        self.total += extra;
        self
    }

    fn label(&mut self, extra: u8) -> &'static str {
        self.total += extra;
        "tally"
    }

    fn first_mut(&mut self) -> &mut u8 {
        &mut self.items[0]
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut u8> {
        self.items.iter_mut()
    }

    #[invariant(skip)]
    #[allow(mismatched_lifetime_syntaxes)]
    fn hidden_lifetime(&mut self) -> Iter<u8> {
        self.items.iter()
    }

    fn into_items(self) -> Vec<u8> {
        self.items
    }

    fn shared_total(self: Rc<Self>) -> u8 {
        self.total
    }

    fn spoil(&self, other: &mut Tally) {
        other.chain(self.total);
    }
}

#[invariant(self.sum() == self.total)]
impl Add<u8> for Tally {
    type Output = Tally;

    fn add(mut self, extra: u8) -> Self::Output {
        self.total += extra;
        self
    }
}

fn broken() -> Tally {
    let items = vec![1];
    Tally { items, total: 9 }
}

#[test]
fn a_broken_object_fails_at_entry_by_any_receiver() {
    assert_eq!(Rc::new(Tally::new(&[1])).shared_total(), 1);
    assert_eq!(Tally::new(&[1]).into_items(), [1]);
    reports(
        || broken().total(),
        expect![[r#"
        Invariant (as pre-condition) of total violated: self.sum() == self.total()
          at FILE:LINE
          left:  1
          right: 9
          self: Tally { items: [1], total: 9 }"#]],
    );
    fires(AT_ENTRY, || broken().push(1));
    fires(AT_ENTRY, || broken().into_items());
    fires(AT_ENTRY, || Rc::new(broken()).shared_total());
}

#[test]
fn a_returned_object_is_checked() {
    assert!(Tally::maybe(0).is_some() && Tally::nested(0).is_ok());
    assert_eq!((Tally::raw(&[2], 2) + 0).chain(0).total(), 2);
    fires(AT_EXIT, || Tally::raw(&[], 1));
    fires("Invariant (as post-condition) of maybe", || Tally::maybe(1));
    fires("Invariant (as post-condition) of nested", || {
        Tally::nested(1)
    });
    fires(AT_EXIT, || Tally::new(&[]).with(1, false));
    fires(AT_EXIT, || Tally::new(&[]) + 1);
    fires(AT_EXIT, || Tally::new(&[]).chain(1).total);
}

#[test]
fn methods_and_constructors_may_call_siblings_in_mid_update() {
    let mut tally = Tally::new(&[1]).with(2, true);
    tally.push(3);
    assert_eq!(tally.total(), 6);
}

#[test]
fn a_nested_call_on_another_object_is_checked() {
    Tally::new(&[]).spoil(&mut Tally::new(&[]));
    let spoil = || Tally::new(&[1]).spoil(&mut Tally::new(&[]));
    fires("Invariant (as post-condition) of chain", spoil);
}

#[test]
fn an_object_is_not_mistaken_for_its_first_field() {
    struct Wrapper(Tally);
    #[invariant(self.0.items.len() < 9)]
    impl Wrapper {
        fn total(&self) -> u8 {
            self.0.total()
        }
    }
    assert_eq!(Wrapper(Tally::new(&[1])).total(), 1);
    fires(AT_ENTRY, || Wrapper(broken()).total());
}

#[test]
fn a_lent_result_defers_the_check_to_the_next_call() {
    let mut tally = Tally::new(&[1]);
    assert_eq!(tally.items_mut().count(), 1);
    *tally.first_mut() = 2;
    fires(AT_ENTRY, || tally.total());
}

#[test]
fn a_static_result_does_not_defer_the_check() {
    assert_eq!(Tally::new(&[]).label(0), "tally");
    fires(AT_EXIT, || Tally::new(&[]).label(1));
}

#[test]
fn a_skipped_method_is_not_checked() {
    assert_eq!(broken().hidden_lifetime().count(), 1);
}

#[test]
fn checks_resume_after_a_method_panics() {
    let mut tally = Tally::new(&[]);
    fires("assertion", || tally.push(0));
    tally.total = 1;
    fires(AT_ENTRY, || tally.total());
}

#[test]
fn a_shared_method_is_checked_at_exit_in_a_generic_impl() {
    struct Cursor<'a, T> {
        items: &'a [T],
        position: Cell<usize>,
    }
    #[invariant(self.position.get() <= self.items.len())]
    impl<'a, T> Cursor<'a, T> {
        fn new(items: &'a [T], start: usize) -> Cursor<'a, T> {
            let position = Cell::new(start);
            Cursor { items, position }
        }

        fn next(&self) -> Option<&'a T> {
            self.items
                .get(self.position.replace(self.position.get() + 1))
        }
    }
    let cursor = Cursor::new(&['a'], 0);
    assert_eq!(cursor.next(), Some(&'a'));
    fires(AT_EXIT, || cursor.next());
    fires(AT_EXIT, || Cursor::new(&['a'], 2));
}

#[test]
fn a_destructor_may_break_its_object_and_never_aborts_an_unwind() {
    struct Lock(bool);
    #[invariant(self.0)]
    impl Lock {
        #[ensures(ret)]
        fn is_held(&self) -> bool {
            self.0
        }
    }
    #[invariant(self.0)]
    impl Drop for Lock {
        fn drop(&mut self) {
            self.is_held();
            self.0 = false;
        }
    }
    drop(Lock(true));
    fires("Invariant (as pre-condition) of drop", || drop(Lock(false)));
    fires("Invariant (as pre-condition) of is_held", || {
        Lock(false).is_held()
    });
}

#[test]
fn const_methods_are_guarded_where_they_make_or_change_an_object() {
    struct Even(u8);
    #[invariant(self.get() % 2 == 0)]
    impl Even {
        const fn new(n: u8) -> Self {
            Even(n)
        }

        const fn get(&self) -> u8 {
            self.0
        }

        const fn add(&mut self, n: u8) {
            self.0 = self.get() + n;
        }
    }
    let mut even = const { Even::new(2) };
    even.add(2);
    fires(AT_EXIT, || Even::new(1));
    fires(AT_EXIT, || even.add(1));
    fires(AT_ENTRY, || even.add(1));
}

#[test]
fn a_guarded_body_borrows_its_receiver_as_a_bare_one_does() {
    struct Text(String, usize);
    fn is_all(part: &str, text: &Text) -> bool {
        part == text.0
    }
    #[invariant(self.1 <= self.0.len())]
    impl Text {
        fn seek(&mut self, position: usize) {
            let this = self;
            this.1 = position;
        }

        fn append(&mut self, text: &str) {
            text.chars().for_each(move |letter| self.0.push(letter));
        }

        fn step(&mut self) -> bool {
            Text::seek(self, self.1 + 1);
            is_all(&self.0[..1], self)
        }
    }
    let mut text = Text(String::new(), 0);
    text.append("a");
    assert!(text.step());
    fires(AT_EXIT, || text.step());
}

#[test]
fn unsized_and_pinned_objects_are_guarded() {
    trait Head {
        fn raise_head(&mut self);
        fn head(self: Pin<&mut Self>) -> u8;
    }
    #[invariant(self.is_sorted())]
    impl Head for [u8] {
        fn raise_head(&mut self) {
            self[0] = 5;
        }

        fn head(self: Pin<&mut Self>) -> u8 {
            self.get_mut()[0]
        }
    }
    [1, 9].raise_head();
    assert_eq!(Pin::new(&mut [1, 2][..]).head(), 1);
    fires(AT_EXIT, || [1, 2].raise_head());
    fires(AT_ENTRY, || Pin::new(&mut [2, 1][..]).head());
}

#[test]
fn an_object_is_checked_whatever_its_result_type_is_called() {
    type Parsed<T> = Result<T, String>;
    type Rest<'a, T> = Result<(&'a str, T), ()>;
    type Made = Option<Box<Even>>;
    type Number = Parsed<u8>;
    #[derive(Debug)]
    struct Even(u8);
    #[invariant(self.0.is_multiple_of(2))]
    impl Even {
        fn parse(n: u8) -> Parsed<Self> {
            let mut even = Even(1);
            even.set(n);
            Ok(even)
        }
        fn prefix(n: u8) -> Rest<'static, Even> {
            Ok(("", Even(n)))
        }
        fn make(n: u8) -> Made {
            Some(Box::new(Even(n)))
        }
        fn several(&self, n: u8) -> Vec<[Self; 1]> {
            vec![[Even(0)], [Even(n)]]
        }
        fn refuse(n: u8) -> Result<u8, Self> {
            Err(Even(n))
        }
        fn number(n: u8) -> Number {
            Ok(Even(0).set(n))
        }
        fn set(&mut self, n: u8) -> u8 {
            std::mem::replace(&mut self.0, n)
        }
    }
    type Call = fn(u8);
    let calls: [(&str, Call); 6] = [
        ("parse", |n| _ = Even::parse(n)),
        ("prefix", |n| _ = Even::prefix(n)),
        ("make", |n| _ = Even::make(n)),
        ("several", |n| _ = Even(0).several(n)),
        ("refuse", |n| _ = Even::refuse(n)),
        ("set", |n| _ = Even::number(n)),
    ];
    for (name, call) in calls {
        call(2);
        fires(&format!("{AT_EXIT} {name} violated"), || call(1));
    }
}

#[test]
#[expect(deprecated, reason = "the warning that `new` is not checked")]
fn a_const_fn_leaves_an_invariant_that_is_not_const_to_the_next_call() {
    struct Sorted([u8; 2]);
    #[invariant(self.0.is_sorted())]
    #[invariant(self.0[0] > 0)]
    impl Sorted {
        const fn new(items: [u8; 2]) -> Self {
            Sorted(items)
        }
        fn least(&self) -> u8 {
            self.0[0]
        }
    }
    assert_eq!(const { Sorted::new([1, 2]) }.least(), 1);
    fires(AT_ENTRY, || Sorted::new([2, 1]).least());
    fires(AT_EXIT, || Sorted::new([0, 1]));
}
