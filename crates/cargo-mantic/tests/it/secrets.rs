//! The value of a secret variable reaches no file and no screen.

use std::process::Command;

use crate::project::{Project, Run};

const TOKEN: &str = "made-up-8d1f60c27ab94e35";

fn command(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.mantic_command(arguments);
    command.env("API_TOKEN", TOKEN);
    command
}

fn run(project: &Project, arguments: &[&str]) -> Run {
    let run = project.finish(command(project, arguments).output().unwrap());
    assert!(
        !format!("{}{}", run.stdout, run.stderr).contains(TOKEN),
        "{}",
        run.stderr
    );
    assert_is_in_no_file(project);
    run
}

/// Looks for the token as text, and as the list of bytes that JSON makes of an `OsString`.
#[track_caller]
fn assert_is_in_no_file(project: &Project) {
    let bytes = Vec::from_iter(TOKEN.bytes().map(|byte| byte.to_string())).join(",");
    let token = regex::bytes::Regex::new(&format!("{TOKEN}|{bytes}")).unwrap();
    for entry in walkdir::WalkDir::new(project.outside(""))
        .into_iter()
        .flatten()
    {
        if entry.file_type().is_file() {
            let content = std::fs::read(entry.path()).unwrap_or_default();
            assert!(!token.is_match(&content), "{entry:?}");
        }
    }
}

#[test]
fn a_failure_that_prints_it_is_masked() {
    let source = |sum: u8| {
        format!(
            r#"pub fn sum(a: u8, b: u8) -> u8 {{ a + b }}
#[test]
fn adds() {{
    let token = std::env::var("API_TOKEN").unwrap();
    assert!(!std::path::Path::new(&token).exists());
    assert!(sum(17, 5) == {sum}, "wrong for {{token}}");
}}"#
        )
    };
    let project = Project::library(&source(22));
    let passing = run(&project, &[]);
    assert_eq!(
        passing.mutants()[0]["caught_by"][0]["message"],
        "wrong for ***"
    );
    project.write("src/lib.rs", source(0));
    run(&project, &[]).assert_fails(4, "wrong for ***");
}

#[test]
fn a_suggestion_never_pins_it() {
    let project = Project::library(
        r#"pub fn header(token: &str) -> String { format!("Bearer {token}") }
pub fn sum(a: u8, b: u8) -> u8 { a + b }
#[test]
fn calls() {
    let header = header(&std::env::var("API_TOKEN").unwrap());
    let sum = sum(17, 5);
    let _ = (header, sum);
}"#,
    );
    assert_eq!(run(&project, &["suggest", "--write"]).code, Some(0));
    let source = std::fs::read_to_string(project.root.join("src/lib.rs")).unwrap();
    assert!(source.contains("22"), "{source}");
}

/// So nothing is left even if every process is killed at once.
#[test]
fn the_environment_is_never_on_disk() {
    let project = Project::library(
        r#"/// ```
/// let outside = std::env::var("OUTSIDE").unwrap();
/// assert!(std::env::var("API_TOKEN").is_ok());
/// std::fs::write(format!("{outside}/started"), "").unwrap();
/// while !std::fs::exists(format!("{outside}/go")).unwrap() { std::thread::sleep(std::time::Duration::from_millis(10)); }
/// ```
pub struct Documented;"#,
    );
    let mut audit = project.start_until(command(&project, &[]), || {
        project.outside("started").exists()
    });
    let search = std::panic::catch_unwind(|| assert_is_in_no_file(&project));
    std::fs::write(project.outside("go"), "").unwrap();
    assert!(audit.wait().unwrap().success() && search.is_ok());
}
