//! `cargo mantic locate`.

use std::fs;

use serde_json::Value;

use crate::manual::block;
use crate::project::{Project, Run, text};

const TOKEN: &str = "made-up-5c1e77a09b3d42f8";

/// Each function with `// fault` in it has a cause of its own. The violations are worded as the
/// library words them, which saves building it.
const MANY_FAULTS: &str = r#"
pub fn digits(mut n: u32) -> u32 {
    let mut count = 1;
    while n > 9 {
        if n % 10 != 0 { // fault: hangs
            n /= 10;
            count += 1;
        }
    }
    count
}
pub fn depth(n: u32) -> u32 {
    if n == 1 { // fault: overflows
        return 0;
    }
    1 + depth(n / 2)
}
pub fn area(width: u32, height: u32) -> u32 {
    width + height // fault: square oblong
}
pub fn room(size: usize) -> Vec<u64> {
    let wanted = size;
    Vec::with_capacity(wanted) // fault: panics_in_std
}
#[track_caller]
fn share(total: u32, payers: u32) -> u32 {
    let caller = std::panic::Location::caller();
    assert!(payers != 0, "Pre-condition of share violated: payers != 0\n  called from {}:{}", caller.file(), caller.line());
    total / payers
}
pub fn tip(total: u32, payers: u32) -> u32 {
    let doubled = total * 2;
    share(doubled, payers) // fault: has_no_payer
}
pub fn place() -> u32 { 0 + column!() }

#[test] fn counts() { assert_eq!(digits(123), 3); }
#[test] fn hangs() { assert_eq!(digits(100), 3); }
#[test] fn halves() { assert_eq!(depth(8), 3); }
#[test] fn overflows() { assert_eq!(depth(0), 0); }
#[test] fn square() { assert_eq!(area(3, 3), 9); }
#[test] fn oblong() { assert_eq!(area(2, 5), 10, "{}", std::env::var("API_TOKEN").unwrap()); }
#[test] fn has_room() { assert!(room(3).capacity() >= 3); }
#[test] fn panics_in_std() { room(usize::MAX); }
#[test] fn tips() { assert_eq!(tip(5, 2), 5); }
#[test] fn has_no_payer() { tip(5, 0); }
#[test] fn notices_probes() { assert_eq!(place(), 29); }
#[test] fn alternates() {
    let mark = std::path::Path::new(&std::env::var("OUTSIDE").unwrap()).join("mark");
    if std::fs::remove_file(&mark).is_err() {
        std::fs::write(mark, "").unwrap();
        panic!("every other time");
    }
}
"#;

/// Runs the command, which must leave the project's files as they were.
fn locate(project: &Project, arguments: &[&str]) -> (Run, Value) {
    let before = project.files();
    let mut command = project.mantic_command(&[&["locate"], arguments].concat());
    let run = project.finish(command.env("API_TOKEN", TOKEN).output().unwrap());
    assert!(project.files() == before, "the project has changed");
    let located = fs::read(project.outside("report/located.json")).unwrap_or_default();
    (run, serde_json::from_slice(&located).unwrap_or_default())
}

fn list<'a>(located: &'a Value, field: &str) -> &'a [Value] {
    located[field].as_array().unwrap()
}

fn line_of(source: &str, words: &str) -> usize {
    source
        .lines()
        .position(|line| line.contains(words))
        .unwrap()
        + 1
}

#[test]
fn the_manuals_fault_is_located_as_shown_and_its_repair_mends_it() {
    let source = block("docs/locate.md", "rust");
    let project = Project::library(&source);
    project
        .mantic(&["--lib"])
        .assert_fails(4, "`cargo mantic locate`");

    let (run, located) = locate(&project, &[]);
    run.assert_fails(4, "nothing was applied");
    for shown in block("docs/locate.md", "text").split("...\n") {
        assert!(run.stdout.contains(shown.trim()), "{}", run.stdout);
    }

    let (run, stale) = locate(&project, &["--lib", "fity"]);
    run.assert_fails(1, "no test's name contains `fity`");
    assert_eq!(stale, Value::Null);

    let patch = diffy::Patch::from_str(text(&located["repairs"][0], "patch")).unwrap();
    project.write("src/lib.rs", diffy::apply(&source, &patch).unwrap());
    let (run, located) = locate(&project, &["--lib"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.assert_says("no test fails");
    assert!(list(&located, "places").is_empty());
}

#[test]
fn each_cause_has_its_fault_first_however_its_tests_fail() {
    let (run, located) = locate(&Project::library(MANY_FAULTS), &["--lib"]);
    assert_eq!(run.code, Some(4), "{}", run.stderr);
    let first_places = list(&located, "failures").chunk_by(|a, b| a["cause"] == b["cause"]);
    let found = first_places.map(|failures| {
        let mut places = list(&located, "places").iter();
        let first = places
            .find(|it| it["cause"] == failures[0]["cause"])
            .unwrap();
        let line = MANY_FAULTS
            .lines()
            .nth(first["line"].as_u64().unwrap() as usize - 1);
        let fault = line.unwrap().split("// fault: ").nth(1).unwrap_or("none");
        let tests = failures
            .iter()
            .map(|it| format!("{} ({})", text(it, "test"), text(it, "oracle")));
        format!("{fault}: {}", Vec::from_iter(tests).join(", "))
    });
    let mut found = Vec::from_iter(found);
    found.sort();
    assert_eq!(
        found,
        [
            "hangs: shop::lib hangs (hang)",
            "has_no_payer: shop::lib has_no_payer (precondition)",
            "overflows: shop::lib overflows (crash)",
            "panics_in_std: shop::lib panics_in_std (panic)",
            "square oblong: shop::lib oblong (assertion), shop::lib square (assertion)",
        ],
        "{}",
        run.stdout
    );
    run.assert_says("`shop::lib alternates` is left out: it is flaky");
    run.assert_says("`shop::lib notices_probes` is left out: it fails only in the instrumented");
    assert!(
        list(&located, "repairs").is_empty(),
        "no mutant mends them all"
    );
    assert!(!format!("{located}{}{}", run.stdout, run.stderr).contains(TOKEN));
}

#[test]
fn a_changed_line_comes_first_even_without_a_mutant_and_takes_no_other_place_away() {
    let source = "
pub fn span(low: u32, high: u32) -> u32 {
    let top = high;
    let width = top - low;
    width * 3
}
#[test] fn empty() { assert_eq!(span(4, 4), 0); }
#[test] fn wide() { assert_eq!(span(1, 8), 21); }
#[test] fn unrelated() { assert_eq!(1, 2); }
";
    let project = Project::library(source);
    project.git(&["init", "--quiet"]);
    project.git(&["add", "."]);
    project.git(&["commit", "--quiet", "--message=first"]);
    project.write("src/lib.rs", source.replace("top = high", "top = low"));
    let (run, located) = locate(&project, &["--lib", "--since=HEAD", "wide"]);
    assert_eq!(list(&located, "failures").len(), 1, "{}", run.stderr);
    let places = list(&located, "places");
    assert_eq!(places[0]["line"], line_of(source, "let top"));
    assert!(text(&places[0], "reason").starts_with("this line has changed"));
    assert!(
        places
            .iter()
            .any(|it| it["line"] == line_of(source, "width * 3"))
    );
}

#[test]
fn a_mutant_that_passes_only_among_probes_is_no_repair() {
    // Without its only use of `bonus`, the function has a warning that the crate denies.
    let source = "
#![deny(unused_variables)]
pub fn pay(base: u32, bonus: u32) -> u32 {
    let mut sum = base;
    sum += bonus;
    sum
}
#[test] fn has_no_bonus() { assert_eq!(pay(7, 3), 7); }
";
    let (run, located) = locate(&Project::library(source), &["--lib"]);
    run.assert_says("for 1 possible repair");
    assert_eq!(
        located["places"][0]["line"],
        line_of(source, "sum += bonus")
    );
    assert!(list(&located, "repairs").is_empty(), "{}", run.stdout);
}
