//! The command, and the tests under it, are ordinary processes.

use std::fs;
use std::os::unix::process::CommandExt;

use crate::project::{CHECKED_SUM, Project};

const FLAGS: [&str; 3] = ["-F", r"\+ with -", "--lib"];

/// A library whose test first does `step`, with `items` beside it.
fn library_that(step: &str, items: &str) -> Project {
    let test = CHECKED_SUM.replace("assert_eq", &format!("{step}; assert_eq"));
    Project::library(&format!("{test}{items}"))
}

#[test]
fn a_hang_up_that_was_to_be_ignored_is_ignored() {
    let script = r#"fn main() {
        let outside = std::path::PathBuf::from(std::env::var("OUTSIDE").unwrap());
        std::fs::write(outside.join("begun"), "").unwrap();
        while !outside.join("sent").exists() { std::thread::yield_now(); }
    }"#;
    let project = Project::library(CHECKED_SUM).file("build.rs", script);
    let mut command = project.mantic_command(&FLAGS);
    // SAFETY: it is one system call.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            Ok(())
        })
    };
    let audit = project.start_until(command, || project.outside("begun").exists());
    // SAFETY: the process is this test's own child, and has not been reaped.
    unsafe { libc::kill(audit.id() as i32, libc::SIGHUP) };
    fs::write(project.outside("sent"), "").unwrap();
    let run = project.finish(audit.wait_with_output().unwrap());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
}

#[test]
fn a_build_can_ask_on_the_terminal() {
    let script = r#"use std::io::BufRead;
    fn main() {
        let mut terminal = std::io::BufReader::new(std::fs::File::open("/dev/tty").unwrap());
        assert_eq!(terminal.lines().next().unwrap().unwrap(), "answer");
    }"#;
    let project = Project::library(CHECKED_SUM).file("build.rs", script);
    fs::write(project.outside("typed"), "answer\n").unwrap();
    let mut in_a_terminal = project.command("script");
    in_a_terminal
        .args(["-qec", r#""$MANTIC" --lib"#, "/dev/null"])
        .env("MANTIC", env!("CARGO_BIN_EXE_cargo-mantic"))
        .stdin(fs::File::open(project.outside("typed")).unwrap());
    let output = in_a_terminal.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}

#[test]
fn a_test_can_start_a_session() {
    let project = library_that(
        "assert!(setsid() > 0)",
        r#"unsafe extern "C" { safe fn setsid() -> i32; }"#,
    );
    assert_eq!(project.audit(&FLAGS).catcher("in sum").1, "assertion");
}

#[test]
fn a_thread_that_starts_before_main_is_there_in_every_run() {
    let items = r#"
#[cfg(test)]
mod early {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static IS_ASKED: AtomicBool = AtomicBool::new(false);
    #[used]
    #[unsafe(link_section = ".init_array.00001")]
    static START: extern "C" fn() = start;
    extern "C" fn start() {
        std::thread::spawn(|| loop {
            IS_ASKED.store(false, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(1));
        });
    }
    pub fn ask() {
        IS_ASKED.store(true, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(5));
        assert!((0..500).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            !IS_ASKED.load(SeqCst)
        }));
    }
}"#;
    let run = library_that("early::ask()", items).audit(&["-j1", "--lib"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn an_audit_inside_an_audited_test_has_a_table_and_a_runtime_of_its_own() {
    let project = Project::library(CHECKED_SUM);
    let has_compiled_runtime = || {
        let log = fs::read_to_string(project.outside("report/debug.log")).unwrap();
        log.contains("--crate-name __mantic")
    };
    let alone = project.audit(&[]);
    assert!(!has_compiled_runtime());

    let (outer_table, untouched) = (project.outside("outer-table"), vec![0; 1 << 16]);
    fs::write(&outer_table, &untouched).unwrap();
    let mut command = project.mantic_command(&["--no-cache"]);
    command.env("MANTIC_TABLE_PATH", &outer_table);
    let inside = project.finish(command.output().unwrap());
    assert_eq!(inside.table(), alone.table());
    assert!(has_compiled_runtime());
    assert!(fs::read(outer_table).unwrap() == untouched);
}
