//! A mutant that plain `cargo test` would catch never survives, even where probes cannot show it.

use crate::project::Project;

#[test]
fn a_test_that_fails_only_with_probes_still_catches() {
    let source = "
pub fn column(a: u32) -> u32 { a + column!() }
async fn fetch(n: u64) -> u64 { n }
pub async fn total(a: u64, b: u64) -> u64 {
    if a > 1 && fetch(b).await > 2 { a * fetch(b).await + fetch(1).await } else { 0 }
}
pub fn nesting(text: &[u8], at: usize, depth: u32) -> Option<u32> {
    if depth > 10_000 { return None; }
    if at < text.len() && text[at] == b'[' { return nesting(text, at + 1, depth + 1); }
    Some(depth)
}
pub fn untested(a: u32) -> u32 { a + 1 }
#[test]
fn sees_its_column() { assert_eq!(column(1), 37); }
#[test]
fn has_a_small_future() {
    use std::task::{Context, Poll, Waker};
    let future = total(5, 7);
    assert!(size_of_val(&future) <= 80);
    let poll = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(poll, Poll::Ready(36));
}
#[test]
fn has_an_exact_limit() { assert_eq!(nesting(&[b'['; 10_000], 0, 0), Some(10_000)); }";
    let wanted = r"\+ with - in (column|total|untested)|> with >= in nesting";
    let run = Project::library(source).audit(&["-F", wanted]);
    run.assert_says("`shop::lib sees_its_column` fails only");
    assert_eq!(run.catcher("in column").0, "shop::lib sees_its_column");
    assert_eq!(run.catcher("in total").0, "shop::lib has_a_small_future");
    assert_eq!(run.catcher("in nesting").0, "shop::lib has_an_exact_limit");
    assert_eq!(run.verdict("in untested"), "unreached");
}

#[test]
fn a_test_that_builds_the_code_by_itself_still_catches() {
    let test = r#"#[test]
fn prints_ten() {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--example", "sum"])
        .args(["--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/nested")])
        .output();
    assert_eq!(output.unwrap().stdout, b"10\n");
}"#;
    let example = r#"fn main() { println!("{}", shop::total(7, 3)); }"#;
    let run = Project::library("pub fn total(a: u32, b: u32) -> u32 { a + b }")
        .file("examples/sum.rs", example)
        .file("tests/example.rs", test)
        .audit(&["-F", r"\+ with -"]);
    assert_eq!(run.catcher("in total").0, "shop::test/example prints_ten");
}

#[test]
fn tests_that_share_a_process_catch_what_one_leaves_for_the_next() {
    let source = "
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
static OPEN: AtomicU32 = AtomicU32::new(0);
static CALLS: AtomicU32 = AtomicU32::new(0);
pub fn with_slot() -> u32 {
    let n = OPEN.fetch_add(1, SeqCst);
    OPEN.fetch_sub(1, SeqCst);
    CALLS.fetch_add(1, SeqCst);
    n
}
#[test] fn a() { assert_eq!(with_slot(), 0); }
#[test] fn b() { assert_eq!(with_slot(), 0); }";
    let run = Project::library(source)
        .file(".cargo/config.toml", "env.RUST_TEST_THREADS = '1'")
        .audit(&["--operators=statement"]);
    let leak = "OPEN.fetch_sub(1, SeqCst) in with_slot";
    assert_eq!(run.catcher(leak), ("shop::lib b", "assertion"));
    let harmless = "CALLS.fetch_add(1, SeqCst) in with_slot";
    assert_eq!(run.verdict(harmless), "unnoticed");
}

#[test]
fn code_that_a_macro_runs_is_no_survivor_until_its_users_have_been_compiled() {
    let source = r#"
use proc_macro::TokenStream;
#[proc_macro]
pub fn pick(input: TokenStream) -> TokenStream { code(input.is_empty()).parse().unwrap() }
fn code(empty: bool) -> &'static str {
    if empty { "fn nothing() {}" } else { "fn something() {}" }
}
#[test]
fn not_empty() { assert_eq!(code(false), "fn something() {}"); }"#;
    let user = "shop::pick!();\n#[test] fn empty() { nothing(); }";
    let project = Project::package(2024, "[lib]\nproc-macro = true")
        .file("src/lib.rs", source)
        .file("tests/uses.rs", user);
    let run = project.audit(&["--operators=condition"]);
    assert_eq!(run.verdict("empty with true in code"), "caught");
    let (test, _) = run.catcher("empty with false in code");
    assert_eq!(test, "shop::test/uses empty");
}

#[cfg(target_os = "linux")]
#[test]
fn signals_reach_a_test_as_they_do_under_cargo() {
    let source = r#"
pub fn add(a: u32, b: u32) -> u32 { a + b }
pub fn take(a: u32, b: u32) -> u32 { a - b }
unsafe extern "C" {
    safe fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    safe fn siginterrupt(number: i32, interrupts: i32) -> i32;
    safe fn pthread_self() -> usize;
    safe fn pthread_kill(thread: usize, number: i32) -> i32;
    safe fn ualarm(microseconds: u32, interval: u32) -> u32;
    safe fn sem_post(semaphore: *mut [u64; 8]) -> i32;
    safe fn sem_wait(semaphore: *mut [u64; 8]) -> i32;
}
#[test]
fn reads_files_while_signals_come() {
    extern "C" fn ignore(_: i32) {}
    signal(10, ignore);
    siginterrupt(10, 1);
    let own = pthread_self();
    std::thread::spawn(move || loop {
        pthread_kill(own, 10);
        std::thread::sleep(std::time::Duration::from_micros(100));
    });
    (0..500).for_each(|_| drop(std::fs::metadata("Cargo.toml").unwrap()));
    assert_eq!(add(17, 5), 22);
}
#[test]
fn waits_for_an_alarm() {
    static mut RUNG: [u64; 8] = [0; 8];
    extern "C" fn ring(_: i32) { sem_post(&raw mut RUNG); }
    signal(14, ring);
    ualarm(100_000, 0);
    while sem_wait(&raw mut RUNG) != 0 {}
    take(17, 5);
}"#;
    let run = Project::library(source).audit(&["-F", r"\+ with -|- with \+"]);
    assert_eq!(run.catcher("in add").1, "assertion");
    assert_eq!(run.verdict("in take"), "unnoticed");
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}
