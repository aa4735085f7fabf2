//! What went into one compiled crate.
//!
//! The record's path travels as a compiler message, because Cargo repeats those for a crate that
//! it does not rebuild. So the audit learns of exactly the crates in this build.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::inject::Point;
use crate::model::Gap;
use crate::mutate::Mutant;

const PATH_PREFIX: &str = "mantic record: ";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// The crate's root file.
    pub root: Utf8PathBuf,
    /// A test crate may take in a production file by `#[path]`. That adds no mutants of its own.
    pub is_test_crate: bool,
    pub files: Vec<FileRecord>,
    /// The names that compile-time code uses: (the `const fn` that uses it, if any; the name).
    pub const_uses: Vec<(Option<String>, String)>,
    pub points: Vec<Point>,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub name: String,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
    pub logic_lines: BTreeSet<usize>,
    /// The mutants that are compiled, wanted or not, with their slots.
    pub mutants: Vec<(u32, Mutant)>,
}

/// A line of rustc's JSON that names the record at `path`.
pub(super) fn path_message(path: &Utf8Path) -> String {
    let message = format!("{PATH_PREFIX}{path}");
    diagnostic_line("note", &message, &message, &[])
}

/// A message of our own, as a line of rustc's JSON.
pub(super) fn diagnostic_line(
    level: &str,
    message: &str,
    rendered: &str,
    spans: &[Value],
) -> String {
    let diagnostic = json!({
        "$message_type": "diagnostic", "level": level, "message": message, "code": null,
        "rendered": rendered, "spans": spans, "children": [],
    });
    format!("{diagnostic}\n")
}

/// The path in a message that [`path_message`] made.
pub(super) fn path_in_message(message: &str) -> Option<&str> {
    message.strip_prefix(PATH_PREFIX)
}
