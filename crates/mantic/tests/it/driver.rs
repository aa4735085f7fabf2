//! Runs, their reports, and stored sequences.

use std::cell::Cell;
use std::process::Command;

use mantic::{FailureKind, drive, oracle};

use crate::outcome::{fires, panic_message};
use crate::wrappers::{finds, passes};

#[oracle(real = Vec<u64>)]
impl Full {
    pub fn new() -> Self;
    #[ensures(self.real.len() < 3 || value < 7)]
    pub fn push(&mut self, value: u64);
    pub fn pop(&mut self) -> Option<u64>;
}

#[test]
fn a_failure_is_shrunk_to_a_test_that_fails() {
    let test = "#[test]\nfn push_regression() {\n    let mut subject = Full::new();\n    \
                subject.push(0);\n    subject.push(0);\n    subject.push(7);\n}";
    for seed in 0..10 {
        finds(drive::<Full>().seed(seed), FailureKind::Postcondition, test);
    }
    let replay = || drive::<Full>().replay("v1 new() push(0) push(0) push(7)");
    fires("Post-condition of push violated", replay);
    assert_eq!(
        panic_message(|| drive::<Full>().run()),
        panic_message(|| drive::<Full>().run())
    );
}

#[test]
fn any_bytes_are_a_run_and_some_find_the_fault() {
    drive::<Full>().run_bytes(&[]);
    drive::<Full>().run_bytes(&[0; 64]);
    let bytes = Vec::from_iter((0..4096_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8));
    fires("Post-condition of push", || {
        drive::<Full>().run_bytes(&bytes)
    });
}

#[oracle(real = u8)]
impl Stored {
    pub fn default() -> Self;
    #[action]
    fn take(&self, text: &str, pair: (i8, Option<f64>), raw: std::net::Ipv4Addr, other: &Self) {
        panic!("{text:?} {pair:?} {raw} {other:?}");
    }
}

#[test]
fn arguments_that_are_no_code_are_printed_as_a_replay_string() {
    let printed = r#".replay("v1 default() take('',[0,0:[]],#'',{default()})");"#;
    finds(drive::<Stored>(), FailureKind::Panic, printed);
}

#[test]
fn a_replay_string_that_does_not_fit_is_refused() {
    for (calls, cause) in [
        ("v3 new()", "reads `v1`"),
        ("v1", "expected a call"),
        ("v1 new() shove(1)", "no operation `shove`"),
        ("v1 new() push(1", "expected `,` or `)`"),
        ("v1 new() push()", "takes 1 arguments, not 0"),
        ("v1 new() push(-1)", "`push(-1)` could not be made"),
        (&format!("v1 push({}", "[".repeat(99_999)), "nest more than"),
    ] {
        let message = panic_message(|| drive::<Full>().replay(calls));
        assert!(message.contains(cause), "{message}");
    }
}

#[oracle(real = Vec<u8>)]
impl Impossible {
    pub fn new() -> Self;
    pub fn len(&self) -> usize;
    #[requires(!self.real.is_empty())]
    pub fn pop(&mut self) -> Option<u8>;
}

#[test]
fn a_run_that_cannot_do_its_job_says_why() {
    let setup = FailureKind::Setup;
    finds(
        drive::<Impossible>(),
        setup,
        "precondition `!self.real.is_empty()` was false",
    );
    finds(
        drive::<Full>().weight("psuh", 1),
        setup,
        "no operation `psuh`; it has new, push, pop",
    );
    finds(
        drive::<Full>().weight("new", 0),
        setup,
        "cannot make a `Full`",
    );
    finds(drive::<Full>().max_len(1), setup, "never ran");
    finds(drive::<Full>().max_len(0), setup, "at least 1");
    assert_eq!(
        drive::<Full>().calls(0).try_run().unwrap_err().kind(),
        setup
    );
    passes(drive::<Impossible>().weight("pop", 0));
}

#[oracle(real = Vec<u8>)]
impl Shy {
    pub fn new() -> Self;
    fn push(&mut self, value: u8);
    fn pop(&mut self) -> Option<u8>;
}

#[oracle(real = Vec<u8>)]
impl Helped {
    pub fn new() -> Self;
    fn push(&mut self, value: u8);
    fn twice(value: u8) -> [u8; 2] {
        [value; 2]
    }
    #[action]
    fn push_twice(&mut self, value: u8) {
        for value in Self::twice(value) {
            self.push(value);
        }
    }
}

#[test]
fn a_method_that_lacks_its_pub_is_not_left_out_in_silence() {
    finds(
        drive::<Shy>(),
        FailureKind::Setup,
        "put `pub` before push, pop",
    );
    let summary = drive::<Helped>().calls(100).run().to_string();
    assert!(summary.contains("so not called: push\n"), "{summary}");
}

#[test]
fn the_summary_bounds_the_chance_of_failure() {
    let summary = drive::<Full>().max_len(3).calls(2_000).run();
    let all_pass = (1.0 - summary.failure_bound()).powf(summary.sequences() as f64);
    assert!((all_pass - 0.05).abs() < 1e-9);
    assert!(summary.to_string().ends_with("these generators only."));
}

#[oracle(real = u8)]
impl Counted {
    pub fn default() -> Self;
    #[same_as(self.real = 1, state = self.real)]
    #[ensures(self.real == 1)]
    pub fn fill(&mut self) {
        self.real = 1;
    }
    #[requires(self.real == 1)]
    pub fn empty(&mut self) {
        self.real = 0;
    }
}

#[test]
fn the_summary_counts_calls_skips_and_checks() {
    let summary = drive::<Counted>().calls(1_000).run();
    let [fills, empties] = ["fill", "empty"].map(|name| summary.calls_of(name).unwrap());
    assert_eq!(summary.calls(), summary.sequences() + fills + empties);
    assert_eq!(summary.checks_of("fill"), Some(2 * fills));
    assert_eq!(summary.skips_of("fill"), Some(0));
    let skips = summary.skips_of("empty").unwrap();
    assert!(skips > 100, "{summary}");
    let row = format!("  empty     {empties:>9} {skips:>9} ");
    let text = format!("{summary:?}");
    assert!(text.contains(&row) && !text.contains("not `pub`"), "{text}");
}

#[test]
fn the_seed_decides_the_run_and_the_variable_outranks_the_builder() {
    let run = |seed: u64| drive::<Counted>().calls(300).seed(seed).run().to_string();
    if std::env::var_os("ALONE").is_some() {
        return eprint!("{}", run(1));
    }
    let test = "driver::the_seed_decides_the_run_and_the_variable_outranks_the_builder";
    let variables = [("MANTIC_SEED", "2"), ("RUST_TEST_NOCAPTURE", "1")];
    assert_eq!(alone(test, &variables), run(2));
    assert_ne!(run(1).replace("seed 1", "seed 2"), run(2));
}

#[oracle(real = u8)]
impl Brittle {
    pub fn default() -> Self;
    #[ensures(old(1 / self.real) > 0)]
    pub fn divide(&self) {}
}

struct Fuse;

impl Drop for Fuse {
    fn drop(&mut self) {
        panic!("it blew");
    }
}

#[oracle(real = Option<Fuse>)]
impl Armed {
    pub fn default() -> Self;
    #[requires(self.real.is_none())]
    pub fn arm(&mut self) {
        self.real = Some(Fuse);
    }
}

#[test]
fn a_panic_outside_the_calls_is_told_from_a_violation() {
    finds(drive::<Brittle>(), FailureKind::Setup, "not be checked");
    finds(
        drive::<Armed>(),
        FailureKind::Panic,
        "drop panicked: it blew",
    );
}

#[test]
fn the_panics_that_a_search_catches_are_not_printed() {
    if std::env::var_os("ALONE").is_some() {
        assert!(drive::<Full>().try_run().is_err());
        panic!("the test's own");
    }
    let test = "driver::the_panics_that_a_search_catches_are_not_printed";
    let errors = alone(test, &[("RUST_TEST_NOCAPTURE", "1")]);
    assert_eq!(errors.matches("panicked at").count(), 1, "{errors}");
    assert!(errors.contains("the test's own"), "{errors}");
}

#[oracle(real = u8, drive(LIMIT = 2), drive(LIMIT = 255))]
impl<const LIMIT: u8> Waiting<LIMIT> {
    pub fn default() -> Self;
    #[ensures(self.real <= LIMIT)]
    #[same_as(self.real += async { 1 }.await)]
    pub async fn tick(&mut self) {
        self.real += async { 1 }.await;
    }
}

#[test]
fn async_operations_run_on_the_given_executor() {
    let tasks = Cell::new(0);
    passes(drive::<Waiting<255>>().max_len(8).block_on(|mut task| {
        tasks.set(tasks.get() + 1);
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        while task.as_mut().poll(&mut context).is_pending() {}
    }));
    assert!(tasks.get() > 1_000);
    let replay = "v1 default() tick() tick() tick()";
    finds(drive::<Waiting<2>>(), FailureKind::Postcondition, replay);
}

#[oracle(real = Vec<u8>)]
impl Fatal {
    pub fn new() -> Self;
    pub fn reserve(&mut self, #[draw(1 << 60..=1 << 60)] additional: usize);
    #[action]
    fn wait(&self, #[draw(5..6)] _reason: u8) {
        std::thread::sleep(std::time::Duration::from_secs(60));
    }
}

/// Runs one test in a process of its own, in which `ALONE` is set, and gives its standard error.
pub(crate) fn alone(test: &str, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact"]).env("ALONE", "1");
    let output = command.envs(variables.iter().copied()).output().unwrap();
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn shrinking_can_be_turned_off() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Full>().run();
        return;
    }
    let report = |setting: &str| {
        let variables = [("MANTIC_SHRINK", setting), ("RUST_TEST_NOCAPTURE", "1")];
        alone("driver::shrinking_can_be_turned_off", &variables)
    };
    let brief = report("0");
    assert!(brief.contains("Post-condition of push violated") && !brief.contains("subject.push"));
    assert!(report("1").contains("after 4 calls (shrunk from"));
}

#[test]
fn a_variable_with_a_bad_value_is_refused() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Full>().run();
        return;
    }
    for name in [
        "MANTIC_SEED",
        "MANTIC_CALL_TIMEOUT",
        "MANTIC_SHRINK",
        "MANTIC_TRACE",
    ] {
        let variables = [(name, "off"), ("RUST_TEST_NOCAPTURE", "1")];
        let errors = alone("driver::a_variable_with_a_bad_value_is_refused", &variables);
        assert!(errors.contains(&format!("{name} must be")), "{errors}");
    }
}

#[test]
fn a_trace_has_each_call() {
    if std::env::var_os("ALONE").is_some() {
        return drive::<Full>().replay("v1 new() push(4)");
    }
    let trace = |setting: &str| {
        alone(
            "driver::a_trace_has_each_call",
            &[("MANTIC_TRACE", setting)],
        )
    };
    assert_eq!(trace("1"), "mantic: Full::new()\nmantic: Full::push(4)\n");
    assert_eq!(trace("0"), "");
}

#[test]
fn a_hang_names_its_call() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Fatal>().weight("reserve", 0).run();
        return;
    }
    let errors = alone(
        "driver::a_hang_names_its_call",
        &[("MANTIC_CALL_TIMEOUT", "1")],
    );
    assert!(errors.contains(r#"replay("v1 new() wait(5)")"#), "{errors}");
    assert!(errors.contains("`wait(5)` on `Fatal` hangs"), "{errors}");
}

/// The last call that the test's process has traced before it died.
fn last_traced_call(test: &str) -> String {
    let errors = alone(test, &[("MANTIC_TRACE", "1")]);
    let mut calls = errors
        .lines()
        .filter_map(|line| line.strip_prefix("mantic: "));
    calls.next_back().expect(&errors).to_owned()
}

#[test]
fn a_trace_ends_with_the_call_that_aborts() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Fatal>().weight("wait", 0).run();
        return;
    }
    let call = last_traced_call("driver::a_trace_ends_with_the_call_that_aborts");
    assert_eq!(call, "Fatal::reserve(1152921504606846976)");
}

#[oracle(real = u32)]
impl Recursive {
    pub fn default() -> Self;
    #[action]
    fn descend(&self, #[draw(0..1_000)] depth: u32) -> u32 {
        match std::hint::black_box(depth) {
            777 => std::hint::black_box(self.descend(depth)),
            _ => depth,
        }
    }
}

#[test]
fn a_trace_ends_with_the_call_that_overflows_the_stack() {
    if std::env::var_os("ALONE").is_some() {
        drive::<Recursive>().run();
        return;
    }
    let call = last_traced_call("driver::a_trace_ends_with_the_call_that_overflows_the_stack");
    assert_eq!(call, "Recursive::descend(777)");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_starts_no_program() {
    let children = || std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
    let driver = drive::<Waiting<2>>().block_on(|_| panic!("children: [{}]", children()));
    let report = driver.try_run().unwrap_err().to_string();
    assert!(report.contains("children: []"), "{report}");
}

/// With four entries, `get` forgets to mark its entry as used.
#[oracle(real = lru::LruCache<u8, u8>, model = lru::LruCache<u8, u8>)]
impl Forgetful {
    pub fn new(cap: std::num::NonZeroUsize) -> Self;
    pub fn put(&mut self, key: u8, value: u8) -> Option<u8>;
    pub fn pop(&mut self, key: &u8) -> Option<u8>;
    pub fn pop_lru(&mut self) -> Option<(u8, u8)>;
    pub fn get(&mut self, key: &u8) {
        if self.real.len() < 4 {
            self.real.get(key);
        }
        self.model.get(key);
    }
}

#[test]
fn shrinking_gets_past_sequences_from_which_no_call_can_be_deleted() {
    for seed in 0..10 {
        let report = drive::<Forgetful>()
            .seed(seed)
            .try_run()
            .unwrap_err()
            .to_string();
        assert!(
            report.starts_with("Model") && report.contains("after 7 calls"),
            "{report}"
        );
    }
}

#[oracle(real = (), drive(PERIOD = 1_000_000), drive(PERIOD = 7))]
impl<const PERIOD: u32> Flaky<PERIOD> {
    pub fn default() -> Self;
    pub fn poll(&self) {
        thread_local!(static POLLS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        assert!(POLLS.replace(POLLS.get() + 1) % PERIOD != 5);
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_said_not_to() {
    let text = "The failure did not repeat in 20 further runs.";
    let report = finds(drive::<Flaky<1_000_000>>(), FailureKind::Panic, text);
    assert!(!report.contains("#[test]"), "{report}");
    finds(
        drive::<Flaky<7>>(),
        FailureKind::Panic,
        "does not always repeat",
    );
}
