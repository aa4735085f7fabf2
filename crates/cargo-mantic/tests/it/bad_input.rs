//! Each mistake gets a message that says what to do, and its exit code.

use crate::project::{CHECKED_SUM, Project};

#[test]
fn a_folder_without_a_project_is_refused() {
    let project = Project::empty();
    project
        .mantic(&[])
        .assert_fails(1, "there is no Cargo.toml");
    project
        .mantic(&["-d", "missing"])
        .assert_fails(1, "cannot use the directory missing");
    project
        .file("Cargo.toml", "[package")
        .mantic(&[])
        .assert_fails(1, "Cargo cannot read");
}

#[test]
fn bad_flags_are_refused() {
    let project = Project::library(CHECKED_SUM);
    project
        .mantic(&["--nonsense"])
        .assert_fails(1, "unexpected argument");
    project
        .mantic(&["--in-place"])
        .assert_fails(1, "`cargo mantic mutants` takes");
    project
        .mantic(&["show", "--release"])
        .assert_fails(1, "unexpected argument");
    project
        .mantic(&["--timeout=-1"])
        .assert_fails(1, "seconds above 0");
    project.mantic(&["-j0"]).assert_fails(1, "--jobs");
    project
        .mantic(&["--operators=sums"])
        .assert_fails(1, "possible values: body, arithmetic");
    project
        .mantic(&["-F", "("])
        .assert_fails(1, "unclosed group");
    project
        .mantic(&["-f", "[a"])
        .assert_fails(1, "`[a` is not a glob");
    project
        .mantic(&["-p", "other"])
        .assert_fails(1, "no package `other`; it has shop");
    project.mantic(&["--features=none"]).assert_fails(1, "none");
    project
        .mantic(&["--matrix", "show", "1"])
        .assert_fails(1, "after the command's name");
}

#[test]
fn a_filter_that_matches_nothing_is_an_error() {
    let project = Project::library(CHECKED_SUM);
    project
        .mantic(&["-f", "main.rs"])
        .assert_fails(1, "no file matches `main.rs`");
    project
        .mantic(&["--list", "-F", "product"])
        .assert_fails(1, "no mutant matches the filters");
}

#[test]
fn a_bad_config_file_is_named_with_its_fault() {
    let check = |name: &str, content: &[u8], message: &str| {
        let run = Project::library(CHECKED_SUM)
            .file(format!(".cargo/{name}"), content)
            .mantic(&[]);
        run.assert_fails(1, name);
        run.assert_says(message);
    };
    check("mantic.toml", b"exlude = []", "unknown field `exlude`");
    check("mantic.toml", b"jobs = 'two'", "jobs");
    check(
        "mantic.toml",
        b"accept = [{ id = 'a' }]",
        "missing field `reason`",
    );
    check("mantic.toml", b"format = 2\nnew = 1", "update Mantic");
    check("mantic.toml", b"format = '1'", "write `format = 1`");
    check(
        "mantic.toml",
        b"no-cache = true",
        "write `no_cache` for `no-cache`",
    );
    check(
        "mantic.toml",
        b"examine_re = []",
        "write `re` for `examine_re`",
    );
    check(
        "mutants.toml",
        b"examine_re = 'sum'",
        "expected a sequence in `examine_re`",
    );
    check("mantic.toml", b"\xff\xfe", "save it as UTF-8");
    check(
        "mantic.toml",
        format!("file = {}", "[".repeat(100_000)).as_bytes(),
        "recurs",
    );
    check("mutants.toml", b"exclude_re = [", "line 1");
}

#[test]
fn a_compile_error_is_shown_in_the_users_own_code() {
    let run = Project::library("pub fn sum(a: i32, b: u8) -> i32 { a + b }").mantic(&[]);
    run.assert_fails(4, "does not build, even without mutants");
    run.assert_says("pub fn sum(a: i32, b: u8) -> i32 { a + b }");
    assert!(!run.stderr.contains("__mantic"), "{}", run.stderr);
    Project::library("pub fn sum( {")
        .mantic(&[])
        .assert_fails(4, "unclosed delimiter");
}

#[test]
fn a_failing_test_is_named_and_can_be_skipped() {
    let failing = "#[test] fn broken() { assert_eq!(sum(1, 1), 3); }\n/// ```\n/// missing();\n/// ```\npub struct S;";
    let project = Project::library(&format!("{CHECKED_SUM}{failing}"));
    let run = project.mantic(&[]);
    run.assert_fails(
        4,
        "--skip 'shop::lib broken' --skip 'shop::doc src/lib.rs - S (line 6)'",
    );
    run.assert_says("right: 3");
    let run = project.audit(&[
        "--skip",
        "broken",
        "--skip",
        "shop::doc",
        "--skip",
        "absent",
    ]);
    assert_eq!(run.code, Some(0));
    run.assert_says("no test's name contains `absent`");
}
