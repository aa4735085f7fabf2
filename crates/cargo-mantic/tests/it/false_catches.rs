//! A mutant that plain `cargo test` would let pass is never caught, and a catch has the right kind.

use crate::project::Project;

#[test]
fn a_mutant_that_is_only_slower_is_no_hang() {
    let source = "
pub fn triangle(n: u64) -> u64 {
    if n < 1 << 31 { return n * (n + 1) / 2; }
    let mut sum = 0;
    for i in 1..=n { sum += i; }
    sum
}
pub fn fibonacci(n: usize, memo: &mut [u64]) -> u64 {
    if n < 2 { return n as u64; }
    if memo[n] != 0 { return memo[n]; }
    let value = fibonacci(n - 1, memo) + fibonacci(n - 2, memo);
    memo[n] = value;
    value
}
#[test]
fn a_million() { assert_eq!(triangle(1_000_000), 500_000_500_000); }
#[test]
fn the_30th() { assert_eq!(fibonacci(30, &mut [0; 31]), 832_040); }";
    let run = Project::library(source).audit(&["-F", "31 with false|memo.n. = value"]);
    assert_eq!(run.verdict("with false in triangle"), "unnoticed");
    assert_eq!(run.verdict("= value in fibonacci"), "unnoticed");
}

#[test]
fn memory_that_is_only_reserved_is_no_crash_and_lifts_no_limit() {
    let source = "
pub fn buffer(body: usize, header: usize) -> Vec<u8> { vec_of(body + header) }
fn vec_of(size: usize) -> Vec<u8> { vec![0; size] }
pub fn count_to(end: u64) -> u64 { let mut n = 0; while n < end { n += 1; } n }
#[test]
fn has_room() { assert!(buffer(1 << 20, 512).len() >= (1 << 20) + 512); }
#[test]
fn on_a_large_stack() {
    let thread = std::thread::Builder::new().stack_size(512 << 20);
    assert_eq!(thread.spawn(|| count_to(3)).unwrap().join().unwrap(), 3);
}";
    let run = Project::library(source).audit(&["--operators=arithmetic"]);
    assert_eq!(run.verdict("+ with * in buffer"), "unnoticed");
    assert_eq!(run.catcher("+= with *= in count_to").1, "hang");
}

#[test]
fn a_recursion_that_fits_without_probes_is_no_crash() {
    let source = "
pub fn depth(n: u32, limit: u32) -> u32 {
    if n >= limit || n + 1 == 0 || n ^ 1 == n || n | 1 < n || n & 1 > n { return n; }
    depth(n + 1, limit)
}
pub fn limit() -> u32 { 10_001 - 10_000 }
#[test]
fn recurses() { assert!(depth(0, limit()) > 0); }";
    let project = Project::library(source);
    let run = project.audit(&["-F", r"with \+ in limit"]);
    assert_eq!(run.verdict("in limit"), "unnoticed");
    assert!(project.passes_with(run.mutant("in limit")));
}

#[test]
fn a_failure_in_a_library_that_a_test_calls_is_an_assertion_and_an_exit_is_none() {
    let source = "
pub fn answer() -> u32 { 42 }
pub fn workers(n: u32) -> u32 { if n == 0 { std::process::exit(2); } n }
pub fn first(items: &[u8]) -> Vec<u8> { items.to_vec().split_off(2 - 1) }
#[test]
fn answers() { expectations::equal(answer(), 42); }
#[test]
fn asserts_nothing() { workers(4); first(&[1]); }";
    // As in libraries that check a command's output, the panic is raised within `std`.
    let library =
        "pub fn equal(a: u32, b: u32) { (a == b).then_some(()).ok_or(a).unwrap_or_else(fail) }
        fn fail(a: u32) { Some(a).map(std::panic::panic_any::<u32>); }";
    let manifest = "package = { name = 'expectations', edition = '2024' }";
    let run = Project::package(
        2024,
        "[dev-dependencies]\nexpectations.path = '../expectations'",
    )
    .file("src/lib.rs", source)
    .file("../expectations/Cargo.toml", manifest)
    .file("../expectations/src/lib.rs", library)
    .audit(&[]);
    assert_eq!(run.catcher("answer -> u32 with 0").1, "assertion");
    assert_eq!(run.catcher("- with + in first").1, "panic");
    assert_eq!(run.catcher("n == 0 with true in workers").1, "crash");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_loop_is_a_proven_hang_only_if_nothing_can_end_it() {
    let source = "
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};
pub fn count_to(end: u64) -> u64 { let mut n = 0; while n < end { n += 1; } n }
pub fn spin_on_clock(skips: bool) {
    if skips { return; }
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(200) { count_to(1); }
}
pub fn spin_on_thread(skips: bool) {
    if skips { return; }
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_millis(200));
        IS_DONE.store(true, SeqCst);
    });
    while !IS_DONE.load(SeqCst) {}
}
#[test] fn counts() { count_to(3); }
#[test] fn skips_the_clock() { spin_on_clock(true); }
#[test] fn skips_the_thread() { spin_on_thread(true); }";
    let project = Project::library(source);
    let run = project.audit(&["-F", "skips with false"]);
    assert_eq!(run.verdict("in spin_on_clock"), "unnoticed");
    assert_eq!(run.verdict("in spin_on_thread"), "unnoticed");

    let run = project.audit(&["-F", r"with \*= in count_to"]);
    assert_eq!(run.catcher("in count_to").1, "hang");
    let log = std::fs::read_to_string(project.outside("report/debug.log")).unwrap();
    assert!(!log.contains("scheduling Stalled"), "{log}");
}
