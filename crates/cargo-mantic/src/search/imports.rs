//! The names that printed tests need in scope. No I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::table::CallTable;
use crate::api::{FLOATS, INTEGERS};

const PRELUDE: [&str; 5] = [
    "std::string::String",
    "std::vec::Vec",
    "std::option::Option",
    "std::result::Result",
    "std::boxed::Box",
];

/// A path up to its first type or trait, or the whole path of a function.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:[a-z_][a-z0-9_]*::)+(?:[A-Z]\w*|[a-z_]\w*)").expect("the pattern is valid")
});

/// The `use` declarations of a test or of a file of tests.
#[derive(Clone, Debug, Default)]
pub(crate) struct Imports {
    /// The path of each imported name.
    paths: BTreeMap<String, String>,
    /// What the code needs in scope. A trait whose name is taken has `as _` after its path.
    uses: BTreeSet<String>,
    /// The functions that the code calls, and that a file of tests has once.
    pub helpers: BTreeSet<String>,
}

impl Imports {
    /// `code` with each path cut to its last name, where no other path has that name.
    pub(super) fn shorten(&mut self, code: &str, table: &CallTable) -> String {
        let shortened = PATH.replace_all(code, |found: &Captures<'_>| {
            // A type may have a name in lower case, as those of numbers do, and so look like a module.
            let is_type = |path: &&str| {
                table
                    .types
                    .iter()
                    .any(|it| it.code.split('<').next() == Some(path))
            };
            let mut prefixes = found[0].match_indices("::").map(|(at, _)| &found[0][..at]);
            let path = prefixes.find(is_type).unwrap_or(&found[0]);
            let start = path.rfind("::").map_or(0, |at| at + 2);
            let is_primitive = INTEGERS
                .iter()
                .chain(&FLOATS)
                .any(|it| path.starts_with(&format!("{it}::")));
            let hides_prelude = PRELUDE
                .iter()
                .any(|it| it.ends_with(&format!("::{}", &path[start..])));
            let is_short = PRELUDE.contains(&path)
                || start > 0 && !is_primitive && !hides_prelude && self.add(path);
            found[0][if is_short { start } else { 0 }..].to_owned()
        });
        shortened.into_owned()
    }

    /// Returns false if the path's name is taken.
    fn add(&mut self, path: &str) -> bool {
        let name = path.rsplit("::").next().unwrap_or(path);
        let is_free = self
            .paths
            .entry(name.to_owned())
            .or_insert_with(|| path.to_owned())
            == path;
        self.uses.extend(is_free.then(|| path.to_owned()));
        is_free
    }

    /// Begins another test of the same file. The names that have been given stay taken.
    pub(crate) fn forget_uses(&mut self) {
        self.uses.clear();
        self.helpers.clear();
    }

    pub(crate) fn add_uses_of(&mut self, other: &Imports) {
        self.uses.extend(other.uses.iter().cloned());
        self.helpers.extend(other.helpers.iter().cloned());
    }

    pub(super) fn add_helper(&mut self, function: &str, table: &CallTable) {
        let function = self.shorten(function, table);
        self.helpers.insert(function);
    }

    pub(super) fn add_trait(&mut self, path: &str) {
        if !self.add(path) {
            self.uses.insert(format!("{path} as _"));
        }
    }

    /// One `use` for each module, with those of std first.
    pub(crate) fn declarations(&self) -> Vec<String> {
        let mut by_module: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
        for (module, name) in self.uses.iter().filter_map(|it| it.rsplit_once("::")) {
            by_module
                .entry((!module.starts_with("std::"), module))
                .or_default()
                .push(name);
        }
        let declaration = |((_, module), names): ((bool, &str), Vec<&str>)| match names[..] {
            [name] => format!("use {module}::{name};"),
            _ => format!("use {module}::{{{}}};", names.join(", ")),
        };
        by_module.into_iter().map(declaration).collect()
    }
}
