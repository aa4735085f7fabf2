//! Source files as people really write and save them.

use crate::project::{CHECKED_SUM, Project, text};

#[test]
fn a_no_std_crate_of_2015_is_audited() {
    let source = "#![no_std]\n#![deny(warnings)]\npub mod sums { pub fn async(a: i32, f: &dyn Fn(i32) -> i32) -> i32 { f(a) + 5 } }
#[test] fn t() { assert_eq!(sums::async(17, &|a| a), 22); }"
        .replace("#![deny(warnings)]", "#![forbid(unsafe_code)]");
    let run = Project::package(2015, "")
        .file("src/lib.rs", source)
        .audit(&[]);
    assert_eq!(run.code, Some(0), "{}", run.table());
    assert_eq!(run.mutants().len(), 6);
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_give_the_same_result() {
    let source = "pub struct Größe; pub fn größe(text: String) -> Größe { let _ = text\n    + \"é\"; Größe }\n".to_owned() + CHECKED_SUM;
    let project = Project::library(&source);
    let plain = project.audit(&[]);
    project.write(
        "src/lib.rs",
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    );
    let saved = project.audit(&[]);
    assert_eq!(saved.report["mutants"], plain.report["mutants"]);
    assert_eq!(saved.verdict("with Default::default()"), "unviable");
    assert!(!project.passes_with(saved.mutant("+ with - in sum")));
}

#[test]
fn source_that_is_included_as_text_is_neither_changed_nor_mutated() {
    let source = format!(
        r#"{CHECKED_SUM}
pub const TEMPLATE: &str = include_str!("template.rs");
pub const OWN: &str = include_str!("lib.rs");
#[test]
fn texts() {{ assert_eq!(TEMPLATE, "fn f() -> u8 {{ 1 + 1 }}"); assert_eq!(OWN, std::fs::read_to_string(file!()).unwrap()); }}"#
    );
    let run = Project::library(&source)
        .file("src/template.rs", "fn f() -> u8 { 1 + 1 }")
        .audit(&[]);
    assert_eq!(
        (run.code, run.mutants().len()),
        (Some(0), 5),
        "{}",
        run.table()
    );
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[cfg(unix)]
#[test]
fn linked_files_are_mutated_without_writing_through_the_link() {
    use std::os::unix::fs::symlink;

    let outer = "pub fn outer(a: i32) -> i32 { a + 5 }\npub const ONE: i32 = -1;";
    let project = Project::library("pub mod inner; pub mod outer;\n#[test] fn t() { assert_eq!(inner::inner(1) + outer::outer(1), 12); }")
        .file("shared/inner.rs", "pub fn inner(a: i32) -> i32 { a + 5 }");
    std::fs::write(project.outside("outer.rs"), outer).unwrap();
    symlink(
        project.root.join("shared/inner.rs"),
        project.root.join("src/inner.rs"),
    )
    .unwrap();
    symlink("../../outer.rs", project.root.join("src/outer.rs")).unwrap();
    symlink("nowhere", project.root.join("dangling")).unwrap();
    symlink(".", project.root.join("loop")).unwrap();
    let run = project.mantic(&["--compile-time"]);
    assert_eq!(run.code, Some(7), "the constant cannot be judged");
    assert!(
        run.stdout
            .contains("its file is a link out of the workspace")
    );
    assert_eq!(text(run.mutant("- in inner"), "file"), "shared/inner.rs");
    assert_eq!(
        [run.verdict("- in inner"), run.verdict("- in outer")],
        ["caught"; 2]
    );
    assert_eq!(
        std::fs::read_to_string(project.outside("outer.rs")).unwrap(),
        outer
    );
}

#[test]
fn a_second_audit_sees_edits_and_deletions() {
    let project = Project::library("pub fn sum(a: i32, b: i32) -> i32 { a + b }").file(
        "tests/sums.rs",
        "#[test] fn t() { assert_eq!(shop::sum(17, 5), 22); }",
    );
    assert_eq!(project.audit(&[]).verdict("+ with - in sum"), "caught");
    assert_eq!(project.audit(&[]).verdict("+ with - in sum"), "caught");
    project.write(
        "src/lib.rs",
        "pub fn sum(a: i32, b: i32) -> i32 { a * b - 63 }",
    );
    assert_eq!(project.audit(&[]).verdict("* with + in sum"), "caught");
    std::fs::remove_dir_all(project.root.join("tests")).unwrap();
    let run = project.audit(&[]);
    assert_eq!(run.verdict("* with + in sum"), "unreached");
    run.assert_says("there are no tests");
}
