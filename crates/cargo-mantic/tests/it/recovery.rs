//! Audits that are stopped, or that meet each other.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{CHECKED_SUM, LOG, Project, Run, text};
use crate::untraced::intercept;

/// A project with a test that litters the tree, and then waits while the file `hold` exists.
fn waiting_project() -> Project {
    let test = r#"
#[test]
fn waits() {
    let outside = std::path::PathBuf::from(std::env::var("OUTSIDE").unwrap());
    std::fs::File::create_new("litter").unwrap();
    std::fs::write(outside.join("started"), "").unwrap();
    while outside.join("hold").exists() { std::thread::sleep(std::time::Duration::from_millis(10)); }
}"#;
    let project = Project::library(&format!("{CHECKED_SUM}{test}"));
    std::fs::write(project.outside("hold"), "").unwrap();
    project
}

fn start(project: &Project) -> Child {
    project
        .mantic_command(&[])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn start_and_await_the_test(project: &Project) -> Child {
    project.start_until(project.mantic_command(&[]), || {
        project.outside("started").exists()
    })
}

fn release(project: &Project) {
    std::fs::remove_file(project.outside("hold")).unwrap();
}

#[test]
fn an_interrupt_leaves_no_child_and_the_next_audit_works() {
    let project = waiting_project();
    let before = project.files();
    let audit = start_and_await_the_test(&project);
    kill_process(Pid::from_child(&audit), Signal::INT).unwrap();
    project
        .finish(audit.wait_with_output().unwrap())
        .assert_fails(130, "interrupted");
    assert!(project.processes().is_empty());
    assert!(project.files() == before);
    release(&project);
    assert_eq!(project.audit(&[]).code, Some(0));
}

/// About one kill in five finds a child that has not started its program yet.
#[test]
fn a_kill_while_tests_are_being_started_leaves_nothing_that_holds_the_lock() {
    let project = Project::library(CHECKED_SUM);
    for delay in 0..8 {
        let mut audit = start(&project);
        let mut lines = BufReader::new(audit.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("Running")));
        std::thread::sleep(Duration::from_millis(delay));
        audit.kill().unwrap();
        audit.wait().unwrap();
        let lock = project
            .root
            .join("target/mantic")
            .read_dir()
            .unwrap()
            .flatten()
            .map(|it| it.path().join("lock"))
            .find(|it| it.exists());
        let lock = std::fs::File::open(lock.unwrap()).unwrap();
        wait_until(|| lock.try_lock().is_ok());
    }
}

#[test]
fn after_a_kill_the_next_audit_starts_from_a_clean_copy() {
    let project = waiting_project();
    let mut audit = start_and_await_the_test(&project);
    audit.kill().unwrap();
    audit.wait().unwrap();
    release(&project);
    assert_eq!(project.audit(&[]).code, Some(0));
}

#[test]
fn a_second_audit_waits_for_the_first() {
    use std::io::{BufRead, BufReader};

    let project = waiting_project();
    let first = start_and_await_the_test(&project);
    let mut second = start(&project);
    let mut line = String::new();
    let mut log = BufReader::new(second.stderr.take().unwrap());
    log.read_line(&mut line).unwrap();
    assert_eq!(line.trim(), "Waiting for another audit of this project");
    release(&project);
    for audit in [first, second] {
        assert_eq!(
            project.finish(audit.wait_with_output().unwrap()).code,
            Some(0)
        );
    }
}

/// The watchdog works by itself, so its results can only be waited for.
#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_kill_ends_a_mutant_and_its_daemon_and_undoes_what_it_has_changed() {
    let project = Project::library(&format!(
        r#"
pub fn sum(a: i32, b: i32) -> i32 {{ a + b }}
#[test]
fn blocks() {{
    use std::io::Write;
    let sum = sum(17, 5);
    std::fs::write(std::env::var("OUTSIDE").unwrap() + "/result", sum.to_string()).unwrap();
    if sum != 22 {{
        std::process::Command::new("setsid").args(["sleep", "600"]).spawn().unwrap();
        {LOG}.write_all(b"blocks").unwrap();
        std::thread::sleep(std::time::Duration::from_secs(600));
    }}
}}"#
    ));
    let command = project.mantic_command(&["-j1", "--timeout=600"]);
    let mut audit = project.start_until(command, || !project.log().is_empty());
    audit.kill().unwrap();
    audit.wait().unwrap();
    wait_until(|| project.processes().is_empty());
    wait_until(|| std::fs::read(project.outside("result")).is_ok_and(|result| result == b"22"));
}

#[test]
fn a_daemon_that_the_build_has_started_outlives_the_audit() {
    let script = r#"fn main() {
    let mut daemon = std::process::Command::new("setsid");
    daemon.args(["sleep", "600"]).stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
    std::fs::write(std::env::var("OUTSIDE").unwrap() + "/daemon", daemon.spawn().unwrap().id().to_string()).unwrap();
}"#;
    let project = Project::library(CHECKED_SUM).file("build.rs", script);
    project.audit(&[]);
    let daemon = std::fs::read_to_string(project.outside("daemon")).unwrap();
    assert_eq!(
        project.processes(),
        [std::path::Path::new("/proc").join(&daemon)]
    );
    kill_process(
        Pid::from_raw(daemon.parse().unwrap()).unwrap(),
        Signal::KILL,
    )
    .unwrap();
}

#[test]
fn a_write_that_is_killed_before_its_first_file_is_in_place_leaves_no_draft() {
    let project =
        Project::library("pub fn f(a: u8) -> u8 { a + 3 }\npub fn g(a: u8) -> u8 { a + 4 }\n")
            .file(
                "tests/f.rs",
                "#[test]\nfn f() {\n    let got = shop::f(2);\n    let _ = got;\n}\n",
            )
            .file(
                "tests/g.rs",
                "#[test]\nfn g() {\n    let got = shop::g(2);\n    let _ = got;\n}\n",
            );
    let before = project.files();
    let mut command = project.mantic_command(&["suggest", "--write"]);
    // Only a draft is ever synced.
    intercept(
        &mut command,
        libc::SYS_fsync,
        libc::SECCOMP_RET_KILL_PROCESS,
    );
    let run = project.finish(command.output().unwrap());
    run.assert_says("2 new assertions");
    assert_eq!(run.code, None);
    wait_until(|| project.files() == before);
}

/// Under each mutant of `second`, its test waits. Those of `first` are caught at once.
fn stalling_project() -> Project {
    Project::library(
        r#"
pub fn first(a: i32, b: i32) -> i32 { a + b }
pub fn second(a: i32) -> i32 { -a }
#[test]
fn sums() { assert_eq!(first(17, 5), 22); }
#[test]
fn negates() {
    if second(1) == 1 { std::thread::sleep(std::time::Duration::from_secs(600)); }
}"#,
    )
}

const STALLING: [&str; 4] = [
    "--operators=arithmetic,unary",
    "--timeout=600",
    "--min-score=1",
    "--jobs=1",
];

#[track_caller]
fn assert_is_open(run: &Run) {
    let open = run.mutant("delete - in second");
    assert_eq!(
        (text(open, "verdict"), text(open, "cause")),
        ("skipped", "open")
    );
    assert!(run.stdout.contains("Still open"), "{}", run.stdout);
    assert!(!run.stdout.contains("100.0%"), "{}", run.stdout);
}

#[test]
fn an_interrupted_audit_reports_what_it_has_and_leaves_the_rest_open() {
    let project = stalling_project();
    let audit = project.start_until(project.mantic_command(&STALLING), || {
        let log = std::fs::read_to_string(project.outside("report/debug.log"));
        log.is_ok_and(|it| it.contains("scheduling"))
    });
    kill_process(Pid::from_child(&audit), Signal::INT).unwrap();
    let run = project.finish(audit.wait_with_output().unwrap());
    run.assert_fails(130, "interrupted");
    assert_is_open(&run);
    assert!(project.processes().is_empty());
}

#[test]
fn max_time_fails_a_gate_only_if_it_runs_out_and_timings_name_the_stages_and_tests() {
    let project = stalling_project();
    project
        .mantic(&["--max-time=0.001"])
        .assert_fails(7, "--max-time ran out");
    let run = project.mantic(
        &[
            &STALLING[..],
            &["--max-time=500", "--timings", "-F", "first"],
        ]
        .concat(),
    );
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    for line in [" s  Building the tests", " s  shop::lib sums, in "] {
        assert!(run.stdout.contains(line), "{}", run.stdout);
    }
}
