//! Inner oracles: conditions that a test declares, and that are checked inside the code.
//!
//! A violation ends the process. A panic could be swallowed by a thread, by `catch_unwind` or by
//! `#[should_panic]`.

use core::sync::atomic::{AtomicU32, Ordering};
use std::format;
use std::io::Write;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use super::pause::Pause;
use super::shown::Text;
use crate::table::Table;

/// The exit code of a failed Rust test.
const FAILURE: i32 = 101;

/// The message for a second test in one process. Only a program that calls [`begin`] holds this
/// text, which is how `cargo mantic test` knows one.
pub const SHARED_PROCESS: &str =
    "a test with inner oracles needs a process of its own; run it with `cargo mantic test`";

/// The oracles of the test that this process runs, each with its number of hits.
static ACTIVE: OnceLock<Vec<(Oracle, AtomicU32)>> = OnceLock::new();

#[derive(Clone, Copy, Debug)]
pub struct Oracle {
    /// Equal to the id that the oracle's check passes to [`hit`].
    pub id: u64,
    pub function: &'static str,
    /// Such as `before "a * b"`.
    pub place: &'static str,
    /// `None` if the place must not be reached.
    pub condition: Option<&'static str>,
    /// The one hit at which the condition must hold, from 1.
    pub hit: Option<u32>,
    /// The file and line of the oracle's attribute.
    pub origin: &'static str,
}

/// Lasts as long as the test, and at its end fails the oracles that were never hit.
#[derive(Debug)]
pub struct Test {
    should_panic: bool,
}

/// One hit at which a condition is to be evaluated.
#[derive(Debug)]
pub struct Check {
    oracle: Oracle,
    hit: u32,
    _pause: Pause,
}

/// Turns on `oracles`, unless `MANTIC_ORACLES` or the audit has turned their kind off.
pub fn begin(oracles: &[Oracle], should_panic: bool) -> Test {
    let is_listed = |list: String| {
        list.to_lowercase()
            .split(',')
            .any(|kind| matches!(kind.trim(), "inner" | "all"))
    };
    let is_on = std::env::var("MANTIC_ORACLES").map_or(true, is_listed)
        && Table::get(0).is_none_or(Table::checks_inner_oracles);
    if is_on
        && ACTIVE
            .set(
                oracles
                    .iter()
                    .map(|&oracle| (oracle, AtomicU32::new(0)))
                    .collect(),
            )
            .is_err()
    {
        end(SHARED_PROCESS);
    }
    Test { should_panic }
}

/// Counts a hit of the oracle `id`, and returns a check if its condition applies now.
pub fn hit(id: u64) -> Option<Check> {
    let (oracle, hits) = ACTIVE.get()?.iter().find(|(oracle, _)| oracle.id == id)?;
    let _pause = Pause::begin()?;
    let hit = hits.fetch_add(1, Ordering::Relaxed).saturating_add(1);
    oracle
        .hit
        .is_none_or(|wanted| wanted == hit)
        .then_some(Check {
            oracle: *oracle,
            hit,
            _pause,
        })
}

impl Check {
    /// The most of a value that a message shows, in bytes.
    pub const SHOWN: usize = 2000;

    #[track_caller]
    pub fn fail(self, values: &[(&str, Option<Text>)]) -> ! {
        let place = core::panic::Location::caller();
        let mut details = format!(
            "{} at {}:{}\n  hit: {}",
            self.oracle.place,
            place.file(),
            place.line(),
            self.hit
        );
        for (label, text) in values {
            if let Some(Text {
                start, is_whole, ..
            }) = text
            {
                details += &format!("\n  {label} {start}{}", if *is_whole { "" } else { "..." });
            }
        }
        violate(&self.oracle, &details)
    }
}

impl Drop for Test {
    fn drop(&mut self) {
        // A test that is failing already has a failure to report.
        if std::thread::panicking() && !self.should_panic {
            return;
        }
        for (oracle, hits) in ACTIVE.get().into_iter().flatten() {
            let hits = hits.load(Ordering::Relaxed);
            match (oracle.condition, oracle.hit) {
                (Some(_), _) if hits == 0 => {
                    violate(oracle, &format!("{} was never reached", oracle.place))
                }
                (Some(_), Some(wanted)) if hits < wanted => violate(
                    oracle,
                    &format!("{} had no hit {wanted}, only {hits}", oracle.place),
                ),
                _ => {}
            }
        }
    }
}

fn violate(oracle: &Oracle, details: &str) -> ! {
    let Oracle {
        function, origin, ..
    } = oracle;
    let claim = oracle.condition.unwrap_or("unreachable");
    end(&format!(
        "Inner oracle of {function} violated: {claim}\n  declared at {origin}\n  {details}"
    ))
}

fn end(message: &str) -> ! {
    // Not `eprintln!`, whose output the test harness would hold back and never print.
    let _ = std::io::stderr().write_all(format!("\n{message}\n").as_bytes());
    std::process::exit(FAILURE)
}
