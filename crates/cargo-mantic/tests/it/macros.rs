//! Mutants in the arguments of macros, in their rules, and in procedural macros.

use expect_test::expect;

use crate::project::{Project, Run, text};

/// The mutants of operators, a line each.
fn verdicts(run: &Run) -> String {
    let line = |it: &serde_json::Value| format!("{} {}\n", text(it, "verdict"), text(it, "name"));
    run.mutants().iter().map(line).collect()
}

#[test]
fn arguments_that_are_run_have_mutants_and_those_that_are_read_as_text_have_none() {
    let source = r#"
macro_rules! twice { ($e:expr) => { [$e, $e] }; }
macro_rules! named { ($e:expr) => { (stringify!($e), $e) }; }
macro_rules! select { ($($p:pat = $e:expr => $body:block)*) => { $(if let $p = $e $body)* }; }
macro_rules! fixed { ($e:expr) => {{ const VALUE: bool = $e; VALUE }}; }
pub fn listed(a: bool) -> Vec<bool> { vec![!a] }
pub fn shown(a: bool) -> String { format!("{} {b}", !a, b = !a) }
pub fn matched(a: Option<bool>) -> bool { matches!(a, Some(b) if !b) }
pub fn own(a: bool) -> [bool; 2] { twice!(!a) }
pub fn selected(a: Option<bool>) -> bool { select! { Some(b) = a => { return !b; } } false }
pub fn asserted(a: bool) { assert!(!a); }
pub fn quoted(a: bool) -> (&'static str, bool) { named!(!a) }
pub fn foreign(a: bool) -> (&'static str, bool) { helper::spelled!(!a) }
pub fn constant() -> bool { fixed!(!true) }
macro_rules! inlined { ($($item:item)*) => { $(#[inline] $item)* }; }
macro_rules! on_haiku { ($($item:item)*) => { $(#[cfg(target_os = "haiku")] $item)* }; }
inlined! { pub fn wrapped(a: bool) -> bool { !a } }
on_haiku! { pub fn absent(a: bool) -> bool { !a } }
#[test]
fn all() {
    assert_eq!((listed(true), own(true), selected(Some(true))), (vec![false], [false; 2], false));
    assert!(shown(true).starts_with("false") && matched(Some(false)) && !constant());
    assert_eq!((quoted(true), foreign(true)), (("!a", false), ("!a", false)));
}
"#;
    let project = Project::package(2024, "[dependencies]\nhelper = { path = 'helper' }")
        .file("src/lib.rs", source)
        .file(
            "helper/Cargo.toml",
            "[package]\nname = 'helper'\nedition = '2024'",
        )
        .file(
            "helper/src/lib.rs",
            "#[macro_export] macro_rules! spelled { ($e:expr) => { (stringify!($e), $e) }; }",
        );
    let run = project.audit(&["--operators=unary"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    expect![[r#"
        caught src/lib.rs:6:44: delete ! in listed
        caught src/lib.rs:7:53: delete ! in shown
        unnoticed src/lib.rs:7:61: delete ! in shown
        caught src/lib.rs:8:66: delete ! in matched
        caught src/lib.rs:9:43: delete ! in own
        caught src/lib.rs:10:78: delete ! in selected
        unreached src/lib.rs:17:46: delete ! in wrapped
    "#]]
    .assert_eq(&verdicts(&run));
}

#[test]
fn a_rule_has_one_mutant_for_all_its_expansions() {
    let source = r#"
macro_rules! halves {
    ($($vis:vis $name:ident: $t:ty),*) => { $( $vis fn $name(n: $t) -> $t { n / 2 } )* };
}
halves!(pub half: u8, pub wide_half: u64);
macro_rules! join { ($a:expr, $b:expr) => { $a + $b }; }
pub fn sum(a: u8) -> u8 { join!(a, a) }
pub fn greet(a: String) -> String { join!(a, "!") }
macro_rules! small { () => { 0..=9 }; }
pub fn is_small(n: u8) -> bool { matches!(n, small!()) }
macro_rules! only_for_tests { ($a:expr) => { $a - 1 }; }
#[macro_export] macro_rules! area { ($a:expr) => { $a * $a }; }
#[macro_export] macro_rules! append { ($a:expr, $b:expr) => { $a + $b }; }
#[test] fn all() { assert_eq!(wide_half(9), only_for_tests!(5)); }
"#;
    let tests = r#"
const AREA: u8 = shop::area!(3);
#[test] fn area() { assert_eq!([shop::area!(3), AREA], [9; 2]); }
#[test] fn append() { assert_eq!(shop::append!(String::new(), "a"), "a"); }
"#;
    let project = Project::library(source).file("tests/all.rs", tests);
    let run = project.audit(&["--operators=arithmetic,literal,boundary"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    expect![[r#"
        caught src/lib.rs:3:79: replace / with % in halves!::$name
        caught src/lib.rs:3:79: replace / with * in halves!::$name
        caught src/lib.rs:3:81: replace 2 with 1 in halves!::$name
        unviable src/lib.rs:6:48: replace + with - in join!
        unviable src/lib.rs:6:48: replace + with * in join!
        caught src/lib.rs:12:55: replace * with + in area!
        caught src/lib.rs:12:55: replace * with / in area!
        skipped src/lib.rs:13:66: replace + with - in append!
        skipped src/lib.rs:13:66: replace + with * in append!
    "#]]
    .assert_eq(&verdicts(&run));
}

#[test]
fn a_procedural_macro_is_built_once_for_all_its_mutants() {
    let source = r#"
use proc_macro::TokenStream;
fn checked(n: i32) -> i32 { n % 4 }
fn unchecked(n: i32) -> i32 { -n }
fn code(is_valid: bool) -> &'static str { if !is_valid { "compile_error!(\"\")" } else { "" } }
fn turns(mut n: i32) -> i32 { while n > 0 { n -= 1 } n }
#[proc_macro]
pub fn numbers(_: TokenStream) -> TokenStream {
    format!("{{ {} {:?} }}", code(true), [checked(7), unchecked(7), turns(3)]).parse().unwrap()
}
"#;
    let project = Project::package(2024, "[lib]\nproc-macro = true")
        .file("src/lib.rs", source)
        .file(
            "tests/uses.rs",
            "#[test] fn first() { assert_eq!(shop::numbers!()[0], 3); }",
        )
        .file("tests/apart.rs", "#[test] fn other() { assert_eq!(1, 1); }");
    let run = project.audit(&["--operators=arithmetic,unary"]);
    expect![[r#"
        caught src/lib.rs:3:31: replace % with / in checked
        caught src/lib.rs:3:31: replace % with + in checked
        unnoticed src/lib.rs:4:31: delete - in unchecked
        caught src/lib.rs:5:46: delete ! in code
        caught src/lib.rs:6:47: replace -= with += in turns
        caught src/lib.rs:6:47: replace -= with /= in turns
    "#]]
    .assert_eq(&verdicts(&run));
    assert_eq!(run.catcher("-= with /= in turns").1, "hang");
    let log = std::fs::read_to_string(project.outside("report/debug.log")).unwrap();
    let compilations = |name: &str| {
        let is_it =
            |line: &&str| line.contains(&format!("--crate-name={name}'")) && line.contains(",link");
        log.lines().filter(is_it).count()
    };
    // The macro and its own tests are compiled twice each, and only their user once for each mutant.
    assert_eq!(
        ["shop", "apart", "uses"].map(compilations),
        [4, 2, 9],
        "{log}"
    );
}
