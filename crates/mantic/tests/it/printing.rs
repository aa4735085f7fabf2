//! The calls of a failure, as Rust and as a replay string.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::net::Ipv4Addr;
use std::num::NonZero;
use std::ops::{Bound, Range, RangeInclusive};

use mantic::{Driven, FailureKind, drive, oracle};

use crate::outcome::panic_message;
use crate::wrappers::finds;

/// Asserts that the failing `replay` is printed as `code`. That is compiled here, and must fail too.
macro_rules! assert_printed {
    ($wrapper:ty, $replay:literal, { $($code:tt)* }) => {
        assert_eq!(printed::<$wrapper>($replay), without_spaces(stringify!($($code)*)));
        assert!(panic_message(|| { $($code)* }).contains("the end"));
    };
}

fn printed<W: Driven>(replay: &str) -> String {
    let report = panic_message(|| drive::<W>().replay(replay));
    let (_, calls) = report.split_once("):\n\n").expect("a list of calls");
    without_spaces(calls)
}

fn without_spaces(code: &str) -> String {
    code.split_whitespace().collect()
}

#[oracle(real = ())]
impl Typed {
    pub fn default() -> Self;
    pub fn scalars(&self, _a: bool, _b: char, _c: f32, _d: f64, _e: NonZero<u8>, _f: (i8,)) {}
    pub fn variants(&self, _a: Option<Box<u8>>, _b: Result<u8, ()>, _c: Bound<u8>) {}
    pub fn ranges(&self, _a: Range<i8>, _b: &RangeInclusive<u8>) {}
    pub fn lists(&self, _a: [u8; 2], _b: VecDeque<u8>, _c: HashSet<u8>, _d: BTreeMap<u8, String>) {}
    pub fn lent(&self, _a: &str, _b: &[u8], _c: &mut u8) {}
    pub fn end(&self) {
        panic!("the end");
    }
}

#[test]
#[rustfmt::skip]
#[expect(clippy::explicit_auto_deref, reason = "a generic parameter would need it")]
fn each_kind_of_argument_is_printed_as_code() {
    assert_printed!(Typed, "v1 default() scalars(0,10,~-inf,~0.5,3,[-1]) end()", {
        let subject = Typed::default();
        subject.scalars(false, '\n', f32::NEG_INFINITY, 0.5, std::num::NonZero::new(3).unwrap(), (-1,));
        subject.end();
    });
    assert_printed!(Typed, "v1 default() variants(1:4,0:5,1:6) variants(0:[],1:[],2:7) end()", {
        let subject = Typed::default();
        subject.variants(Some(Box::new(4)), Ok(5), std::ops::Bound::Included(6));
        subject.variants(None, Err(()), std::ops::Bound::Excluded(7));
        subject.end();
    });
    assert_printed!(Typed, "v1 default() ranges([-1,2],[3,4]) lent('%22a',[1,2],3) end()", {
        let subject = Typed::default();
        subject.ranges(-1..2, &(3..=4));
        subject.lent("\"a", &*vec![1, 2], &mut 3);
        subject.end();
    });
    assert_printed!(Typed, "v1 default() lists([1,2],[3],[4],[[5,'b']]) end()", {
        let subject = Typed::default();
        subject.lists(
            [1, 2],
            std::collections::VecDeque::from([3]),
            std::collections::HashSet::from([4]),
            std::collections::BTreeMap::from([(5, String::from("b"))])
        );
        subject.end();
    });
}

#[oracle(real = Vec<u8>)]
impl Shaped {
    pub fn new() -> Self;
    pub fn push(&mut self, value: u8);
    pub fn append(&mut self, other: &mut Self);
    #[panics_if(index >= self.real.len())]
    pub fn remove(&mut self, index: usize) -> u8;
    pub fn iter(&self) -> std::slice::Iter<'_, u8>;
    #[must_use]
    pub fn len(&self) -> usize;
    pub fn copy(&self) -> Self {
        let real = self.real.clone();
        Self { real }
    }
    pub fn meet(&self, _a: &Self) {}
    pub fn ticket(&self) -> Result<u8, ()> {
        Ok(7)
    }
    pub fn end(&self, #[draw(returned_by(ticket))] _a: u8) {
        panic!("the end");
    }
}

#[test]
#[rustfmt::skip]
fn each_kind_of_call_is_printed_as_code() {
    assert_printed!(Shaped, "v1 new() append({new()}) meet({new() push(1)}) ticket() end(0)", {
        let mut subject = Shaped::new();
        let mut other1 = Shaped::new();
        subject.append(&mut other1);
        let mut other2 = Shaped::new();
        other2.push(1);
        subject.meet(&other2);
        let subject_3 = subject.ticket();
        subject.end(subject_3.as_ref().ok().unwrap().to_owned());
    });
    assert_printed!(Shaped, "v1 new() copy!() copy() iter() len() ticket() end(0)", {
        let mut subject = Shaped::new();
        subject = subject.copy();
        let _ = subject.copy();
        subject.iter().take(1000).for_each(drop);
        let _ = subject.len();
        let subject_5 = subject.ticket();
        subject.end(subject_5.as_ref().ok().unwrap().to_owned());
    });
    assert_printed!(Shaped, "v1 new() remove(0) ticket() end(0)", {
        let mut subject = Shaped::new();
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| { let _ = subject.remove(0); }));
        let subject_2 = subject.ticket();
        subject.end(subject_2.as_ref().ok().unwrap().to_owned());
    });
}

#[oracle(real = u8)]
impl Spelt {
    pub fn default() -> Self;
    pub fn next(&self) -> Self {
        let real = self.real.saturating_add(1);
        Self { real }
    }
    #[action]
    fn take(&self, text: &str, address: Ipv4Addr) {
        let is_odd = |letter: char| "'\"\\%é".contains(letter);
        assert!(self.real == 0 || !text.contains(is_odd) || address.is_unspecified());
    }
}

#[test]
fn a_printed_replay_string_makes_the_same_calls() {
    for seed in 0..10 {
        let report = finds(drive::<Spelt>().seed(seed), FailureKind::Panic, "next!()");
        assert!(report.contains(&format!(", seed {seed})")), "{report}");
        let (_, rest) = report.split_once(".replay(\"").expect("a replay string");
        let (replay, _) = rest.split_once('"').expect("its end");
        assert!(without_spaces(&report).contains(&printed::<Spelt>(replay)));
    }
}

#[test]
fn a_replay_string_may_be_spaced_out_by_hand() {
    assert_eq!(
        printed::<Typed>("v1 default ( )\n lent ( 'a%20b' , [ 1 , 2 ] , 3 ) end ( ) "),
        r#"letsubject=Typed::default();subject.lent("ab",&*vec![1,2],&mut3);subject.end();"#
    );
}
