//! Stored reports and settings, and what `show` makes of them.
//!
//! The files in `tests/formats` were written by released versions, and must never change.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect;

use crate::project::{CHECKED_SUM, Project};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/formats")
        .join(name)
}

fn with_stored_report() -> Project {
    let project = Project::empty();
    fs::create_dir(project.outside("report")).unwrap();
    fs::copy(
        fixture("report-1.json"),
        project.outside("report/report.json"),
    )
    .unwrap();
    project
}

#[test]
fn a_report_of_format_1_is_shown() {
    let project = with_stored_report();
    let show = |ending: &str, flags: &[&str]| {
        let stored = project.mantic(&["--version"]);
        let id = stored.mutant(ending)["id"].as_str().unwrap();
        project
            .mantic(&[&["show", &id[..8]], flags].concat())
            .stdout
    };
    expect![[r#"
        uninfected: replace > with >= in is_adult
         --> src/lib.rs:2:9
          |
        2 |     age > 17
          |         ^ replace > with >=

        It never changes a value in the 1 test that ran it:
            shop::lib adults

        Add an input where `age` equals `17`.
        To try it in the real source: cargo mantic show e7997c647fee --diff | patch -p1
        If it is harmless, say so in .cargo/mantic.toml:
            accept = [{ id = "e7997c647fee", reason = "..." }]
    "#]]
    .assert_eq(&show("> with >= in is_adult", &[]));
    expect![[r#"
        caught: replace > with < in is_adult
         --> src/lib.rs:2:9
          |
        2 |     age > 17
          |         ^ replace > with <

        It is caught by:
            shop::lib adults (assertion: assertion failed: is_adult(30))
    "#]]
    .assert_eq(&show("> with < in is_adult", &[]));
    expect![[r#"
        --- a/src/lib.rs
        +++ b/src/lib.rs
        @@ -1,5 +1,5 @@
         pub fn is_adult(age: u32) -> bool {
        -    age > 17
        +    age >= 17
         }

         pub fn sum(a: i32, b: i32) -> i32 {
    "#]]
    .assert_eq(&show("> with >= in is_adult", &["--diff"]));
}

#[test]
fn a_config_of_format_1_is_read() {
    let config = fs::read(fixture("mantic-1.toml")).unwrap();
    let project = Project::package(2024, "[features]\nextra = []").file("src/lib.rs", CHECKED_SUM);
    let run = project.file(".cargo/mantic.toml", config).audit(&[]);
    expect![[r#"
        caught     src/lib.rs:2:37: replace sum -> i32 with 0
        caught     src/lib.rs:2:37: replace sum -> i32 with 1
        caught     src/lib.rs:2:39: replace + with - in sum
        skipped    src/lib.rs:2:39: replace + with * in sum
    "#]]
    .assert_eq(&run.table());
}

#[test]
fn a_report_that_cannot_be_used_says_why() {
    Project::empty()
        .mantic(&["show", "a"])
        .assert_fails(1, "run `cargo mantic` first");
    let project = with_stored_report();
    project
        .mantic(&["show", "xyz"])
        .assert_fails(1, "no mutant `xyz`");
    project
        .mantic(&["show", ""])
        .assert_fails(1, "give more of it");
    for (content, message) in [
        ("{\"format\": 2}", "update Mantic"),
        ("{\"format\": 1, \"mut", "run `cargo mantic` again"),
    ] {
        fs::write(project.outside("report/report.json"), content).unwrap();
        project.mantic(&["show", "a"]).assert_fails(1, message);
    }
}

#[test]
fn the_report_goes_under_the_target_folder_by_default() {
    let project = Project::library(CHECKED_SUM);
    let output = project
        .command(env!("CARGO_BIN_EXE_cargo-mantic"))
        .output()
        .unwrap();
    assert!(output.status.success());
    assert!(
        project
            .root
            .join("target/mantic/report/report.json")
            .is_file()
    );
}
