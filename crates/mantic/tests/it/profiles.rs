//! Weights, transitions, and profile files.

use std::fs;
use std::path::{Path, PathBuf};

use mantic::{FailureKind, drive, oracle};

use crate::driver::alone;
use crate::wrappers::finds;

const FORMAT_1: &str = include_str!("../released/format-1.profile");

#[oracle(real = bool)]
impl Door {
    pub fn new() -> Self {
        Self { real: false }
    }
    pub fn open(&mut self) {
        self.real = true;
    }
    pub fn close(&mut self) {
        self.real = false;
    }
    #[weight(if self.real { 0 } else { 2 })]
    pub fn knock(&self) {
        assert!(!self.real, "the door is open");
    }
}

fn file(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, content).unwrap();
    path
}

#[test]
fn weights_follow_the_state_and_the_builder() {
    let summary = drive::<Door>().calls(10_000).weight("open", 9).run();
    let calls = |name: &str| summary.calls_of(name).unwrap();
    assert!(
        (8..=9).contains(&(calls("open") / calls("close"))),
        "{summary}"
    );
    finds(
        drive::<Door>().weight("knock", 1),
        FailureKind::Panic,
        "is open",
    );
}

#[test]
fn transitions_decide_what_follows() {
    let driver = drive::<Door>().weight("knock", 1).calls(2_000);
    assert!(driver.after("open", "close", 1).run().calls_of("knock") > Some(0));
}

#[test]
fn a_profile_means_the_same_however_it_was_saved() {
    let run = |content: &[u8]| {
        drive::<Door>()
            .calls(500)
            .profile(file("saved", content))
            .run()
    };
    let clean = run(FORMAT_1.as_bytes());
    assert_eq!(clean.calls_of("knock"), Some(0));
    assert!(clean.calls_of("open") < Some(300), "{clean}");
    let windows = format!("\u{feff}{}# café", FORMAT_1.replace('\n', "\r\n"));
    assert_eq!(run(windows.as_bytes()).to_string(), clean.to_string());
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(run(&utf16).to_string(), clean.to_string());
}

#[test]
fn a_file_that_weighs_some_methods_leaves_out_the_others_at_any_scale() {
    let content = format!(
        "mantic-profile 1\nopen {}\nclose {}",
        u64::MAX,
        u64::MAX / 3
    );
    let driver = drive::<Door>().calls(10_000);
    let summary = driver.profile(file("some", content)).run();
    let calls = |name: &str| summary.calls_of(name).unwrap();
    assert_eq!(calls("knock"), 0);
    let ratio = calls("open") as f64 / calls("close") as f64;
    assert!((2.7..3.3).contains(&ratio), "{summary}");
}

#[test]
fn a_malformed_profile_is_refused_with_its_line() {
    for (content, cause) in [
        ("", "first line must be `mantic-profile 1`"),
        ("mantic-profile 2", "it has format `2`"),
        (
            "mantic-profile 1\nopen -1",
            "line 2: a weight is a whole number",
        ),
        (
            "mantic-profile 1\nopen",
            "line 2: expected `OPERATION WEIGHT`",
        ),
        ("mantic-profile 1\nopen 1\nopen 2", "line 3 repeats line 2"),
        (
            "mantic-profile 1\nslam 1",
            "line 2: `Door` has no operation `slam`",
        ),
        (
            "mantic-profile 1\n[Gate]\nopen 1",
            "no weights for `Door`, only for [Gate]",
        ),
        ("mantic-profile 1\nopen -> new 1", "follows nothing"),
        (&" ".repeat(5 << 20), "larger than 4 MiB"),
    ] {
        finds(
            drive::<Door>().profile(file("malformed", content)),
            FailureKind::Setup,
            cause,
        );
    }
}

#[test]
fn real_use_is_recorded_across_processes() {
    if std::env::var_os("ALONE").is_some() {
        let mut door = Door::new();
        door.open();
        door.open();
        // The driver's calls are no real use.
        drive::<Door>().calls(99).run();
        return;
    }
    let path = file("recorded", "");
    let test = "profiles::real_use_is_recorded_across_processes";
    for _ in 0..2 {
        alone(test, &[("MANTIC_RECORD", path.to_str().unwrap())]);
    }
    let expected = "mantic-profile 1\n\n[Door]\nnew 2\nopen 4\nnew -> open 2\nopen -> open 2\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    assert_eq!(
        drive::<Door>()
            .calls(99)
            .profile(path)
            .run()
            .calls_of("close"),
        Some(0)
    );
}

#[oracle(real = u8)]
impl Pawn {
    pub fn default() -> Self;
    #[ensures(self.real < 3)]
    pub fn r#move(&mut self) {
        self.real += 1;
    }
}

#[test]
fn an_operation_that_is_named_by_a_keyword_can_be_recorded_and_weighed() {
    if std::env::var_os("ALONE").is_some() {
        Pawn::default().r#move();
        return;
    }
    let path = file("keyword", "");
    let test = "profiles::an_operation_that_is_named_by_a_keyword_can_be_recorded_and_weighed";
    alone(test, &[("MANTIC_RECORD", path.to_str().unwrap())]);
    let driver = drive::<Pawn>().profile(path).weight("move", 2);
    let pasted =
        "fn move_regression() {\n    let mut subject = Pawn::default();\n    subject.r#move();";
    finds(driver, FailureKind::Postcondition, pasted);
}
