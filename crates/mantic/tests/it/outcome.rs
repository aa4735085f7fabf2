//! Runs code that may panic, and asserts on how it ended.

use std::panic::{AssertUnwindSafe, catch_unwind};

use expect_test::Expect;

/// The message with which `action` panics.
#[track_caller]
pub(crate) fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else {
        panic!("expected a panic, but the code returned");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => (*payload.downcast::<&str>().expect("a text")).to_owned(),
    }
}

/// Asserts that `action` panics with a message that starts with `start`.
#[track_caller]
pub(crate) fn fires<R>(start: &str, action: impl FnOnce() -> R) {
    let message = panic_message(action);
    assert!(message.starts_with(start), "expected `{start}`: {message}");
}

/// Compares the whole message, with each file and line masked.
#[track_caller]
pub(crate) fn reports<R>(action: impl FnOnce() -> R, expected: Expect) {
    let message = panic_message(action);
    let mask = |line: &str| match ["  at ", "  called from "]
        .iter()
        .find(|s| line.starts_with(*s))
    {
        Some(start) => format!("{start}FILE:LINE"),
        None => line.to_owned(),
    };
    expected.assert_eq(&Vec::from_iter(message.lines().map(mask)).join("\n"));
}
