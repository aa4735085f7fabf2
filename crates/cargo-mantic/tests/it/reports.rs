//! Stored reports and settings, and what `show` makes of them.
//!
//! The JSON and TOML in `tests/formats` is what released versions write and read, and must never change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect;
use serde_json::{Value, json};

use crate::project::{CHECKED_SUM, Project, text};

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
        let shown = project.mantic(&[&["show", &id[..8]], flags].concat());
        let folder = project.outside("report");
        shown.stdout.replace(folder.to_str().unwrap(), "DIR")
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
        To try it in the real source: cargo mantic show e7997c647fee --diff -o DIR | patch -p1
        If it is harmless: cargo mantic accept e7997c647fee -o DIR --reason '...'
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
fn show_takes_a_line_a_file_or_nothing() {
    let project = with_stored_report();
    let show = |words: &[&str]| project.mantic(&[&["show"], words].concat());
    let line = show(&["src/lib.rs:2"]);
    for mutant in line.mutants() {
        let is_listed = line.stdout.contains(text(mutant, "name"));
        assert_eq!(is_listed, mutant["line"] == 2, "{}", line.stdout);
    }
    assert!(
        line.stdout
            .contains("Add an input where `age` equals `17`.")
    );
    show(&["src/lib.rs:2", "--diff"]).assert_fails(1, "give one of these ids");
    expect![[r#"
        uninfected e7997c647fee src/lib.rs:2:9: replace > with >= in is_adult (needs an input where `age` equals `17`)
        unnoticed  4496b66c51be src/lib.rs:6:7: replace + with - in sum
        unnoticed  7f1536b57dbf src/lib.rs:6:7: replace + with * in sum
    "#]].assert_eq(&show(&[]).stdout);
    assert_eq!(show(&["lib.rs"]).stdout, show(&[]).stdout);
}

#[test]
fn fields_that_a_later_version_adds_are_passed_over() {
    let project = Project::empty();
    for name in ["first", "second"] {
        let stored = fs::read_to_string(fixture(&format!("shard-1-{name}.json"))).unwrap();
        let mut report: Value = serde_json::from_str(&stored).unwrap();
        for object in [
            "",
            "/shard",
            "/tests",
            "/mutants/0",
            "/mutants/0/caught_by/0",
        ] {
            report.pointer_mut(object).unwrap()["later"] = json!({ "a": [1] });
        }
        project.write(format!("{name}/report.json"), report.to_string());
    }
    assert_eq!(
        project
            .mantic(&["merge", "first", "second"])
            .mutants()
            .len(),
        4
    );
}

/// Users keep ids in `accept`, so this table must never change.
#[test]
fn a_mutant_of_each_operator_keeps_its_id() {
    let source = "
#[derive(Default)]
pub struct Pair { pub a: u8, pub b: u8 }
impl Pair {
    pub fn mixed(&mut self, on: bool) -> Pair {
        if !on && self.a < 9 { self.b = self.a & 1; }
        let a = match self.a { 0 => 1, _ => self.b + 2 };
        Pair { a, ..Pair::default() }
    }
}";
    let operators = "--operators=body,arithmetic,bitwise,comparison,logic,unary,match,field,\
                     condition,statement,perturb";
    let run = Project::library(source).audit(&[operators]);
    let mut firsts: BTreeMap<&str, String> = BTreeMap::new();
    for mutant in run.mutants() {
        let line = ["id", "former_id", "name"]
            .map(|it| text(mutant, it))
            .join(" ")
            + "\n";
        firsts.entry(text(mutant, "operator")).or_insert(line);
    }
    expect![[r#"
        513e5f7a2b71 1cf000b9be91 src/lib.rs:7:52: replace + with - in Pair::mixed
        fa0e3b511c12 2f27ab671a4b src/lib.rs:6:48: replace & with | in Pair::mixed
        2a0fcb649ed5 869997d6d6ce src/lib.rs:6:9: replace Pair::mixed -> Pair with Default::default()
        419a729695b7 a5dd6eb47b6c src/lib.rs:6:26: replace < with == in Pair::mixed
        9b5c980591e6 8769d59e3d21 src/lib.rs:6:12: replace condition !on && self.a < 9 with false in Pair::mixed
        02959e2039ac cc7b4897a305 src/lib.rs:8:16: delete field a from struct Pair expression in Pair::mixed
        9ca3058057a6 0bad1be25904 src/lib.rs:6:16: replace && with || in Pair::mixed
        e5f3a294f05a 10e6b57fede1 src/lib.rs:7:32: delete match arm 0 in Pair::mixed
        ca008035f5e7 7b1339d7d577 src/lib.rs:6:41: raise self.b by 1 in Pair::mixed
        bcf89d666c81 f76e3a1a812f src/lib.rs:6:32: delete statement self.b = self.a & 1 in Pair::mixed
        0831951ee552 2e2ec22d5730 src/lib.rs:6:12: delete ! in Pair::mixed
    "#]]
    .assert_eq(&firsts.into_values().collect::<String>());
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
        ("{\"format\": 2}", "it has format 2"),
        ("{\"format\": 2, \"mutants\": []}", "it has format 2"),
        (
            "{\"format\": 1, \"mutants\": [{\"operator\": \"new\"}]}",
            "update Mantic if a newer one wrote it",
        ),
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
