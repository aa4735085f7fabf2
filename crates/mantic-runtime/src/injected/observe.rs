//! Observations: the values that pass some points during one test, as lines on standard error.
//!
//! A line is [`MARKER`] and then, separated by tabs: the point's id, the hit's number, the depth of
//! calls, the type's name and the value's text. The last two are empty for a value that cannot be
//! shown, and the text is [`TOO_LONG`] for one that does not fit.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::format;
use std::io::Write;

use super::DEPTH;
use super::pause::Pause;
use super::shown::Text;

pub const MARKER: &str = "\u{1}mantic\t";
pub const TOO_LONG: &str = "\u{1}";

/// How many hits of each point are written.
pub const MAX_HITS: u32 = 48;

/// Off in the programs that a test starts, since inner oracles do not reach them.
static IS_TEST: AtomicBool = AtomicBool::new(false);

/// The hits of one point.
#[derive(Debug)]
pub struct Point {
    id: u64,
    hits: AtomicU32,
}

/// One hit that is to be written.
#[derive(Debug)]
pub struct Hit {
    id: u64,
    hit: u32,
    _pause: Pause,
}

/// Starts observing, and tells which function the test is, as a hit of the point `id`.
pub fn begin(id: u64) {
    IS_TEST.store(true, Ordering::Relaxed);
    if let Some(hit) = Point::new(id).hit() {
        hit.note(None);
    }
}

impl Point {
    pub const fn new(id: u64) -> Point {
        Point {
            id,
            hits: AtomicU32::new(0),
        }
    }

    pub fn hit(&self) -> Option<Hit> {
        if self.hits.load(Ordering::Relaxed) >= MAX_HITS || !IS_TEST.load(Ordering::Relaxed) {
            return None;
        }
        let _pause = Pause::begin()?;
        let hit = self.hits.fetch_add(1, Ordering::Relaxed) + 1;
        Some(Hit {
            id: self.id,
            hit,
            _pause,
        })
    }
}

impl Hit {
    /// The longest text that is worth an assertion, in bytes.
    pub const SHOWN: usize = 160;

    pub fn note(self, text: Option<Text>) {
        let (type_name, value) = match &text {
            Some(text) if text.is_whole && !text.start.contains(char::is_control) => {
                (text.type_name, text.start.as_str())
            }
            Some(text) => (text.type_name, TOO_LONG),
            None => ("", ""),
        };
        let line = format!(
            "\n{MARKER}{}\t{}\t{}\t{type_name}\t{value}\n",
            self.id,
            self.hit,
            DEPTH.get()
        );
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
}
