//! Failures that no deletion of a single call can make shorter.

use mantic::{Driven, drive, oracle};

/// Asserts that each of some seeds ends in these calls, after the constructor.
#[track_caller]
fn assert_shrinks_to<W: Driven>(calls: &[&str]) {
    for seed in 0..10 {
        let failure = drive::<W>().seed(seed).try_run().expect_err("a failure");
        let report = failure.to_string();
        let (_, test) = report.split_once("#[test]").expect("a test");
        let lines = test.lines().filter_map(|line| line.split_once("subject."));
        let found = Vec::from_iter(lines.map(|(_, call)| call.trim_end_matches(';')));
        assert_eq!(found, calls, "{report}");
    }
}

#[oracle(real = (bool, bool))]
impl Toggled {
    pub fn default() -> Self;
    #[weight(30)]
    pub fn toggle(&mut self) {
        self.real.0 ^= true;
    }
    #[weight(30)]
    pub fn twist(&mut self) {
        self.real = (!self.real.0, true);
    }
    pub fn end(&self) {
        assert!(self.real != (false, true));
    }
}

#[test]
fn calls_that_undo_each_other_go_together() {
    for seed in 0..30 {
        let failure = drive::<Toggled>()
            .seed(seed)
            .try_run()
            .expect_err("a failure");
        assert!(failure.to_string().contains("after 4 calls"), "{failure}");
    }
}

#[oracle(real = u8)]
impl Filled {
    pub fn new(#[draw(1..40)] real: u8) -> Self {
        Self { real }
    }
    pub fn fill(&mut self) {
        self.real = self.real.saturating_sub(1);
    }
    #[requires(self.real == 0)]
    pub fn end(&self) {
        panic!("it is full");
    }
}

#[test]
fn a_container_gets_smaller_with_the_calls_that_fill_it() {
    assert_shrinks_to::<Filled>(&["fill()", "end()"]);
}

#[oracle(real = Vec<bool>)]
impl Indexed {
    pub fn new() -> Self;
    #[weight(20)]
    pub fn push_plain(&mut self) {
        self.real.push(false);
    }
    pub fn push_bad(&mut self) {
        self.real.push(true);
    }
    pub fn read(&self, #[draw(0..self.real.len())] index: usize) {
        assert!(!self.real[index]);
    }
}

#[test]
fn an_index_moves_down_with_its_item() {
    assert_shrinks_to::<Indexed>(&["push_bad()", "read(0)"]);
}

#[oracle(real = Vec<u32>)]
impl Keyed {
    pub fn new() -> Self;
    pub fn put(&mut self, keys: Vec<Option<u32>>) {
        self.real.extend(keys.into_iter().flatten());
    }
    pub fn get(&self, key: u32) {
        assert!(key < 1000 || !self.real.contains(&key));
    }
}

#[test]
fn a_key_is_lowered_wherever_it_stands() {
    assert_shrinks_to::<Keyed>(&["put(vec![Some(1000)])", "get(1000)"]);
}

#[oracle(real = ())]
impl Valued {
    pub fn default() -> Self;
    pub fn take(&self, number: i64, float: f64, text: &str) {
        assert!(number > -500 || !(1.0..1e9).contains(&float) || text.chars().count() < 2);
    }
}

#[test]
fn numbers_and_texts_are_made_plain() {
    assert_shrinks_to::<Valued>(&[r#"take(-500, 1.0, "aa")"#]);
}

#[oracle(real = u8)]
impl Late {
    pub fn default() -> Self;
    #[weight(100)]
    pub fn spoil(&mut self) {
        self.real = self.real.saturating_add(1);
    }
    #[weight(100)]
    pub fn glance(&self) {
        assert!(self.real < 3);
    }
    pub fn inspect(&self) {
        assert!(self.real < 1);
    }
}

#[test]
fn another_last_call_may_show_the_fault_sooner() {
    assert_shrinks_to::<Late>(&["spoil()", "inspect()"]);
}
