//! What went into one compiled crate.
//!
//! The record's path travels as a compiler message, because Cargo repeats those for a crate that
//! it does not rebuild. The audit so learns of exactly the crates in this build.

use std::ops::RangeInclusive;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::inject::Point;
use crate::mutate::Mutant;

const ANNOUNCEMENT: &str = "mantic record: ";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// A test crate may take in a production file by `#[path]`. That adds no mutants of its own.
    pub is_test_crate: bool,
    pub files: Vec<FileRecord>,
    /// As in [`Examined`](crate::mutate::Examined).
    pub const_uses: Vec<(Option<String>, String)>,
    pub points: Vec<Point>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub name: String,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
    /// The mutants that are compiled, wanted or not, with their slots.
    pub mutants: Vec<(u32, Mutant)>,
}

/// A line of rustc's JSON that names the record at `path`.
pub(super) fn announcement(path: &Utf8Path) -> String {
    let message = format!("{ANNOUNCEMENT}{path}");
    let diagnostic = serde_json::json!({
        "$message_type": "diagnostic",
        "message": message,
        "rendered": message,
        "level": "note",
        "code": null,
        "spans": [],
        "children": [],
    });
    diagnostic.to_string()
}

pub(super) fn announced_path(message: &str) -> Option<&str> {
    message.strip_prefix(ANNOUNCEMENT)
}
