//! Systems that have no sandbox and cannot trace tests, as on macOS and Windows.
#![cfg(target_os = "linux")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::project::{Project, Run};

/// One test checks its sum only if a file says so. The other reads nothing.
const LIBRARY: &str = r#"
pub fn sum(a: u8, b: u8) -> u8 { a + b }
pub fn twice(a: u8) -> u8 { a * 2 }
#[test]
fn adds() {
    let sum = sum(3, 4);
    if std::fs::read_to_string("checks.txt").unwrap() == "on" { assert_eq!(sum, 7); }
}
#[test]
fn doubles() { assert_eq!(twice(5), 10); }
"#;

const SUM_MUTANT: &str = "replace + with * in sum";

/// The action that makes a system call fail as if Linux did not have it.
const MISSING: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

/// Has Linux take seccomp's `action` on each `call` that the command or its children make.
pub(crate) fn intercept(command: &mut Command, call: libc::c_long, action: u32) {
    // SAFETY: it only makes system calls.
    unsafe { command.pre_exec(move || install_filter(call, action)) };
}

fn install_filter(call: libc::c_long, action: u32) -> io::Result<()> {
    let instruction = |code: u32, skip_unless_equal: u8, k: u32| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_unless_equal,
        k,
    };
    let mut code = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32),
        instruction(libc::BPF_RET, 0, action),
        instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = libc::sock_fprog {
        len: code.len() as u16,
        filter: code.as_mut_ptr(),
    };
    // SAFETY: the program outlives the calls.
    let result = unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program)
    };
    match result {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn mantic_without(call: libc::c_long, project: &Project, arguments: &[&str]) -> Run {
    let mut command = project.mantic_command(arguments);
    intercept(&mut command, call, MISSING);
    project.finish(command.output().unwrap())
}

fn audit_untraced(project: &Project) -> Run {
    mantic_without(libc::SYS_seccomp, project, &["--no-sandbox"])
}

#[test]
fn without_a_sandbox_only_what_runs_no_mutant_goes_on_unasked() {
    let project = Project::library(LIBRARY).file("checks.txt", "on");
    for call in [libc::SYS_seccomp, libc::SYS_landlock_create_ruleset] {
        for command in [
            &["audit"][..],
            &["suggest"],
            &["reduce"],
            &["discover", "Type"],
        ] {
            let run = mantic_without(call, &project, command);
            run.assert_fails(1, "the sandbox does not work here");
            run.assert_says("--no-sandbox");
        }
        for command in ["--list", "test"] {
            assert_eq!(mantic_without(call, &project, &[command]).code, Some(0));
        }
        let run = mantic_without(call, &project, &["--no-sandbox"]);
        assert_eq!(run.verdict(SUM_MUTANT), "caught");
    }
}

#[test]
fn a_change_to_any_file_makes_every_test_run_again() {
    let project = Project::library(LIBRARY).file("checks.txt", "on");
    let first = audit_untraced(&project);
    assert_eq!(first.verdict(SUM_MUTANT), "caught");

    let again = audit_untraced(&project);
    again.assert_says("Reused the earlier runs");
    assert_eq!(again.report, first.report);

    project.write("checks.txt", "off");
    let changed = audit_untraced(&project);
    assert_eq!(changed.verdict(SUM_MUTANT), "unnoticed");
    assert!(!changed.stderr.contains("Reus"), "{}", changed.stderr);
}

#[test]
fn a_traced_audit_takes_nothing_from_an_untraced_one() {
    let project = Project::library(LIBRARY).file("checks.txt", "on");
    assert_eq!(audit_untraced(&project).verdict(SUM_MUTANT), "caught");

    project.write("checks.txt", "off");
    assert_eq!(project.audit(&[]).verdict(SUM_MUTANT), "unnoticed");

    // From then on, the runs of the test that reads nothing are kept.
    project.write("checks.txt", "on");
    let traced = project.audit(&[]);
    assert_eq!(traced.verdict(SUM_MUTANT), "caught");
    traced.assert_says("Reused the earlier runs");
}

#[test]
fn a_fixture_that_is_named_like_a_result_is_an_input_too() {
    let library = LIBRARY.replace("checks.txt", "report.json");
    let project = Project::library(&library).file("report.json", "on");
    assert_eq!(audit_untraced(&project).verdict(SUM_MUTANT), "caught");
    project.write("report.json", "off");
    assert_eq!(audit_untraced(&project).verdict(SUM_MUTANT), "unnoticed");
}
