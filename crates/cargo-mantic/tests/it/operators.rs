//! The operators for the faults that people make in idiomatic code.

use expect_test::expect;

use crate::project::{Project, Run, text};

const IDIOMS: &str = r#"
static LIMIT: u32 = 100;
const SIZE: usize = 2;
pub fn adult(age: u8) -> bool { age >= 18 }
pub fn digit(n: i32) -> bool { (0..=9).contains(&n) }
pub fn total(n: u32) -> u32 { (0..=n).sum() }
pub fn head(s: &str, n: usize) -> &str { &s[..=n] }
pub fn capped(n: u32) -> u32 { n.min(LIMIT) }
pub fn any_odd(v: &[u8]) -> bool { v.iter().any(|n| n & 1 != 0) }
pub fn oldest(v: &[u8]) -> Option<&u8> { v.first() }
pub fn flag(s: &str) -> bool { s.trim().starts_with("--") }
pub fn whole(x: f64) -> f64 { x.abs().floor() }
pub fn less(a: u8, b: u8) -> u8 { a.saturating_sub(b) }
pub fn more(a: u8, b: u8) -> Option<u8> { a.checked_add(b) }
pub fn last_two(v: &[u8]) -> Vec<u8> { v.iter().copied().rev().take(SIZE).collect() }
pub fn rest(v: &[u8]) -> usize { v.iter().skip(1).filter(|n| is_even(n)).count() }
fn is_even(n: &u8) -> bool { n.is_multiple_of(2) }
pub fn kind(c: char) -> Option<bool> { match c { 'a'..='z' | '_' => Some(true), other => other.is_numeric().then_some(false) } }
pub fn until_zero(v: &[u8]) -> Vec<u8> { let mut out = vec![]; for &n in v { if n == 0 { break; } out.push(n); } out }
pub fn or_default(n: Option<u8>) -> u8 { if let Some(n) = n { n } else { u8::MAX } }
pub fn checked(s: &str) -> Option<usize> { s.chars().next()?; Some(s.len()) }
pub fn note(n: u8, log: &mut Vec<u8>) { if is_even(&n) { log.push(n); return; } log.clear(); }
pub struct Retry(pub u8);
impl Default for Retry { fn default() -> Retry { Retry(3) } }
pub unsafe fn second(p: *const u8) -> u8 { unsafe { *p.add(1) } }
pub fn pair() -> [u8; SIZE] { Default::default() }

#[test]
fn weak() {
    assert!(adult(30) && !adult(5) && digit(5) && !digit(20));
    assert_eq!((total(0), head("ab", 1), capped(LIMIT - 9)), (0, "ab", LIMIT - 9));
    assert!(any_odd(&[1]) && flag("--a") && oldest(&[1]).is_some());
    assert_eq!((whole(2.0), less(5, 3), more(1, 2)), (2.0, 2, Some(3)));
    assert_eq!((last_two(&[1]), rest(&[1, 2])), (vec![1], 1));
    assert_eq!((kind('a'), until_zero(&[1, 0]), or_default(Some(1))), (Some(true), vec![1], 1));
    assert_eq!(checked("a"), Some(1));
    note(2, &mut vec![]);
    assert!(Retry::default().0 > 0);
    assert_eq!(unsafe { second([1, 2, 2].as_ptr()) }, 2);
}
"#;

const NEW_OPERATORS: &str = "--operators=boundary,method,chain,literal,flow";

/// A line for each mutant, with any input that it needs.
fn findings(run: &Run) -> String {
    let line = |mutant: &serde_json::Value| {
        let name = text(mutant, "name").split_once(' ').unwrap().1;
        let needs = mutant["needs"].as_str().map(|it| format!(": {it}"));
        format!(
            "{} {name}{}\n",
            text(mutant, "verdict"),
            needs.unwrap_or_default()
        )
    };
    run.mutants().iter().map(line).collect()
}

#[test]
fn idiomatic_code_has_mutants_and_each_survivor_says_what_it_needs() {
    let run = Project::library(IDIOMS).audit(&[NEW_OPERATORS]);
    expect![[r#"
        unnoticed replace LIMIT = 100 with 99
        skipped replace SIZE = 2 with 1
        uninfected replace >= with > in adult: an input where `age` equals `18`
        uninfected replace 18 with 17 in adult: an input where `age` is `17`
        unnoticed replace 0 with 1 in digit
        uninfected replace ..= with .. in digit: an input where `n` equals `9`
        unnoticed replace 9 with 8 in digit
        unnoticed replace 0 with 1 in total
        unnoticed replace ..= with .. in total
        unnoticed replace sum with product in total
        caught replace ..= with .. in head
        uninfected drop .min(LIMIT) in capped: an input where `.min(LIMIT)` changes `n`
        caught replace min with max in capped
        unnoticed replace any with all in any_odd
        caught replace 1 with 2 in any_odd
        caught replace 0 with 1 in any_odd
        uninfected replace first with last in oldest: an input where `v` has several elements
        uninfected drop .trim() in flag: an input where `.trim()` changes `s`
        caught replace starts_with with ends_with in flag
        caught replace "--" with "xyzzy" in flag
        uninfected drop .abs() in whole: an input where `.abs()` changes `x`
        uninfected replace floor with ceil in whole: an input where `floor` and `ceil` give different results
        uninfected replace saturating_sub with wrapping_sub in less: an input where `a.saturating_sub(b)` overflows
        uninfected replace checked_add with wrapping_add in more: an input where `a.checked_add(b)` overflows
        caught replace checked_add with checked_sub in more
        unnoticed drop .rev() in last_two
        unnoticed drop .take(SIZE) in last_two
        unnoticed drop .skip(1) in rest
        caught replace 1 with 2 in rest
        uninfected drop .filter(|n| is_even(n)) in rest: an input where `is_even(n)` is false
        unnoticed replace 2 with 1 in is_even
        caught replace pattern 'a' with 'b' in kind
        uninfected replace ..= with .. in kind: an input where the value is `'z'`
        uninfected replace pattern '_' with '`' in kind: an input where the value is `'_'`
        caught replace true with false in kind
        unreached replace false with true in kind
        unnoticed replace break with continue in until_zero
        caught skip the branch of if let Some(n) = n in or_default
        uninfected ignore the error of s.chars().next() in checked: an input where `s.chars().next()` fails
        unnoticed delete return in note
        unnoticed replace 3 with 2 in <impl Default for Retry>::default
        unnoticed replace 1 with 2 in second
    "#]].assert_eq(&findings(&run));
}

#[test]
fn a_constant_that_another_file_uses_is_left_to_a_build_of_its_own() {
    let project = Project::library("pub const STEP: u8 = 4;\npub fn step() -> u8 { STEP }").file(
        "tests/all.rs",
        "#[test] fn same() { assert_eq!(shop::step(), shop::STEP); }",
    );
    let run = project.audit(&[NEW_OPERATORS]);
    assert_eq!(run.verdict("replace STEP = 4 with 3"), "skipped");
}

#[test]
fn a_statement_that_borrowing_needs_costs_no_other_mutant() {
    let source = r#"
pub fn wrap(loud: bool, twice: bool, out: &mut String) {
    out.push('[');
    let (mut text, mut held): (&str, String);
    text = "a";
    if loud { held = text.to_uppercase(); text = &held; }
    if twice { held = String::from("b"); text = &held; }
    out.push_str(text);
}
pub fn once(names: Vec<String>, found: &mut Vec<String>, mark: String) {
    found.clear();
    for name in names { if name.is_empty() { found.push(mark); break; } }
}
#[test] fn wraps() { wrap(true, true, &mut String::new()); once(vec![], &mut vec![], "".into()); }
"#;
    let run = Project::library(source).audit(&[]);
    for name in [
        "out.push('[') in wrap",
        "out.push_str(text) in wrap",
        "found.clear() in once",
    ] {
        assert_eq!(run.verdict(name), "unnoticed", "{name}");
    }
    assert_eq!(run.verdict("break with continue in once"), "unviable");
}

#[test]
fn a_method_of_the_projects_own_is_never_called_twice_and_may_lack_its_counterpart() {
    let source = "
use std::cell::Cell;
pub struct Meter(pub Cell<u8>);
// mantic: skip only its callers are of interest
impl Meter {
    fn floor(&self) -> u8 { self.0.replace(self.0.get() + 1) }
    fn ceil(&self) -> u8 { 9 }
    fn is_ok(&self) -> bool { true }
}
pub fn low(meter: &Meter) -> u8 { meter.floor() }
pub fn fine(meter: &Meter) -> bool { meter.is_ok() }
#[test] fn once() { let meter = Meter(Cell::new(0)); assert!(low(&meter) == 0 && fine(&meter)); }
";
    let run = Project::library(source).audit(&["--operators=method"]);
    assert_eq!(run.verdict("floor with ceil in low"), "caught");
    assert_eq!(run.mutant("floor with ceil in low")["infection"], "assumed");
    assert_eq!(run.verdict("is_ok with is_err in fine"), "unviable");
}

#[test]
fn a_survivor_that_cannot_matter_is_skipped_with_the_reason() {
    let source = r#"
macro_rules! debug { ($($words:tt)*) => { let _ = format!($($words)*); }; }
pub fn newer(a: u8, b: u8) -> bool { if a != b { return a > b; } false }
pub fn changed(mut a: u8, b: u8) -> bool { if a == b { return false; } a /= 2; a > b }
pub fn larger(a: u8, b: u8) -> u8 { if a > b { a } else { b } }
pub fn exotic(wide: bool) -> bool { if wide && cfg!(target_os = "haiku") { return !wide; } true }
pub fn doubled(v: &[u8]) -> Vec<u8> {
    let room = v.len() * 2;
    let mut out = Vec::new();
    out.reserve(room);
    let shown = v.len() + 5;
    if shown > 9 { debug!("{shown}"); }
    out.extend(v.repeat(2));
    out
}
#[test]
fn works() {
    assert!(newer(2, 1) && !newer(1, 1) && changed(8, 1) && exotic(true));
    assert_eq!((larger(1, 2), larger(2, 1), larger(3, 3), doubled(&[1])), (2, 2, 3, vec![1, 1]));
}
"#;
    let run = Project::library(source).audit(&[]);
    let equivalent = run
        .mutants()
        .iter()
        .filter(|it| it["cause"] == "equivalent");
    let line = |it: &serde_json::Value| format!("{} ({})\n", text(it, "name"), text(it, "reason"));
    expect![[r#"
        src/lib.rs:3:59: replace > with >= in newer (equivalent: the conditions before it rule out any difference)
        src/lib.rs:5:42: replace > with >= in larger (equivalent: where the two are equal, either one will do)
        src/lib.rs:6:40: replace condition wide && cfg!(target_os = "haiku") with false in exotic (equivalent: a `cfg!` settles it in this build)
        src/lib.rs:6:83: delete ! in exotic (equivalent: a `cfg!` settles it in this build)
        src/lib.rs:8:24: replace * with + in doubled (it changes only a capacity)
        src/lib.rs:8:24: replace * with / in doubled (it changes only a capacity)
        src/lib.rs:8:26: replace 2 with 1 in doubled (it changes only a capacity)
        src/lib.rs:10:5: delete statement out.reserve(room) in doubled (it changes only a capacity)
        src/lib.rs:11:25: replace + with * in doubled (it changes only what is logged)
        src/lib.rs:11:27: replace 5 with 4 in doubled (it changes only what is logged)
        src/lib.rs:12:8: replace condition shown > 9 with false in doubled (it changes only what is logged)
        src/lib.rs:12:8: replace condition shown > 9 with true in doubled (it changes only what is logged)
        src/lib.rs:12:14: replace > with == in doubled (it changes only what is logged)
        src/lib.rs:12:14: replace > with < in doubled (it changes only what is logged)
        src/lib.rs:12:14: replace > with >= in doubled (it changes only what is logged)
        src/lib.rs:12:16: replace 9 with 10 in doubled (it changes only what is logged)
    "#]].assert_eq(&equivalent.map(line).collect::<String>());
    assert_eq!(run.verdict("> with >= in changed"), "uninfected");
    assert_eq!(run.verdict("> with < in newer"), "caught");
}

#[test]
fn changed_logic_without_a_mutant_is_named() {
    let project = Project::library("pub fn loud(s: &str) -> String {\n    String::new()\n}\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.git(&["init"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "Begin"]);
    project.write(
        "src/lib.rs",
        "pub fn loud(s: &str) -> String {\n    s.escape_debug().collect()\n}\n",
    );
    let run = project.audit(&["--since", "HEAD"]);
    assert!(
        run.stdout.contains("no mutant  src/lib.rs:2\n"),
        "{}",
        run.stdout
    );
    let run = project.audit(&[]);
    let share = "no mutant  src/lib.rs: 100% (1 of 1 line of logic)";
    assert!(run.stdout.contains(share), "{}", run.stdout);
}

#[test]
fn a_test_that_compares_a_call_with_a_constant_of_the_same_code_catches_nothing() {
    let source = "
pub const fn twice(n: u8) -> u8 { n * 2 }
pub const fn next(n: u8) -> u8 { n + 3 }
macro_rules! less { ($n:expr) => { $n - 2 }; }
pub fn lessened(n: u8) -> u8 { less!(n) }
pub const SIX: u8 = twice(3);
pub const FOUR: u8 = next(1);
fn six() -> u8 { SIX }
#[test] fn same() { assert_eq!(twice(3), six()); }
#[test] fn local() { assert_eq!(lessened(9), const { less!(9) }); }
#[test] fn exact() { assert_eq!(next(2), 5); }
";
    let run = Project::library(source).audit(&["-F", r"\* with \+|\+ with \*|- with \+", "--lib"]);
    assert_eq!(run.verdict("* with + in twice"), "unnoticed");
    assert_eq!(run.verdict("- with + in less!"), "unnoticed");
    assert_eq!(run.verdict("+ with * in next"), "caught");
    run.assert_says("Rebuilding for 2 mutants");
}
