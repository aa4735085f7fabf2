//! `cargo mantic mutants` means what cargo-mutants does, and leaves what it leaves.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::project::{CHECKED_SUM, Project};

const SOURCE: &str = "pub const LIMIT: u8 = 2 + 3;
pub struct Till(u8);
impl Till {
    pub fn new(a: u8) -> Till { Till(a + 1) }
    /// Documented.
    pub fn is_full(&self) -> bool { self.0 > LIMIT }
}
#[test]
fn is_empty_at_first() { assert!(!Till::new(3).is_full()); }
";

fn result(project: &Project, name: &str) -> String {
    fs::read_to_string(project.outside("report/mutants.out").join(name)).unwrap()
}

#[test]
fn a_workflows_command_gets_its_lines_its_files_and_its_exit_code() {
    let project = Project::library(SOURCE);
    let line = "mutants --no-shuffle -vV --in-place --baseline=skip -j2 --no-times -- --lib";
    let run = project.mantic(&Vec::from_iter(line.split(' ')));
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    expect![[r#"
        Found 7 mutants to test
        unviable src/lib.rs:1:25: replace + with -
        MISSED   src/lib.rs:1:25: replace + with *
        caught   src/lib.rs:6:37: replace Till::is_full -> bool with true
        MISSED   src/lib.rs:6:37: replace Till::is_full -> bool with false
        MISSED   src/lib.rs:6:44: replace > with == in Till::is_full
        caught   src/lib.rs:6:44: replace > with < in Till::is_full
        MISSED   src/lib.rs:6:44: replace > with >= in Till::is_full
        7 mutants tested: 4 missed, 2 caught, 1 unviable
    "#]]
    .assert_eq(&run.stdout);
    assert_eq!(
        result(&project, "missed.txt").lines().count(),
        run.stdout.matches("MISSED").count()
    );
    assert_eq!(result(&project, "timeout.txt"), "");

    let whole: Value = serde_json::from_str(&result(&project, "outcomes.json")).unwrap();
    let outcomes = whole["outcomes"].as_array().unwrap();
    assert_eq!(outcomes[0]["scenario"], "Baseline");
    assert_eq!(whole["total_mutants"], outcomes.len() - 1);
    let is_it = |it: &&Value| it["scenario"]["Mutant"]["replacement"] == "<";
    let outcome = outcomes.iter().find(is_it).unwrap();
    assert_eq!(outcome["summary"], "CaughtMutant");
    let span = json!({ "start": { "line": 5, "column": 5 }, "end": { "line": 6, "column": 53 } });
    assert_eq!(
        outcome["scenario"]["Mutant"]["function"],
        json!({ "function_name": "Till::is_full", "return_type": "-> bool", "span": span })
    );
    let file_of = |key: &str| result(&project, outcome[key].as_str().unwrap());
    assert!(file_of("diff_path").contains("+    pub fn is_full(&self) -> bool { self.0 < LIMIT }"));
    assert!(file_of("log_path").contains("assertion failed"));
    assert!(result(&project, "report.html").contains("is_full"));

    let run = project.mantic(&["mutants", "-F", "no such mutant"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert_eq!(result(&project, "caught.txt"), "");
    assert_ne!(result(&project, "../mutants.out.old/caught.txt"), "");
}

#[test]
fn a_mutant_that_a_denied_lint_refuses_keeps_a_gate_green() {
    let source = "#![deny(warnings)]\npub fn same(a: bool) -> bool { a }
        #[test] fn keeps() { assert!(same(true)); }";
    let project = Project::library(source);
    let run = project.mantic(&["mutants", "--", "--lib"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(result(&project, "unviable.txt").ends_with("with true\n"));
    let run = project.mantic(&["mutants", "--cap-lints=true", "--", "--lib"]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
}

#[test]
fn a_constant_that_would_overflow_is_unviable_as_under_the_compilers_lint() {
    let source = "pub fn top(a: u8) -> u8 { a >> (8 - 1) }
        #[test] fn takes() { assert_eq!(top(128), 1); }";
    let project = Project::library(source);
    project.mantic(&["mutants", "-F", "replace - with", "--", "--lib"]);
    assert!(result(&project, "unviable.txt").contains("- with + in top\n"));
}

#[test]
fn a_mutant_meets_only_its_own_packages_tests_unless_the_workspaces_are_asked_for() {
    let project = Project::package(2024, "[dependencies]\nengine.path = 'engine'")
        .file(
            "src/lib.rs",
            "#[test] fn adds() { assert_eq!(engine::sum(17, 5), 22); }",
        )
        .file("engine/Cargo.toml", "package.name = 'engine'")
        .file(
            "engine/src/lib.rs",
            "pub fn sum(a: u8, b: u8) -> u8 { a + b }",
        );
    let code = |flag: &str| {
        project
            .mantic(&["mutants", "--workspace", flag, "--", "--lib"])
            .code
    };
    assert_eq!(code("--test-tool=nextest"), Some(2));
    assert_eq!(code("--test-workspace=true"), Some(0));
}

#[test]
fn lists_follow_the_config_file_that_is_named() {
    let project = Project::library(CHECKED_SUM)
        .file(".cargo/mutants.toml", "exclude_re = ['sum']")
        .file(".cargo/mantic.toml", "exclude = ['lib.rs']")
        .file(
            "other.toml",
            "examine_re = ['with -1']\ntimeout_multiplier = 3.0",
        );
    let list = |flags: &[&str]| {
        project
            .mantic(&[&["mutants", "--list"], flags].concat())
            .stdout
    };
    assert_eq!(list(&[]), "");
    assert_eq!(list(&["--no-config"]).lines().count(), 5);
    let flags = ["--config=other.toml", "--line-col=false"];
    assert_eq!(list(&flags), "src/lib.rs: replace sum -> i32 with -1\n");
    let objects: Value = serde_json::from_str(&list(&[flags[0], "--json"])).unwrap();
    assert_eq!(objects[0]["genre"], "FnValue");

    project.write("other.toml", "examine = []");
    project
        .mantic(&["mutants", flags[0]])
        .assert_fails(1, "no key `examine`");
}

#[test]
fn a_failing_test_gives_exit_code_4_and_a_log() {
    let project = Project::library(&CHECKED_SUM.replace("22", "23"));
    project
        .mantic(&["mutants", "--", "--lib"])
        .assert_fails(4, "1 test failed");
    assert!(result(&project, "log/baseline.log").contains("shop::lib adds"));
}
