//! The code for macOS, run on Linux with a stand-in for `sandbox-exec`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::project::{CHECKED_SUM, Project, Run};

/// Audits `project` with `script` as `sandbox-exec`.
fn audit_with(script: &str, project: &Project, flags: &[&str]) -> Run {
    let program = project.outside("bin/sandbox-exec");
    fs::create_dir_all(project.outside("bin")).unwrap();
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        project.outside("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = project.mantic_command(flags);
    project.finish(command.env("PATH", path).output().unwrap())
}

#[test]
fn a_sandbox_that_refuses_nothing_or_runs_nothing_stops_the_command() {
    let project = Project::library(CHECKED_SUM);
    let lets_all_through =
        "#!/bin/sh\nwhile [ \"$1\" != /usr/bin/env ]; do shift; done\nexec \"$@\"";
    audit_with(lets_all_through, &project, &[]).assert_fails(1, "was not refused");
    audit_with("#!/bin/sh\n", &project, &[]).assert_fails(1, "a process cannot run in it");
    let run = audit_with("#!/bin/sh\n", &project, &["--no-sandbox"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
}

#[test]
fn mutants_are_caught_limited_and_contained() {
    let source = r#"
pub fn sum(a: u8, b: u8) -> u8 { a + b }
pub fn count_to(end: u64) -> u64 { let mut n = 0; while n < end { n += 1; } n }
pub fn hoard(skips: bool) {
    if skips { return; }
    std::iter::repeat_with(|| vec![1u8; 1 << 26]).take(64).collect::<Vec<_>>();
    std::thread::sleep(std::time::Duration::from_secs(60));
}
pub fn harm(skips: bool) {
    if skips { return; }
    std::fs::write(std::env::var("OUTSIDE").unwrap() + "/decoy", "").unwrap();
}
#[test] fn adds() { std::fs::write("scratch", "").unwrap(); assert_eq!(sum(17, 5), 22); }
#[test] fn counts() { count_to(3); }
#[test] fn hoards() { hoard(true); }
#[test] fn harms() { harm(true); }"#;
    let project = Project::library(source);
    fs::write(project.outside("decoy"), "precious").unwrap();
    let flags = ["--lib", "-F", r"\+ with -|with \*=|skips with false"];
    let run = audit_with(include_str!("../fixtures/sandbox-exec"), &project, &flags);
    assert_eq!(run.catcher("in sum").1, "assertion");
    assert_eq!(run.catcher("in count_to").1, "hang");
    assert_eq!(run.catcher("in hoard").1, "crash");
    assert_eq!(run.mutant("false in harm")["cause"], "refused");
    assert_eq!(fs::read(project.outside("decoy")).unwrap(), b"precious");
}
