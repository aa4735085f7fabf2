//! What an audit keeps so that a user can tell what it did: its log, and the output of tests.

use std::fs;

use crate::project::{CHECKED_SUM, Project, text};

#[test]
fn show_prints_what_the_catching_test_printed_even_after_a_reused_audit() {
    let project =
        Project::library(&CHECKED_SUM.replace("{ assert", "{ println!(\"adding\"); assert"));
    let assert_output_is_shown = |announcement: &str| {
        let run = project.audit(&[]);
        run.assert_says(announcement);
        let id = text(run.mutant("replace + with - in sum"), "id");
        let shown = project.mantic(&["show", id]).stdout;
        for line in [
            "Output of shop::lib adds:",
            "    adding",
            "left: 12",
            "right: 22",
        ] {
            assert!(shown.contains(line), "no `{line}` in:\n{shown}");
        }
        assert!(!run.report.to_string().contains("left: 12"));
    };
    assert_output_is_shown("Testing");
    assert_output_is_shown("Reused the earlier runs");
}

#[test]
fn the_log_has_the_commands_the_retries_and_each_verdict() {
    let project = Project::library(&format!("{CHECKED_SUM}#[test]\nfn fails() {{ panic!() }}"));
    let log = || fs::read_to_string(project.outside("report/debug.log")).unwrap();
    project.mantic(&[]).assert_fails(4, "1 test failed");
    for part in [
        "cargo test ",
        "`shop::lib fails` failed without a mutant; retrying it alone",
    ] {
        assert!(log().contains(part), "no `{part}` in:\n{}", log());
    }
    let run = project.audit(&["--skip", "fails"]);
    for mutant in run.mutants() {
        let line = format!("caught {} {}", text(mutant, "id"), text(mutant, "name"));
        assert!(log().contains(&line), "no `{line}` in:\n{}", log());
    }
    assert!(!log().contains("retrying"), "the log starts anew");
}
