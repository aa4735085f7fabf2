//! The ordinary projects in `tests/cases`. In each, the arithmetic of a function called
//! `checked_*` is caught, that of `unchecked_*` is unnoticed, and `inactive_*` and `testonly_*`
//! have no mutants.

use std::fs;
use std::path::Path;

use crate::project::{Project, text};

fn check(case: &str) {
    let project = Project::copy_of(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/cases")
            .join(case),
    );
    let folder = fs::read_to_string(project.root.join("RUN_IN")).unwrap_or(".".to_owned());
    let run = project.audit(&[
        "--compile-time",
        "--operators=arithmetic",
        "-d",
        folder.trim(),
    ]);
    assert_eq!(project.processes(), Vec::<&Path>::new());

    let sources = project
        .files()
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap());
    let sources: String = sources.collect();
    let functions = sources
        .split("fn ")
        .filter_map(|rest| rest.split(['(', '<']).next());
    for function in functions {
        let is_own = |mutant: &&serde_json::Value| {
            text(mutant, "function").rsplit("::").next() == Some(function)
        };
        let mut verdicts: Vec<&str> = run
            .mutants()
            .iter()
            .filter(is_own)
            .map(|m| text(m, "verdict"))
            .collect();
        verdicts.dedup();
        let wanted: &[&str] = match function.split('_').next() {
            Some("checked") => &["caught"],
            Some("unchecked") => &["unnoticed"],
            Some("inactive" | "testonly") => &[],
            _ => continue,
        };
        assert_eq!(verdicts, wanted, "{function}\n{}", run.table());
    }
    assert_eq!(run.code, Some(2));
}

#[test]
fn a_build_script_and_its_products_work() {
    check("build-script");
}

#[test]
fn a_value_cached_for_the_process_is_computed_in_every_test() {
    check("cached-value");
}

#[test]
fn conditional_code_counts_only_when_it_is_compiled() {
    check("conditional-code");
}

#[test]
fn a_constant_that_never_finishes_does_not_stall_the_audit() {
    check("const-loop");
}

#[test]
fn doctests_alone_can_catch_mutants() {
    check("doctest-only");
}

#[test]
fn every_module_layout_is_found() {
    check("module-layouts");
}

#[test]
fn paths_out_of_the_workspace_still_lead_there() {
    check("outside-workspace");
}

#[test]
fn code_that_runs_in_a_procedural_macro_is_tested() {
    check("proc-macro");
}

#[test]
fn a_binary_that_a_test_starts_is_tested() {
    check("spawned-binary");
}

#[test]
fn strict_lints_and_configured_flags_are_kept() {
    check("strict-flags");
}

#[test]
fn types_are_inferred_as_without_probes() {
    check("type-inference");
}
