//! The manual's examples, and the projects in `examples/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{CHECKED_SUM, Project, shared_target, text};

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// The first block of `language` on a page.
pub(crate) fn block(page: &str, language: &str) -> String {
    let page = fs::read_to_string(in_workspace(page)).unwrap();
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

/// A copy of an example, as a project of its own.
fn example(name: &str) -> Project {
    let project = Project::copy_of(&in_workspace(&format!("examples/{name}")));
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
    project.file("Cargo.toml", manifest)
}

#[test]
fn the_readme_shows_what_the_bundled_example_gives() {
    let run = example("shipping").audit(&[]);
    let shown = block("README.md", "text");
    assert!(
        run.stdout.contains(shown.lines().last().unwrap()),
        "{}",
        run.stdout
    );
    assert!(shown.contains(text(run.mutant("> with >= in is_free"), "needs")));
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
