//! Code that a careless probe would break, or would silently change.

use expect_test::expect;

use crate::project::{Project, text};

/// Every function here is checked by its test, so the audit's unmutated run checks the probes.
const TRICKY: &str = r#"
#![allow(static_mut_refs)]
use std::cell::RefCell;
use std::ops::{AddAssign, Index, IndexMut};

static mut LEVEL: i32 = 1;
fn raise() -> i32 { unsafe { LEVEL = 9; } 5 }
pub fn static_read_first() -> bool { unsafe { LEVEL < raise() } }

pub struct Counter(i32);
impl Counter {
    fn next(&mut self) -> i32 { self.0 = 7; 3 }
    pub fn field_read_first(&mut self) -> bool { self.0 < self.next() }
}

pub struct Sum(pub i32);
impl AddAssign<i32> for Sum { fn add_assign(&mut self, more: i32) { self.0 += more } }
pub struct Sums(pub Sum);
impl Index<i32> for Sums { type Output = Sum; fn index(&self, _: i32) -> &Sum { &self.0 } }
impl IndexMut<i32> for Sums { fn index_mut(&mut self, _: i32) -> &mut Sum { &mut self.0 } }
pub fn overloaded_order(log: &RefCell<Vec<i32>>) {
    let see = |id: i32| { log.borrow_mut().push(id); id };
    let mut sums = Sums(Sum(0));
    sums[see(1)] += see(2);
}

pub fn cast_literal() -> u64 { !0x8000_0000 as u64 }
pub fn smallest() -> i8 { -128 }
pub fn promoted() -> &'static [i32] { &[1 + 1, -2] }

#[repr(C, packed)]
pub struct Packed { pub a: u8, pub b: u32 }
pub fn packed_is_small(p: &Packed) -> bool { p.b < 10 }

pub fn late(flag: bool) -> i32 { let x; if flag { x = 1; } else { x = 2; } x }
pub fn reassigned(mut text: String) -> String { let old = text; text = old.to_uppercase(); text }
pub fn leaves(code: Option<i32>) -> i32 { let Some(code) = code else { std::process::exit(1); }; code }
pub fn evens(limit: u32) -> impl Iterator<Item = u32> + Clone { (0..limit).filter(|n| n % 2 == 0) }
pub fn line_of_this() -> u32 { let mut text = String::new(); text += "two
lines"; line!() }
pub fn chained(a: Option<i32>) -> bool { if let Some(x) = a && x > 0 && x < 9 { true } else { false } }
pub const fn mask(bits: u32) -> u32 { if bits > 0 && bits < 32 { (1 << bits) - 1 + 0 * bits } else { 0 } }
pub const MASK: u32 = mask(3);
pub async fn later(a: i32) -> i32 { a + std::future::ready(2).await }

#[test]
fn all_is_as_written() {
    assert!(static_read_first());
    assert!(Counter(1).field_read_first());
    let log = RefCell::default();
    overloaded_order(&log);
    assert_eq!(log.take(), [1, 2]);
    assert_eq!(cast_literal(), 0xffff_ffff_7fff_ffff);
    assert_eq!((smallest(), promoted()), (-128, &[2, -2][..]));
    assert!(packed_is_small(&Packed { a: 0, b: 9 }));
    assert_eq!((late(true), late(false), leaves(Some(4))), (1, 2, 4));
    assert_eq!(reassigned("a".into()), "A");
    assert_eq!(evens(5).clone().collect::<Vec<u32>>(), [0, 2, 4]);
    assert_eq!(line_of_this(), 40);
    assert!(chained(Some(1)));
    assert_eq!((MASK, mask(std::hint::black_box(4))), (7, 15));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert_eq!(std::pin::pin!(later(5)).poll(&mut context), 7.into());
}
"#;

#[test]
fn tricky_code_keeps_its_meaning_and_nearly_all_its_mutants() {
    let run = Project::library(TRICKY).audit(&[]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    let untested = run
        .mutants()
        .iter()
        .filter(|m| matches!(text(m, "verdict"), "skipped" | "unviable"));
    let untested: String = untested
        .map(|m| format!("{} {}\n", text(m, "verdict"), text(m, "name")))
        .collect();
    expect![[r#"
        unviable src/lib.rs:19:81: replace <impl Index<i32> for Sums>::index -> &Sum with Box::leak(Box::new(Default::default()))
        unviable src/lib.rs:20:77: replace <impl IndexMut<i32> for Sums>::index_mut -> &mut Sum with Box::leak(Box::new(Default::default()))
        unviable src/lib.rs:24:18: replace += with -= in overloaded_order
        unviable src/lib.rs:24:18: replace += with *= in overloaded_order
        unviable src/lib.rs:35:51: delete statement x = 1 in late
        unviable src/lib.rs:35:67: delete statement x = 2 in late
        unviable src/lib.rs:36:65: delete statement text = old.to_uppercase() in reassigned
        skipped src/lib.rs:37:72: delete statement std::process::exit(1) in leaves
        unviable src/lib.rs:39:67: replace += with -= in line_of_this
        unviable src/lib.rs:39:67: replace += with *= in line_of_this
        unviable src/lib.rs:41:61: replace && with || in chained
        unviable src/lib.rs:41:70: replace && with || in chained
        unviable src/lib.rs:42:69: replace << with >> in mask
        skipped src/lib.rs:42:102: replace 0 with 1 in mask
    "#]].assert_eq(&untested);
    for name in [
        "< with > in static_read_first",
        "< with > in packed_is_small",
        "delete ! in cast_literal",
        "+ with - in promoted",
        "with ::std::iter::empty()",
        "- with + in mask",
        "+ with - in later",
    ] {
        assert_eq!(run.verdict(name), "caught", "{name}");
    }
}

#[test]
fn a_mutant_groups_as_its_text_would() {
    let source = "
pub fn mix(a: f64, b: f64, c: f64) -> f64 { a - b * c }
pub fn all(a: bool, b: bool, c: bool) -> bool { a && b && c }
#[test]
fn mixes() { assert_eq!(mix(10.0, 0.5, 1.0 / 3.0).round(), 10.0); }
#[test]
fn joins() { assert!(!all(true, true, false)); }
";
    let run = Project::library(source).audit(&["--operators=arithmetic,logic"]);
    // `a - b + c` rounds to 10 here, and `a - (b + c)` would not.
    assert_eq!(run.verdict("replace * with + in mix"), "unnoticed");
    // `a || b && c` is true here, and `(a || b) && c` would not be.
    assert_eq!(run.verdict("3:51: replace && with || in all"), "caught");
}

#[test]
fn a_mutant_that_would_compile_is_never_called_unviable() {
    // In 2021, a type that nothing has settled falls back to `()` beside an arm that diverges.
    let project = Project::package(2021, "").file(
        "src/lib.rs",
        r#"
use std::ops::{Add, Div, Shl, Shr, Sub};
pub struct Big;
macro_rules! operators { ($($name:ident $method:ident $right:ty => $output:ident),*) => { $(
    impl $name<$right> for Big { type Output = $output; fn $method(self, _: $right) -> $output { $output } }
)* } }
pub struct Small;
operators!(Shl shl i32 => Big, Shl shl u8 => Big, Shr shr i32 => Big, Shr shr u8 => Big);
operators!(Sub sub Big => Big, Add add Big => Small, Div div Big => Big);
pub fn late_type() { let _shifted = Big << 1; }
pub fn other_type() { let _difference = Big - Big; }
#[test] fn calls() { late_type(); other_type(); }
"#,
    );
    let run = project.audit(&["--operators=arithmetic,bitwise"]);
    assert_eq!(run.verdict("<< with >> in late_type"), "unnoticed");
    assert_eq!(run.verdict("- with / in other_type"), "unnoticed");
    assert_eq!(run.verdict("- with + in other_type"), "skipped");
}

#[test]
fn the_probes_of_an_optimised_build_give_the_same_verdicts() {
    let audit = |turns: u32, manifest: &str| {
        let more = format!(
            "pub fn spin() {{}}
            pub fn pick(a: i32, b: i32, on: bool) -> i32 {{
                let mut sum = -a + b * 2 - 1;
                match a {{ 0 => sum <<= 1, 1 if on => sum ^= 6, _ => sum += 1 }}
                if a == b || !on && a < 3 || b >= 9 {{ sum = sum | 8; }}
                sum
            }}
            #[cfg(test)] fn check() {{
                assert_eq!([pick(0, 2, true), pick(1, 4, true), pick(2, 5, false)], [6, 0, 8]);
                pick(7, 7, true);
            }}
            #[test] fn all() {{ all_is_as_written(); check(); (0..{turns}).for_each(|_| spin()); }}"
        );
        let source = TRICKY.replace("#[test]", "#[cfg(test)]") + &more;
        Project::package(2024, manifest)
            .file("src/lib.rs", source)
            .audit(&[])
    };
    let (plain, second_build) = (audit(1, ""), audit(10_000_000, ""));
    assert!(!plain.stderr.contains("slow tests"), "{}", plain.stderr);
    second_build.assert_says("mutants with the slow tests");
    let by_profile = audit(1, "[profile.dev]\nopt-level = 1");
    let plain = plain.table();
    for optimised in [second_build.table(), by_profile.table()] {
        assert_eq!(plain.lines().count(), optimised.lines().count());
        for (plain, optimised) in plain.lines().zip(optimised.lines()) {
            assert_eq!(plain, optimised);
        }
    }
}
