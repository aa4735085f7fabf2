//! What a user of the first release may have written or stored. It must work for ever, so the
//! programs and formats in `tests/released` never change. `profiles.rs` opens the profile.

#[rustfmt::skip]
#[path = "../released/format-1-laws.rs"]
mod laws;
#[path = "../released/program.rs"]
mod program;
#[path = "../released/till.rs"]
pub(crate) mod till;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::ops::{Bound, Range};

use mantic::{drive, oracle};

thread_local! {
    static CALLS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[oracle(real = u8)]
impl Diary {
    pub fn new(real: u8) -> Self {
        Self { real }
    }
    pub fn next(&self) -> Self {
        Self::new(self.real + 1)
    }
    pub fn ticket(&mut self) -> u8 {
        self.real += 10;
        self.real
    }
    pub fn scalars(&self, number: i64, flag: bool, letter: char, real: f64, text: &str) {
        self.note(format!("{number} {flag} {letter} {real} {text}"));
    }
    pub fn variants(&self, option: Option<u8>, result: Result<u8, ()>, bound: Bound<u8>) {
        self.note(format!("{option:?} {result:?} {bound:?}"));
    }
    pub fn lists(&self, slice: &[u8], range: Range<u8>, map: BTreeMap<u8, (u8, u8)>) {
        self.note(format!("{slice:?} {range:?} {map:?}"));
    }
    pub fn drawn(
        &self,
        #[draw(["ann", "bob"])] choice: &str,
        #[draw(returned_by(ticket))] handle: u8,
        arbitrary: Ipv4Addr,
        other: &Self,
    ) {
        self.note(format!("{choice} {handle} {arbitrary} {other:?}"));
    }
    fn note(&self, arguments: String) {
        CALLS.with_borrow_mut(|calls| calls.push(format!("{}: {arguments}", self.real)));
    }
}

#[test]
fn a_replay_string_of_format_1_keeps_its_meaning() {
    drive::<Diary>().replay(include_str!("../released/format-1.replay"));
    let expected = [
        "1: -7 true a 0.5 a é",
        "2: Some(3) Err(()) Excluded(4)",
        "2: [1, 2] 3..5 {6: (7, 8)}",
        "22: bob 12 1.1.1.1 15",
    ];
    assert_eq!(CALLS.take(), expected);
}
