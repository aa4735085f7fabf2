//! The manual's examples, and the projects in `examples/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{CHECKED_SUM, Project, Run, shared_target, text};

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// Every block of `language` on a page.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(in_workspace(page)).unwrap();
    let opening = format!("```{language}\n");
    let rests = page.split(&opening).skip(1);
    Vec::from_iter(rests.map(|rest| rest.split_once("```").unwrap().0.to_owned()))
}

/// The first block of `language` on a page.
pub(crate) fn block(page: &str, language: &str) -> String {
    blocks(page, language).swap_remove(0)
}

/// A copy of an example, as a project of its own.
fn example(name: &str) -> Project {
    let project = Project::copy_of(&in_workspace(&format!("examples/{name}")));
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
    project.file("Cargo.toml", manifest)
}

#[test]
fn the_manuals_settings_and_skip_comment_work() {
    let source = format!("{CHECKED_SUM}{}", block("docs/audit.md", "rust"));
    let run = Project::library(&source)
        .file(".cargo/mantic.toml", block("docs/audit.md", "toml"))
        .audit(&[]);
    assert_eq!(
        text(run.mutant("replace log_progress with ()"), "reason"),
        "only logs"
    );
}

#[test]
fn contracts_catch_what_calls_alone_leave_unnoticed() {
    let project = example("batch-queue").with_library();
    let count = |oracles: &str, field: &str, value: &str| -> usize {
        let run = project.finish(
            project
                .mantic_command(&[])
                .env("MANTIC_ORACLES", oracles)
                .output()
                .unwrap(),
        );
        let has_value = |m: &&serde_json::Value| {
            text(m, field) == value || text(&m["caught_by"][0], field) == value
        };
        run.mutants().iter().filter(has_value).count()
    };
    assert_eq!(count("none", "verdict", "unnoticed"), 31);
    assert_eq!(count("all", "verdict", "unnoticed"), 2);
    assert!(count("postcondition", "oracle", "postcondition") > 10);
    assert!(count("invariant", "oracle", "invariant") > 0);
    assert_eq!(count("postcondition", "oracle", "invariant"), 0);
}

#[test]
fn inner_oracles_see_the_faults_that_results_hide() {
    let project = example("inner-oracles").with_library();
    let plain = project
        .command(env!("CARGO"))
        .args(["test", "--test=woven"])
        .env("CARGO_TARGET_DIR", shared_target())
        .output()
        .unwrap();
    let notice = "the inner oracles of `zero_is_not_negative` were not checked; `cargo mantic test` checks them";
    assert_eq!(
        String::from_utf8_lossy(&plain.stderr)
            .matches(notice)
            .count(),
        1
    );
    assert_eq!(project.mantic(&["test"]).code, Some(0));

    let run = project.audit(&["--operators=comparison,condition"]);
    for file in ["plain", "marked"] {
        for fault in [
            "10:26: replace < with <= in count",
            "replace condition b == 2 with false in times",
        ] {
            let is_it = |m: &&serde_json::Value| {
                text(m, "file").contains(file) && text(m, "name").ends_with(fault)
            };
            let mutant = run.mutants().iter().find(is_it).unwrap();
            assert_eq!(mutant["caught_by"][0]["oracle"], "inner", "{mutant:#}");
        }
    }
}

#[test]
fn the_manuals_inner_oracle_passes_and_fails_as_shown() {
    let source = block("docs/inner-oracles.md", "rust");
    let project = Project::library(&source);
    assert_eq!(project.mantic(&["test"]).code, Some(0));
    project.write("src/lib.rs", source.replace("**n < 0", "**n <= 0"));
    let failure = project.mantic(&["test"]).stdout;
    assert!(
        failure.contains(&block("docs/inner-oracles.md", "text")),
        "{failure}"
    );
}

#[test]
fn the_manuals_function_has_the_mutants_shown() {
    let run = Project::library(&block("docs/mutants.md", "rust")).mantic(&["--list"]);
    assert_eq!(run.stdout, block("docs/mutants.md", "text"));
}

const SURVIVORS_GUIDE: &str = "docs/guides/survivors.md";

/// A git repository whose branch `main` has `source` as its library.
fn committed_library(source: &str) -> Project {
    let project = Project::package(2024, "[lib]\ndoctest = false").file("src/lib.rs", source);
    project.git(&["init", "--initial-branch=main"]);
    project.git(&["add", "."]);
    project.git(&["commit", "--message=start"]);
    project
}

/// Runs each command in a guide's `sh` blocks, and checks their exit codes.
#[track_caller]
fn follow(guide: &str, project: &Project, codes: &[i32]) -> Vec<Run> {
    let script = blocks(guide, "sh").concat();
    assert_eq!(script.lines().count(), codes.len(), "{script}");
    let runs = script.lines().zip(codes).map(|(line, code)| {
        let words = line.strip_prefix("cargo ").unwrap().split(' ');
        let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mantic"));
        let run = project.finish(command.args(words).output().unwrap());
        assert_eq!(run.code, Some(*code), "{line}\n{}", run.stderr);
        run
    });
    runs.collect()
}

#[track_caller]
fn assert_prints_as_shown(run: &Run, guide: &str) {
    for line in block(guide, "text").lines() {
        assert!(run.stdout.contains(line), "no `{line}` in:\n{}", run.stdout);
    }
}

#[test]
fn the_guides_survivors_are_as_shown_and_its_tests_catch_them() {
    let project = committed_library(&block(SURVIVORS_GUIDE, "rust"));
    let runs = follow(SURVIVORS_GUIDE, &project, &[2, 0, 0, 2]);
    assert_prints_as_shown(&runs[0], SURVIVORS_GUIDE);
    project.write("src/lib.rs", blocks(SURVIVORS_GUIDE, "rust").concat());
    let run = project.audit(&[]);
    assert_eq!(run.code, Some(0), "{}", run.stdout);
}

#[test]
fn the_guides_ways_to_speed_up_an_audit_work() {
    let guide = "docs/guides/slow-audit.md";
    let source = block(SURVIVORS_GUIDE, "rust") + "#[test] fn exhaustive() { panic!() }";
    let project = committed_library(&source).file(".cargo/mantic.toml", block(guide, "toml"));
    follow(guide, &project, &[2, 2, 0, 2, 2, 2, 2, 2]);
}

#[test]
fn the_guides_settings_keep_the_mutants_of_cargo_mutants() {
    let guide = "docs/guides/from-cargo-mutants.md";
    let project = committed_library(&block(SURVIVORS_GUIDE, "rust"))
        .file(".cargo/mantic.toml", block(guide, "toml"));
    let runs = follow(guide, &project, &[2, 2]);
    for run in runs {
        assert!(run.stdout.contains("9 mutants"), "{}", run.stdout);
    }
}

#[test]
fn the_guides_refactoring_differs_as_shown() {
    let guide = "docs/guides/refactoring.md";
    let [before, after] = blocks(guide, "rust").try_into().unwrap();
    let project = committed_library(&before).file("src/lib.rs", after);
    assert_prints_as_shown(&follow(guide, &project, &[2])[0], guide);
}
