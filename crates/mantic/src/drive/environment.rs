//! The variables that change a run.

use std::hash::BuildHasher;
use std::hash::RandomState;

const DEFAULT_CALL_TIMEOUT: u64 = 10;

pub(super) struct Environment {
    pub(super) seed: Option<u64>,
    /// In seconds, or 0 for none.
    pub(super) call_timeout: u64,
    pub(super) shrinks: bool,
    pub(super) traces: bool,
}

impl Environment {
    pub(super) fn read() -> Result<Environment, String> {
        let seconds = |text: &str| text.parse().ok();
        let timeout = read(
            "MANTIC_CALL_TIMEOUT",
            "whole seconds, or 0 for none",
            seconds,
        )?;
        Ok(Environment {
            seed: read("MANTIC_SEED", "a whole number or `random`", seed)?,
            call_timeout: timeout.unwrap_or(DEFAULT_CALL_TIMEOUT),
            shrinks: read("MANTIC_SHRINK", "0 or 1", switch)?.unwrap_or(true),
            traces: read("MANTIC_TRACE", "0 or 1", switch)?.unwrap_or(false),
        })
    }
}

/// An empty variable counts as unset.
fn read<T>(name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, String> {
    let value = std::env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(None),
        text => match parse(text) {
            None => Err(format!("{name} must be {expected}, but it is `{text}`")),
            parsed => Ok(parsed),
        },
    }
}

fn seed(text: &str) -> Option<u64> {
    match text {
        "random" => Some(RandomState::new().hash_one(())),
        number => number.parse().ok(),
    }
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "0" => Some(false),
        "1" => Some(true),
        _ => None,
    }
}
