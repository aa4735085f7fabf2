//! A crate's functions by their paths, and its structs by their names.

use std::collections::HashMap;

use super::items::{FileItems, Function};
use super::statements::{MAX_CANDIDATES, Mismatch};
use crate::syntax::without_spaces;

/// A function, with the index of its file.
type Located<'a> = (usize, &'a Function);

pub(super) struct FunctionIndex<'a> {
    pub files: &'a [FileItems<'a>],
    /// Each function under every way to write its path, without spaces.
    functions: HashMap<String, Vec<Located<'a>>>,
    /// The fields of the first struct of each name.
    structs: HashMap<&'a str, &'a [String]>,
}

impl<'a> FunctionIndex<'a> {
    pub(super) fn new(files: &'a [FileItems<'a>]) -> FunctionIndex<'a> {
        let mut functions: HashMap<String, Vec<Located<'_>>> = HashMap::new();
        let mut structs: HashMap<&str, &[String]> = HashMap::new();
        for (file, items) in files.iter().enumerate() {
            for function in &items.functions {
                let paths = items.paths(function);
                let mut keys: Vec<String> = paths.iter().map(|path| key(path)).collect();
                keys.dedup();
                for key in keys {
                    functions.entry(key).or_default().push((file, function));
                }
            }
            for (name, fields) in &items.structs {
                structs.entry(name).or_insert(fields);
            }
        }
        FunctionIndex {
            files,
            functions,
            structs,
        }
    }

    /// The function at `root::path`.
    pub(super) fn function(&self, root: &str, path: &str) -> Result<Located<'a>, Mismatch> {
        let with_root = |path: String| format!("{root}::{path}");
        match self.best_matches(path)[..] {
            [] => Err((
                format!("there is no function `{root}::{path}`"),
                self.nearest(path).into_iter().map(with_root).collect(),
            )),
            [only] => Ok(only),
            ref several => {
                let longest = |&(file, function): &Located<'_>| {
                    self.files[file].paths(function).pop().map(with_root)
                };
                Err((
                    format!("`{root}::{path}` names several functions"),
                    several.iter().filter_map(longest).collect(),
                ))
            }
        }
    }

    /// The shortest path that names `wanted` and nothing else.
    pub(super) fn path_of(&self, items: &FileItems<'_>, wanted: &Function) -> Option<String> {
        let names_it_alone = |path: &String| match self.best_matches(path)[..] {
            [(_, only)] => std::ptr::eq(only, wanted),
            _ => false,
        };
        items.paths(wanted).into_iter().find(names_it_alone)
    }

    pub(super) fn fields_of(&self, name: &str) -> &'a [String] {
        self.structs.get(name).copied().unwrap_or_default()
    }

    /// A function that is compiled outranks one that is not, and a type's own method outranks a
    /// trait's.
    fn best_matches(&self, path: &str) -> Vec<Located<'a>> {
        let rank = |(_, function): &Located<'_>| {
            let owner = function.owner.as_ref();
            let is_own = owner.is_none_or(|owner| !owner.implements_a_trait);
            (function.is_active, is_own)
        };
        let mut found = self.functions.get(&key(path)).cloned().unwrap_or_default();
        let best = found.iter().map(rank).max();
        found.retain(|located| Some(rank(located)) == best);
        // A test that is not compiled may well name code that is not, so any of those will do.
        if best.is_some_and(|(is_active, _)| !is_active) {
            found.truncate(1);
        }
        found
    }

    /// The paths that the user may have meant.
    fn nearest(&self, path: &str) -> Vec<String> {
        let mut others: Vec<String> = Vec::new();
        for items in self.files {
            let usable = items
                .active_functions()
                .filter(|function| !function.is_test);
            others.extend(usable.map(|function| items.paths(function).swap_remove(0)));
        }
        let wanted = key(path);
        let name = wanted.rsplit("::").next();
        others.sort_by_cached_key(|other| {
            let has_another_name = other.rsplit("::").next() != name;
            (has_another_name, strsim::levenshtein(other, &wanted))
        });
        others.dedup();
        others.truncate(MAX_CANDIDATES);
        others
    }
}

fn key(path: &str) -> String {
    without_spaces(path).replace("r#", "")
}
