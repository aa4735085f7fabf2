use mantic::{Driven, FailureKind, drive, oracle};
use races::{Counter, Map, Queue};

#[oracle(real = Counter<RACY>, drive(RACY = false), drive(RACY = true))]
impl<const RACY: bool> SharedCounter<RACY> {
    pub fn default() -> Self;
    pub fn add(&self, amount: u8);
    pub fn get(&self) -> u64;
}

#[oracle(real = Queue<RACY>, drive(RACY = false), drive(RACY = true))]
impl<const RACY: bool> SharedQueue<RACY> {
    pub fn new(capacity: usize) -> Self;
    pub fn push(&self, item: u8) -> bool;
    pub fn pop(&self) -> Option<u8>;
}

#[oracle(real = Map<RACY>, drive(RACY = false), drive(RACY = true))]
impl<const RACY: bool> SharedMap<RACY> {
    pub fn default() -> Self;
    pub fn get(&self, key: u8) -> Option<u8>;
    pub fn get_or_insert(&self, key: u8, value: u8) -> u8;
    pub fn remove(&self, key: u8) -> Option<u8>;
}

fn check<Racy: Driven, Correct: Driven>() {
    // The run ends at the first failure, so the budget only matters on a busy machine.
    let failure = drive::<Racy>()
        .threads(2)
        .calls(1_000_000)
        .try_run()
        .unwrap_err();
    println!("{failure}");
    assert_eq!(failure.kind(), FailureKind::Linearizability);
    println!("{}", drive::<Correct>().threads(2).calls(2_000).run());
}

/// One test, so that the types do not compete for cores.
#[test]
fn each_race_is_found_and_each_correct_form_passes() {
    check::<SharedCounter<true>, SharedCounter<false>>();
    check::<SharedQueue<true>, SharedQueue<false>>();
    check::<SharedMap<true>, SharedMap<false>>();
}

fn failing_seeds<T: Driven>() -> usize {
    let fails = |seed: &u64| drive::<T>().threads(2).seed(*seed).try_run().is_err();
    let count = (0..20).filter(fails).count();
    println!("{}: {count} of 20 seeds fail", std::any::type_name::<T>());
    count
}

#[test]
#[ignore = "it takes minutes, and two free cores"]
fn the_defaults_find_each_race_in_19_of_20_seeds() {
    assert!(failing_seeds::<SharedCounter<true>>() >= 19);
    assert!(failing_seeds::<SharedQueue<true>>() >= 19);
    assert!(failing_seeds::<SharedMap<true>>() >= 19);
    assert_eq!(failing_seeds::<SharedCounter<false>>(), 0);
    assert_eq!(failing_seeds::<SharedQueue<false>>(), 0);
    assert_eq!(failing_seeds::<SharedMap<false>>(), 0);
}
