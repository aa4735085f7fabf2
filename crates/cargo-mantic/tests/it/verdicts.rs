//! Each verdict and each kind of oracle, when it applies and when it does not.

use expect_test::expect;

use crate::project::{CHECKED_SUM, Project, text};

#[test]
fn each_survivor_is_told_what_it_lacks() {
    let source = "
pub fn checked(a: i32, b: i32) -> i32 { a + b }
pub fn unchecked(a: i32, b: i32) -> i32 { a + b }
pub fn is_adult(age: u32) -> bool { age > 17 }
pub fn both(a: bool, b: bool) -> bool { a && b }
pub fn both_unchecked(a: bool, b: bool) -> bool { a && b }
pub fn untested(a: i32) -> i32 { -a }
pub fn greet(name: String) -> String { name + \"!\" }
pub const LIMIT: i32 = -1;
#[test]
fn some() {
    assert_eq!(checked(17, 5), 22);
    unchecked(17, 5);
    assert!(is_adult(30) && !is_adult(3));
    assert!(both(true, true) && !both(false, false));
    both_unchecked(false, true);
}";
    let run = Project::library(source).audit(&["--operators=arithmetic,comparison,logic,unary"]);
    expect![[r#"
        caught     src/lib.rs:2:43: replace + with - in checked
        caught     src/lib.rs:2:43: replace + with * in checked
        unnoticed  src/lib.rs:3:45: replace + with - in unchecked
        unnoticed  src/lib.rs:3:45: replace + with * in unchecked
        caught     src/lib.rs:4:41: replace > with == in is_adult
        caught     src/lib.rs:4:41: replace > with < in is_adult
        uninfected src/lib.rs:4:41: replace > with >= in is_adult
        uninfected src/lib.rs:5:43: replace && with || in both
        unnoticed  src/lib.rs:6:53: replace && with || in both_unchecked
        unreached  src/lib.rs:7:34: delete - in untested
        unviable   src/lib.rs:8:45: replace + with - in greet
        unviable   src/lib.rs:8:45: replace + with * in greet
        skipped    src/lib.rs:9:24: delete -
    "#]]
    .assert_eq(&run.table());
    expect![[r#"
        unreached  17bc05238739 src/lib.rs:7:34: delete - in untested
        uninfected 1db580bdb13e src/lib.rs:4:41: replace > with >= in is_adult (needs an input where `age` equals `17`)
        uninfected 88725cb8f572 src/lib.rs:5:43: replace && with || in both (needs an input where just one of `a` and `b` is true)
        unnoticed  c1084381ef4d src/lib.rs:3:45: replace + with - in unchecked
        unnoticed  e6efd04d5cab src/lib.rs:3:45: replace + with * in unchecked
        unnoticed  b3f556c70123 src/lib.rs:6:53: replace && with || in both_unchecked
        13 mutants, 1 test: 4 caught, 3 unnoticed, 2 uninfected, 1 unreached, 2 unviable, 1 skipped
        Caught by an oracle: 4 assertion
        Skipped without --compile-time, which builds each by itself: 1 mutant
        Score: 40.0% (4 of 10)
    "#]].assert_eq(&run.stdout);
    assert_eq!(
        text(run.mutant("+ with - in unchecked"), "infection"),
        "observed"
    );
    assert_eq!(
        text(run.mutant("> with >= in is_adult"), "infection"),
        "none"
    );
    assert_eq!(run.code, Some(2));
}

#[test]
fn a_project_whose_tests_catch_everything_exits_with_0() {
    let run = Project::library(CHECKED_SUM).audit(&[]);
    assert_eq!(
        run.catcher("+ with - in sum"),
        ("shop::lib adds", "assertion")
    );
    assert!(
        run.stdout.ends_with("Score: 100.0% (5 of 5)\n"),
        "{}",
        run.stdout
    );
    assert_eq!(run.code, Some(0));
}

#[test]
fn implicit_oracles_are_told_from_assertions() {
    let source = "
pub fn last(items: &[u8]) -> u8 { items[items.len() - 1] }
pub fn count_down(mut n: i64) { while n != 0 { n = n.wrapping_sub(3 - 2); } }
pub fn depth(n: u64) -> u64 { if n == 0 { 0 } else { depth(n / 2).wrapping_add(1) } }
pub fn buffer(blocks: usize) -> usize { let size = (1 << 20) / blocks; vec![1u8; size].len() }
pub fn swallowed(mut n: u64) { while n > 0 { n >>= 1; } }
#[test]
fn only_calls() { last(&[1]); count_down(2); depth(9); }
#[test]
fn allocates() { buffer(4096); }
#[test]
fn ignores_panics() { while std::panic::catch_unwind(|| swallowed(4)).is_err() {} }
";
    let run = Project::library(source).audit(&[]);
    assert_eq!(run.catcher("- with + in last").1, "panic");
    assert_eq!(run.catcher("- with + in count_down").1, "hang");
    assert_eq!(run.catcher("n == 0 with false in depth").1, "crash");
    assert_eq!(run.catcher("> with >= in swallowed").1, "hang");
    assert_eq!(run.verdict("- with / in count_down"), "uninfected");
    assert_eq!(run.verdict("<< with >> in buffer"), "unnoticed");
    if cfg!(target_os = "linux") {
        assert_eq!(run.catcher("/ with * in buffer").1, "crash");
    }
}

#[test]
fn a_long_wait_is_a_timeout_which_is_cached_and_which_any_catch_outranks() {
    let source = "
pub fn answer(reply: &std::sync::mpsc::Sender<u8>) { reply.send(1).unwrap(); }
#[test]
fn waits() {
    let (reply, wait) = std::sync::mpsc::channel();
    answer(&reply);
    wait.recv_timeout(std::time::Duration::from_secs(3600)).unwrap();
}
";
    let project = Project::library(source);
    let audit = || project.audit(&["--timeout=2", "--operators=body"]);
    let run = audit();
    assert_eq!(run.verdict("replace answer with ()"), "timeout");
    assert_eq!(run.code, Some(3));

    let again = audit();
    again.assert_says("Reused the earlier runs of 1 mutant");
    assert_eq!(again.code, Some(3));

    let check = "#[test] fn checks() {
        let (reply, wait) = std::sync::mpsc::channel();
        answer(&reply);
        wait.try_recv().unwrap();
    }";
    project.write("src/lib.rs", format!("{source}{check}"));
    assert_eq!(audit().catcher("answer with ()").0, "shop::lib checks");
}

/// The audit would take an hour if the timeout had to run out.
#[cfg(target_os = "linux")]
#[test]
fn a_deadlock_is_a_hang_at_once_and_a_long_wait_is_none() {
    let source = "
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Sender, channel};
pub fn answer(reply: &Sender<u8>) { reply.send(1).unwrap(); }
pub fn patience() -> i32 { 1 }
unsafe extern \"C\" {
    safe fn epoll_create1(flags: i32) -> i32;
    safe fn epoll_wait(file: i32, events: &mut [u64; 2], count: i32, milliseconds: i32) -> i32;
}
#[test]
fn polls() { epoll_wait(epoll_create1(0), &mut [0; 2], 1, patience()); }
pub fn greet(mut to: &UnixStream) { to.write_all(&[1]).unwrap(); }
#[test]
fn reads_its_own_socket() {
    let (near, mut far) = UnixStream::pair().unwrap();
    greet(&near);
    far.read_exact(&mut [0]).unwrap();
}
pub fn delay() -> u64 { 300 - 299 }
#[test]
fn waits() { let (reply, wait) = channel(); answer(&reply); wait.recv().unwrap(); }
#[test]
fn waits_for_a_sleeper() {
    let pause = std::time::Duration::from_millis(delay());
    std::thread::spawn(move || std::thread::sleep(pause)).join().unwrap();
}
#[test]
fn waits_for_a_child() {
    let pause = format!(\"0.{:03}\", delay());
    let sleep = move || std::process::Command::new(\"sleep\").arg(pause).status();
    std::thread::spawn(sleep).join().unwrap().unwrap();
}
";
    let run = Project::library(source).audit(&["--timeout=3600"]);
    assert_eq!(run.catcher("replace answer with ()").1, "hang");
    assert_eq!(run.catcher("replace patience -> i32 with -1").1, "hang");
    assert_eq!(run.catcher("replace greet with ()").1, "hang");
    assert_eq!(run.verdict("replace - with + in delay"), "unnoticed");
}

#[test]
fn the_matrix_has_every_test_that_reaches_infects_and_catches() {
    let source = format!(
        "{CHECKED_SUM}
#[test] fn adds_too() {{ assert_eq!(sum(1, 2), 3); }}
#[test] fn calls() {{ sum(1, 2); }}
#[test] fn adds_zero() {{ assert_eq!(sum(1, 0), 1); }}
#[test] fn idles() {{}}"
    );
    let run = Project::library(&source).audit(&["--matrix"]);
    let mutant = run.mutant("+ with - in sum");
    let length = |field: &str| mutant[field].as_array().unwrap().len();
    assert_eq!(
        ["reached_by", "infected_by", "caught_by"].map(length),
        [4, 3, 2]
    );
}

#[test]
fn what_only_the_compiler_runs_is_skipped_unless_asked_for() {
    let source = "
const fn double(n: u32) -> u32 { n << 1 }
pub const SIX: u32 = double(3);
pub const UNCHECKED: u32 = 8 >> 1;
#[test]
fn six() { assert_eq!(SIX, 6); }
";
    let project = Project::library(source);
    let run = project.audit(&["--operators=bitwise"]);
    assert_eq!(run.verdict("in double"), "skipped");
    assert!(
        run.stdout.contains("--compile-time") && run.stdout.contains("There is no score"),
        "{}",
        run.stdout
    );
    assert_eq!(run.code, Some(0));

    let run = project.audit(&["--operators=bitwise", "--compile-time"]);
    assert_eq!(run.catcher("in double"), ("shop::lib six", "assertion"));
    assert_eq!(run.verdict("replace >> with <<"), "unnoticed");
}

#[test]
fn a_test_that_passes_only_with_probes_catches_nothing_in_a_mutants_own_build() {
    let source = "
pub const SIX: u32 = 3 << 1;
pub const UNCHECKED: u32 = 8 >> 1;
pub fn place() -> u32 { column!() }
#[test]
fn is_moved_by_a_probe() { assert!(place() > 30); }
#[test]
fn six() { std::thread::sleep(std::time::Duration::from_millis(5)); assert_eq!(SIX, 6); }
";
    let run = Project::library(source).mantic(&["--operators=bitwise", "--compile-time"]);
    let catcher = run.catcher("replace << with >>");
    assert_eq!(catcher, ("shop::lib six", "assertion"));
    let reason = text(run.mutant("replace >> with <<"), "reason");
    assert!(reason.contains("even without it"), "{reason}");
}

#[test]
fn only_the_deletion_that_leaves_a_variable_moved_is_unviable() {
    let project = Project::library(
        "pub fn join(words: &[&str]) -> String {
            let mut text = String::new();
            let end;
            if words.is_empty() { end = '?'; } else { end = '.'; }
            for word in words {
                match *word {
                    \"a\" => { text = text.repeat(2); }
                    \"b\" => { text = text + \"b\"; }
                    \"c\" => { text = text + \"c\"; }
                    _ => { let length = text.into_bytes().len(); text = length.to_string(); }
                }
            }
            format!(\"{text}{end}\")
        }
        #[test] fn works() { assert_eq!(join(&[\"b\", \"d\", \"c\", \"a\"]), \"1c1c.\"); }",
    );
    expect![[r#"
        unviable   src/lib.rs:4:35: delete statement end = '?' in join
        unviable   src/lib.rs:4:55: delete statement end = '.' in join
        caught     src/lib.rs:7:30: delete statement text = text.repeat(2) in join
        caught     src/lib.rs:8:30: delete statement text = text + "b" in join
        caught     src/lib.rs:9:30: delete statement text = text + "c" in join
        unviable   src/lib.rs:10:66: delete statement text = length.to_string() in join
    "#]]
    .assert_eq(&project.audit(&["--operators=statement"]).table());
}

#[test]
fn slow_tests_are_optimised_and_keep_their_checks() {
    // Many mutants wait for a test that is slow only when it passes.
    let sums: String = (0..40)
        .map(|number| format!("assert_eq!(sum{number}(5), 8);"))
        .collect();
    let functions: String = (0..40)
        .map(|number| format!("pub fn sum{number}(a: u8) -> u8 {{ a + 3 }}\n"))
        .collect();
    let source = format!(
        "{functions}
        pub fn count(turns: u32) -> u32 {{ let mut done = 0; while done < turns {{ done += 1; }} done }}
        pub fn overflows(a: u8) -> u8 {{ a + 1 }}
        pub fn asserts(a: u8) {{ let next = a + 2; debug_assert!(next > a); }}
        #[test] fn slow() {{
            {sums}
            assert_eq!(count(200_000), 200_000);
            overflows(0);
            asserts(5);
            let started = std::time::Instant::now();
            while started.elapsed().as_millis() < 400 {{}}
        }}"
    );
    // Cargo is asked for this member's tests too, but nobody waits for them.
    let project = Project::empty()
        .file("src/lib.rs", source)
        .file(
            "other/Cargo.toml",
            "package = { name = 'other', edition = '2024' }",
        )
        .file("other/src/lib.rs", "#[test] fn quick() {}");
    let manifest = "package = { name = 'shop', edition = '2024' }\nworkspace.members = ['other']";
    project.write("Cargo.toml", manifest);
    let run = project.audit(&["--workspace", "--operators=arithmetic"]);
    run.assert_says("86 mutants with the slow tests");
    assert_eq!(run.catcher("replace + with - in overflows").1, "panic");
    assert_eq!(run.catcher("replace + with - in asserts").1, "panic");
    assert_eq!(run.catcher("replace += with *= in count").1, "hang");
    assert_eq!(run.catcher("replace + with * in sum39").1, "assertion");
    assert_eq!(run.verdict("replace + with * in overflows"), "unnoticed");
    let again = project.audit(&["--workspace", "--operators=arithmetic"]);
    again.assert_says("Reused the earlier runs of 86 mutants");
}

#[test]
fn tests_that_share_a_process_give_the_verdicts_of_their_own_runs() {
    let quiet =
        |number: u8| format!("#[test] fn t{number}() {{ label(1); leave(1); unseen(1); }}\n");
    let source = format!(
        "pub fn label(a: i8) -> i8 {{ -a }}
        pub fn unseen(a: i8) -> i8 {{ -a }}
        pub fn leave(a: i8) -> i8 {{ -a }}
        {}
        #[test] fn u_ends_the_process() {{
            std::thread::sleep(std::time::Duration::from_millis(5));
            if leave(1) > 0 {{ std::process::exit(0) }}
        }}
        #[test] fn v_checks() {{
            std::thread::sleep(std::time::Duration::from_millis(8));
            assert_eq!((label(1), leave(1)), (-1, -1));
        }}",
        String::from_iter((0..8).map(quiet))
    );
    let project = Project::library(&source);
    let run = project.audit(&["--operators=unary"]);
    assert_eq!(run.verdict("in unseen"), "unnoticed");
    assert_eq!(run.catcher("in label").0, "shop::lib v_checks");
    assert_eq!(run.catcher("in leave").0, "shop::lib v_checks");
    let log = std::fs::read_to_string(project.outside("report/debug.log")).unwrap();
    assert!(
        log.contains(" --exact --test-threads 1 t"),
        "no batch has run"
    );
}

#[test]
fn a_doctest_that_hangs_is_optimised_too() {
    let source = "/// ```\n/// assert_eq!(shop::halvings(8), 3);\n/// ```
        pub fn halvings(mut size: u64) -> u64 {
            let mut count = 0_u64;
            while size > 1 { size /= 2; count = count.wrapping_add(1); }
            count
        }";
    let project = Project::package(2021, "").file("src/lib.rs", source);
    let run = project.audit(&["-F", "delete statement size"]);
    run.assert_says("1 mutant with the slow tests");
    assert_eq!(run.catcher("in halvings").1, "hang");
}
