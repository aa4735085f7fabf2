//! The tests that run are those that `cargo test` would run with the same arguments.

use crate::project::{Project, Run};

/// Each function is checked by one kind of test.
const SOURCE: &str = "
pub fn in_unit(a: i32) -> i32 { a + 5 }
pub fn in_ignored(a: i32) -> i32 { a + 5 }
pub fn in_file(a: i32) -> i32 { a + 5 }
/// ```
/// assert_eq!(shop::in_doc(17), 22);
/// ```
pub fn in_doc(a: i32) -> i32 { a + 5 }
#[test] fn quick() { assert_eq!(in_unit(17), 22); }
#[test] #[ignore] fn slow() { assert_eq!(in_ignored(17), 22); }";

const ONE_EACH: [&str; 2] = ["-F", r"\+ with -"];

fn caught_functions(run: &Run) -> Vec<&str> {
    let caught = run.mutants().iter().filter(|it| it["verdict"] == "caught");
    caught.filter_map(|it| it["function"].as_str()).collect()
}

#[test]
fn targets_and_arguments_choose_the_tests_and_the_cache_follows_them() {
    let file = "#[test] fn outer() { assert_eq!(shop::in_file(17), 22); }";
    let project = Project::library(SOURCE)
        .file("src/main.rs", "fn main() { let _ = shop::in_unit(1) + 2; }")
        .file("tests/outer.rs", file);
    let cases: [(&[&str], &[&str]); 6] = [
        (&[], &["in_unit", "in_file", "in_doc"]),
        (
            &["--lib", "--", "--include-ignored"],
            &["in_unit", "in_ignored"],
        ),
        (&["--", "--ignored"], &["in_ignored"]),
        (&["--test", "outer"], &["in_file"]),
        (&["--doc"], &["in_doc"]),
        (
            &["--", "--nocapture", "--skip", "quick", "quick", "doc"],
            &["in_doc"],
        ),
    ];
    for (flags, expected) in cases {
        let run = project.audit(&[&ONE_EACH, flags].concat());
        assert_eq!(caught_functions(&run), expected, "{flags:?}");
        assert_eq!(run.verdict("in main"), "unreached", "{flags:?}");
        let names_ignored = run.stdout.contains("Not run: 1 ignored test");
        assert_eq!(names_ignored, flags.is_empty(), "{flags:?}");
    }
}

#[test]
fn the_arguments_in_cargo_mutants_file_are_honoured_or_refused() {
    let theirs = "additional_cargo_args = ['--all-features']
        additional_cargo_test_args = ['--lib', '--', '--include-ignored']
        examine_globs = ['src/*.rs', 'crates/**/*.rs']";
    let source = SOURCE.replace(
        "#[test] fn quick",
        "#[cfg(feature = \"x\")] #[test] fn quick",
    );
    let project = Project::package(2024, "[features]\nx = []")
        .file("src/lib.rs", source)
        .file(".cargo/mutants.toml", theirs);
    assert_eq!(
        caught_functions(&project.audit(&ONE_EACH)),
        ["in_unit", "in_ignored"]
    );

    project.write(
        ".cargo/mutants.toml",
        "additional_cargo_args = ['--exclude', 'a']",
    );
    project.mantic(&[]).assert_fails(1, "`--exclude`");
}

#[test]
fn a_survivor_names_the_packages_whose_tests_could_catch_it() {
    let member = |name: &str, rest: &str| format!("package = {{ name = '{name}' }}\n{rest}");
    let project = Project::empty()
        .file("Cargo.toml", "workspace.members = ['core', 'app', 'other']")
        .file("core/Cargo.toml", member("engine", ""))
        .file("core/src/lib.rs", "pub fn triple(a: u32) -> u32 { a * 3 }")
        .file(
            "app/Cargo.toml",
            member("app", "dependencies.engine.path = '../core'"),
        )
        .file("app/src/lib.rs", "")
        .file("other/Cargo.toml", member("other", ""))
        .file("other/src/lib.rs", "");
    let run = project.audit(&["-p", "engine", "--lib"]);
    let hint = "the tests of app, which can reach this code; set `test_workspace = true`";
    assert!(run.stdout.contains(hint), "{}", run.stdout);
}

#[test]
fn tests_that_pass_only_in_order_or_side_by_side_are_run_so() {
    let source = "
static RATE: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
pub fn fee(amount: u32) -> u32 { amount * RATE.get().unwrap() }
pub fn tax(amount: u32) -> u32 { amount * 7 }
#[test] fn a_configures() { RATE.get_or_init(|| 3); }
#[test] fn b_charges() { assert_eq!(fee(5), 15); }";
    let meeting = "
static BOTH: std::sync::Barrier = std::sync::Barrier::new(2);
#[test] fn one() { BOTH.wait(); assert_eq!(shop::tax(5), 35); }
#[test] fn two() { BOTH.wait(); }";
    let project = Project::library(source).file("tests/meeting.rs", meeting);
    let flags = ["-F", r"\* with \+", "--tests", "--", "--test-threads=2"];
    let run = project.audit(&flags);
    assert_eq!(run.catcher("in fee").0, "shop::lib (tests together)");
    assert_eq!(
        run.catcher("in tax").0,
        "shop::test/meeting (tests side by side)"
    );
    run.assert_says("`shop::lib b_charges` passes only in one process");

    // The cache must see a change to any member of a group.
    project.write(
        "src/lib.rs",
        source.replace("assert_eq!(fee(5), 15)", "fee(5)"),
    );
    project.write("tests/meeting.rs", "");
    assert_eq!(project.audit(&flags).verdict("in fee"), "unnoticed");
}

#[cfg(target_os = "linux")]
#[test]
fn tests_never_overlap_if_the_project_allows_one_thread() {
    let log = crate::project::LOG;
    let test = |name: &str| {
        format!(
            r#"#[test] fn {name}() {{
                use std::io::Write;
                {log}.write_all(b"(").unwrap();
                std::thread::sleep(std::time::Duration::from_millis(30));
                {log}.write_all(b")").unwrap();
                sum(17, 5);
            }}"#
        )
    };
    let source = "pub fn sum(a: u8, b: u8) -> u8 { a + b }".to_owned() + &test("a") + &test("b");
    let project =
        Project::library(&source).file(".cargo/config.toml", "env.RUST_TEST_THREADS = '1'");
    project.audit(&["-j4", "--lib"]);
    assert!(
        project.log().len() > 8 && !project.log().contains("(("),
        "{}",
        project.log()
    );
}
