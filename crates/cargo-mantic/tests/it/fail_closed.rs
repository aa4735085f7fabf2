//! No gate passes code that was not tested, whatever has gone wrong.

use std::fs;

use expect_test::expect;

use crate::project::{CHECKED_SUM, Project, Run, text};

const GATE: &str = "--min-score=100";

/// Five mutants, all of which survive.
const UNCHECKED: &str = "
pub fn double(a: u32) -> u32 { a * 2 }
#[test]
fn checks_nothing() { double(5); }
";

#[track_caller]
fn assert_all_survive(run: &Run) {
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert_eq!(
        run.table().matches("unnoticed").count(),
        5,
        "{}",
        run.table()
    );
}

#[cfg(unix)]
#[test]
fn a_compiler_that_is_killed_fails_the_audit_and_is_not_remembered() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::library(UNCHECKED);
    let (rustc, trigger) = (project.outside("rustc"), project.outside("trigger"));
    let script = r#"#!/bin/sh
case "$*" in *--crate-name?shop*--emit=*link*)
    if [ -e "$OUTSIDE/trigger" ]; then kill -KILL $$; fi
esac
exec rustc "$@""#;
    fs::write(&rustc, script).unwrap();
    fs::set_permissions(&rustc, fs::Permissions::from_mode(0o755)).unwrap();
    let audit = || {
        let mut command = project.mantic_command(&[GATE]);
        project.finish(command.env("RUSTC", &rustc).output().unwrap())
    };

    fs::write(&trigger, "").unwrap();
    let killed = audit();
    assert_ne!(killed.code, Some(0));
    killed.assert_says("SIGKILL");
    fs::remove_file(&trigger).unwrap();
    assert_all_survive(&audit());
}

#[test]
fn state_that_is_cut_short_is_made_anew() {
    let project = Project::library(UNCHECKED);
    project.audit(&[]);
    let stored = walkdir::WalkDir::new(project.root.join("target/mantic"));
    let mut damaged_count = 0;
    for entry in stored.into_iter().flatten() {
        let is_state = entry.path().ancestors().any(|it| it.ends_with("state"));
        if is_state && entry.path().extension().is_some_and(|it| it == "json") {
            let bytes = fs::read(entry.path()).unwrap();
            fs::write(entry.path(), &bytes[..bytes.len() / 2]).unwrap();
            damaged_count += 1;
        }
    }
    assert!(damaged_count > 0);
    assert_all_survive(&project.audit(&[GATE]));
}

#[test]
fn a_target_that_is_the_host_by_another_name_is_audited() {
    let config = "build.target = 'host-tuple'";
    let project = Project::library(UNCHECKED).file(".cargo/config.toml", config);
    assert_all_survive(&project.audit(&[GATE]));
}

#[test]
fn a_long_expression_does_not_take_its_file_with_it() {
    let sum = format!("pub fn sum(a: u32) -> u32 {{ a{} }}", " + a".repeat(149));
    let project = Project::library(&format!("{UNCHECKED}{sum}"));
    assert_all_survive(&project.audit(&[GATE, "-F", "double"]));
}

#[test]
fn a_library_that_cargo_would_not_test_still_has_its_mutants() {
    let library = "pub fn double(a: u32) -> u32 { a * 2 }";
    let project = Project::package(2024, "[lib]\ntest = false\ndoctest = false");
    let run = project.file("src/lib.rs", library).audit(&[GATE]);
    assert_eq!(run.verdict("replace * with + in double"), "unreached");
    assert_eq!(run.code, Some(2));
}

#[test]
fn mutants_that_wait_for_their_own_builds_fail_a_gate_and_lints_do_not_hide_them() {
    let source = "#![deny(warnings)]
const fn twice(n: u32) -> u32 { n << 1 }
pub const SIZE: u32 = twice(21);
#[test]
fn checks_nothing() { std::hint::black_box(SIZE); }";
    let project = Project::library(source);
    let waiting = project.mantic(&[GATE, "--operators=body"]);
    assert_eq!(waiting.code, Some(7), "{}", waiting.stdout);

    let built = project.audit(&[GATE, "--operators=body", "--compile-time"]);
    expect![[r#"
        unnoticed  src/lib.rs:2:33: replace twice -> u32 with 0
        unnoticed  src/lib.rs:2:33: replace twice -> u32 with 1
    "#]]
    .assert_eq(&built.table());
    assert_eq!(built.code, Some(2));
}

#[test]
fn code_that_mantic_cannot_read_fails_the_audit_in_every_format_unless_it_is_left_out() {
    let (open, close) = ("(".repeat(300), ")".repeat(300));
    let deep = format!("pub fn deep() -> i32 {{ {open}1 + 1{close} }}");
    let source = format!("#![allow(unused_parens)] pub mod deep;{CHECKED_SUM}");
    let project = Project::library(&source).file("src/deep.rs", deep);
    let mut command = project.mantic_command(&[GATE]);
    command.env("GITHUB_STEP_SUMMARY", project.outside("summary.md"));
    let run = project.finish(command.output().unwrap());
    expect![[r#"
        not judged src/deep.rs: line 1 nests more than 256 brackets
        5 mutants, 1 test: 5 caught
        Caught by an oracle: 5 assertion
        Not judged, which fails the audit: 1 piece of code
        Score: 100.0% (5 of 5)
        The minimum of 100% is not met, since there is code that was not tested.
    "#]]
    .assert_eq(&run.stdout);
    assert_eq!(run.code, Some(7));
    assert_eq!(text(&run.report["not_judged"][0], "file"), "src/deep.rs");
    for file in [
        "summary.md",
        "report/junit.xml",
        "report/report.html",
        "report/report.sarif",
    ] {
        let text = fs::read_to_string(project.outside(file)).unwrap();
        assert!(text.contains("nests more than 256 brackets"), "{file}");
    }

    assert_eq!(project.mantic(&[]).code, Some(7));
    assert_eq!(project.audit(&[GATE, "--exclude=deep.rs"]).code, Some(0));
}
