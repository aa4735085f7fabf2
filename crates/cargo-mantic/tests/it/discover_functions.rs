//! `cargo mantic discover` on a whole crate, and with `--against`.

use crate::discover::{discover, suspect, texts};
use crate::project::{Project, text};

const CALLS: &str = "--calls=30000";

fn codec(is_buggy: bool) -> String {
    format!(
        "{}\nconst BUGGY: bool = {is_buggy};\n",
        include_str!("../subjects/codec.rs")
    )
}

/// Each test fails in the project as it is, and passes with `source` as its library.
fn assert_tests_need(project: &Project, source: &str, tests: &[&str]) {
    let assert_result = |result: String| {
        let output = project
            .command(env!("CARGO"))
            .args(["test", "--test=found"])
            .output()
            .unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(&result),
            "{output:?}"
        );
    };
    project.write("tests/found.rs", tests.concat());
    assert_result(format!("0 passed; {} failed", tests.len()));
    project.write("src/lib.rs", source);
    assert_result(format!("{} passed; 0 failed", tests.len()));
}

#[test]
fn the_bugs_of_functions_are_found_with_nothing_named() {
    let project = Project::library(&codec(true));
    let before = project.files();
    let run = discover(&project, &[CALLS]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert!(project.files() == before, "discovery changed the project");
    assert!(text(suspect(&run, "`parse_port` panics"), "test").contains("\"port=\""));
    suspect(&run, "decode(&encode(a))");
    suspect(&run, "unpack(&pack(a))");
    assert_eq!(texts(&run, "not_driven", "name"), ["later"]);
    assert_eq!(discover(&project, &[CALLS]).report, run.report);
    assert_tests_need(&project, &codec(false), &texts(&run, "suspects", "test"));
}

#[test]
fn correct_functions_have_laws_and_no_suspects() {
    let run = discover(&Project::library(&codec(false)), &[CALLS]);
    assert_eq!(run.code, Some(0), "{}{}", run.stderr, run.stdout);
    let laws = texts(&run, "laws", "text");
    assert!(
        laws.iter().any(|law| law.contains("decode(&encode(a))")),
        "{laws:?}"
    );
    assert!(
        run.stdout.contains("7 of 8 functions driven (87%)"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_change_of_behaviour_is_a_difference_and_a_change_of_form_is_none() {
    let base = "pub fn fee(total: u32) -> u32 { if total > 4711 { 0 } else { 5 } }
pub fn initial(name: &str) -> Option<char> { name.chars().next() }";
    let changed = "pub fn fee(total: u32) -> u32 { if total >= 4711 { 0 } else { 5 } }
pub fn initial(name: &str) -> Option<char> { name.char_indices().map(|it| it.1).min_by_key(|_| 0) }";
    let project = Project::library(base);
    for step in [&["init"][..], &["add", "."], &["commit", "-m", "base"]] {
        project.git(step);
    }
    project.write("src/lib.rs", changed);
    let run = discover(&project, &["--against=HEAD", CALLS]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert_eq!(
        texts(&run, "differences", "text"),
        ["`fee(4711)` gives `5` in HEAD, and now gives `0`"]
    );

    let id = texts(&run, "differences", "id")[0];
    project.write(
        ".cargo/mantic.toml",
        format!("accept_suspects = [{{ id = '{id}', reason = 'meant' }}]"),
    );
    let again = discover(&project, &["--against=HEAD", CALLS]);
    assert_eq!(again.code, Some(0), "{}{}", again.stderr, again.stdout);
    discover(&project, &["--against=@1.2"]).assert_fails(1, "a release has three numbers");
    discover(&project, &["--against=nowhere"]).assert_fails(1, "cannot use --against nowhere");
    assert_tests_need(&project, base, &texts(&run, "differences", "test"));
}
