//! The marks that are linked into this program. The list lets a misspelt name fail, even in a
//! test that expects no hit.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// One `probe!`. Several may share a name.
#[derive(Debug)]
pub struct Mark {
    /// The first argument.
    pub name: &'static str,
    /// The names of the values.
    pub fields: &'static [&'static str],
    /// The file of the `probe!`.
    pub file: &'static str,
    /// The line of the `probe!`.
    pub line: u32,
}

inventory::collect!(Mark);

/// One pass through a mark.
#[derive(Debug)]
pub(super) struct Hit {
    pub(super) mark: &'static Mark,
    /// The `Debug` text of each of the mark's fields.
    pub(super) texts: Vec<String>,
}

/// The marks with this name, in the order of the source. There is at least one.
#[track_caller]
pub(super) fn named(name: &str) -> Vec<&'static Mark> {
    let all = || inventory::iter::<Mark>.into_iter();
    let mut marks: Vec<&Mark> = all().filter(|mark| mark.name == name).collect();
    assert!(
        !marks.is_empty(),
        "there is no mark `{name}` in this program\n  marks: {}\n  \
         `probe!` is compiled out of a crate without debug assertions, as under `--release`",
        list(all().map(|mark| mark.name)),
    );
    marks.sort_by_key(|mark| (mark.file, mark.line));
    marks
}

/// Names for a message, sorted and each once.
pub(super) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let quoted: BTreeSet<String> = names.map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() {
        return String::from("none");
    }
    Vec::from_iter(quoted).join(", ")
}
