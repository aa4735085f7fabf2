//! Which code is under test, as opposed to the tests and their helpers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

#[derive(Debug, Default)]
pub(crate) struct ProductionCode {
    /// By their paths from the workspace's root.
    pub files: BTreeMap<String, ProductionFile>,
    /// The names of the crates that have mutants.
    pub crates: BTreeSet<String>,
    /// The packages that only tests depend on.
    pub test_dependencies: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct ProductionFile {
    pub text: String,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
    /// The lines with an operator, a call, a literal or a jump.
    pub logic_lines: BTreeSet<usize>,
}

impl ProductionCode {
    /// The lines of the innermost function around a line, if that is production code.
    pub(crate) fn function_around(&self, file: &str, line: usize) -> Option<RangeInclusive<usize>> {
        let functions = self.files.get(file)?.functions.iter();
        let around = functions.filter(|lines| lines.contains(&line));
        around.max_by_key(|lines| lines.start()).cloned()
    }
}
