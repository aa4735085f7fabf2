//! Tests that disturb each other, or cannot be trusted, never catch a mutant by accident.

use crate::project::{LOG, Project, Run, text};

/// Many mutants that no test below checks, so that any catch is a false one.
const UNCHECKED: &str =
    "pub fn mix(a: f64) -> f64 { (a + 1.5) * (a - 2.5) / (a + 3.5) - (a * 4.5) }\n";

fn audit(tests: &str) -> (Project, Run) {
    let project = Project::library(&format!("{UNCHECKED}{tests}"));
    let run = project.audit(&["-j4", "--operators=arithmetic"]);
    assert!(
        run.mutants()
            .iter()
            .all(|mutant| text(mutant, "verdict") == "unnoticed"),
        "{}{}",
        run.table(),
        run.stderr
    );
    (project, run)
}

#[test]
fn what_a_test_writes_in_the_tree_is_undone() {
    audit(
        r#"
#[test]
fn litters() {
    assert!(std::fs::read_to_string("Cargo.toml").unwrap().contains("shop"));
    std::fs::create_dir("output").unwrap();
    std::fs::write("output/result", mix(7.0).to_string()).unwrap();
    std::fs::write("Cargo.toml", "").unwrap();
}
#[test]
fn wants_a_clean_tree() { mix(7.0); assert!(!std::path::Path::new("output").exists()); }
#[test]
fn litters_the_temporary_folder() { mix(7.0); std::fs::create_dir(std::env::temp_dir().join("fixed")).unwrap(); }
"#,
    );
}

#[test]
fn a_test_that_collides_with_itself_outside_the_tree_catches_nothing() {
    audit(
        r#"
#[test]
fn holds_a_lock() {
    let lock = std::path::Path::new(&std::env::var("OUTSIDE").unwrap()).join("lock");
    std::fs::File::create_new(&lock).unwrap();
    mix(7.0);
    std::thread::sleep(std::time::Duration::from_millis(20));
    std::fs::remove_file(lock).unwrap();
}"#,
    );
}

#[test]
fn a_test_never_reads_what_a_mutant_has_left_outside_the_tree() {
    let source = r#"
fn flag() -> std::path::PathBuf { std::path::Path::new(&std::env::var("OUTSIDE").unwrap()).join("spoilt") }
pub fn careful(a: f64) { if a + 1.0 < 0.0 { std::fs::write(flag(), "").unwrap(); } }
pub fn later(a: f64) -> f64 { (a + 1.5) * (a - 2.5) }
#[test]
fn writes() { std::fs::write(flag().with_extension("log"), "").unwrap(); careful(0.5); }
#[test]
fn reads() { later(7.0); assert!(!flag().exists()); }"#;
    let project = Project::library(source);
    let run = project.audit(&["-j4", "--operators=arithmetic"]);
    assert!(!run.table().contains("caught"), "{}", run.table());
    assert!(!run.stderr.contains("flaky"), "{}", run.stderr);
    assert!(!project.outside("spoilt").exists());
}

#[test]
fn tests_that_sleep_share_a_processor_and_keep_their_verdicts() {
    let tests = r#"
pub fn sum(a: i32) -> i32 { a + 3 }
#[test]
fn dozes() { mix(7.0); std::thread::sleep(std::time::Duration::from_millis(200)); assert_eq!(sum(7), 10); }"#;
    let run = Project::library(&format!("{UNCHECKED}{tests}")).audit(&["--operators=arithmetic"]);
    for mutant in run.mutants() {
        let is_checked = text(mutant, "function") == "sum";
        let verdict = if is_checked { "caught" } else { "unnoticed" };
        assert_eq!(text(mutant, "verdict"), verdict, "{}", run.table());
    }
}

#[test]
fn only_a_test_that_needs_the_driver_to_shrink_lets_it() {
    audit(
        r#"
#[test]
fn needs_it() { mix(7.0); assert!(std::env::var("MANTIC_SHRINK").is_err()); }
#[test]
fn does_not() { mix(7.0); assert_eq!(std::env::var("MANTIC_SHRINK").unwrap(), "0"); }"#,
    );
}

/// Code that sets `run` to the number of the test's run, from 0. It also writes a file outside the
/// tree, as a test that remembers anything would.
fn count_run() -> String {
    format!(
        r#"use std::io::Write;
    std::fs::write(std::env::var("OUTSIDE").unwrap() + "/used", "").unwrap();
    let mut runs = {LOG};
    let run = runs.metadata().unwrap().len();
    runs.write_all(b".").unwrap();"#
    )
}

/// A test that fails on the runs whose number meets `condition`.
fn fails_when(condition: &str) -> String {
    let count_run = count_run();
    format!("#[test] fn moody() {{ {count_run} mix(7.0); assert!(!({condition})); }}")
}

/// Audits a test whose steps vary, and which ends with `work`. Its input shows the fault in
/// `scaled` from run number `telling_run` on, and never that in `same`.
fn audit_a_varying_test(telling_run: u32, work: &str) -> Run {
    let count_run = count_run();
    let project = Project::library(&format!(
        r#"
pub fn scaled(a: i32, by: i32) -> i32 {{ a * by }}
pub fn same(a: i32) -> i32 {{ a * 1 }}
#[test]
fn varies() {{
    {count_run}
    for _ in 0..=run {{ same(7); }}
    let by = if run < {telling_run} {{ 1 }} else {{ 2 }};
    assert_eq!(scaled(7, by), 7 * by);
    {work}
}}"#
    ));
    let run = project.audit(&["-j1", "-F", "with / in"]);
    assert_eq!(run.verdict("in scaled"), "caught");
    assert_eq!(run.verdict("in same"), "uninfected");
    run
}

#[test]
fn a_short_test_that_varies_meets_mutants_that_it_has_not_yet_infected() {
    audit_a_varying_test(2, "").assert_says("Testing 2 mutants");
}

#[test]
fn a_long_test_that_varies_meets_only_what_either_recording_infects() {
    let use_a_processor_for_over_a_second = r#"
    let ticks = || -> u32 {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        stat.split(' ').skip(13).take(2).map(|field| field.parse::<u32>().unwrap()).sum()
    };
    while ticks() < 110 {}"#;
    audit_a_varying_test(1, use_a_processor_for_over_a_second).assert_says("Testing 1 mutant\n");
}

#[test]
fn a_flaky_test_is_named_and_catches_nothing() {
    let (_, run) = audit(&fails_when("run % 2 == 1"));
    run.assert_says("`shop::lib moody` is flaky");
    run.assert_says("--skip 'shop::lib moody'");
    assert_eq!(run.report["tests"]["unstable"][0], "shop::lib moody");
}

#[test]
fn a_test_that_turns_bad_during_the_audit_loses_its_catches() {
    audit(&fails_when("run > 5"))
        .1
        .assert_says("began to fail without a mutant");
}

#[cfg(target_os = "linux")]
#[test]
fn children_that_a_test_leaves_behind_are_ended() {
    let (project, _) = audit(
        r#"
#[test]
fn leaves_children() {
    use std::os::unix::process::CommandExt;
    mix(7.0);
    std::process::Command::new("sleep").arg("600").spawn().unwrap();
    std::process::Command::new("sleep").arg("600").process_group(0).spawn().unwrap();
}"#,
    );
    assert!(project.processes().is_empty());
}
