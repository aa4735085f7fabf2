//! Audits that are stopped, or that meet each other.
#![cfg(target_os = "linux")]

use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{CHECKED_SUM, Project};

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
    let mut audit = start(project);
    while !project.outside("started").exists() {
        assert_eq!(audit.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    audit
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
