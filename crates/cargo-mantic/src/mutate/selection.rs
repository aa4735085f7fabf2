//! Which of the mutants the user wants.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::RegexSet;
use serde::{Deserialize, Serialize};

use super::mutant::{Mutant, Operator};
use crate::model::Gap;

/// Some lines of each of some files.
pub(crate) type Lines = BTreeMap<String, Vec<RangeInclusive<usize>>>;

/// A filter as the user wrote it. An empty list of what to keep keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub files: Vec<String>,
    pub excluded_files: Vec<String>,
    pub names: Vec<String>,
    pub excluded_names: Vec<String>,
    pub operators: Vec<Operator>,
    pub ids: BTreeSet<String>,
    /// The lines that a mutant must overlap.
    pub lines: Option<Lines>,
}

#[derive(Debug)]
pub(crate) struct Filter {
    files: GlobSet,
    excluded_files: GlobSet,
    names: RegexSet,
    excluded_names: RegexSet,
    /// For the parts that need no compiling.
    selection: Selection,
}

impl Selection {
    /// The error says which pattern is wrong.
    pub(crate) fn compile(&self) -> Result<Filter, String> {
        let regexes =
            |patterns: &[String]| RegexSet::new(patterns).map_err(|error| error.to_string());
        Ok(Filter {
            files: globs(&self.files)?,
            excluded_files: globs(&self.excluded_files)?,
            names: regexes(&self.names)?,
            excluded_names: regexes(&self.excluded_names)?,
            selection: self.clone(),
        })
    }
}

impl Filter {
    pub(crate) fn keeps(&self, mutant: &Mutant) -> bool {
        let (name, wanted) = (mutant.name(), &self.selection);
        let has_wanted_name = (self.names.is_empty() || self.names.is_match(&name))
            && !self.excluded_names.is_match(&name);
        self.keeps_lines(&mutant.file, mutant.start.line..=mutant.end.line)
            && (has_wanted_name || mutant.is_pending())
            && (wanted.ids.is_empty() || wanted.ids.contains(&mutant.id))
            && (wanted.operators.is_empty() || wanted.operators.contains(&mutant.operator))
    }

    /// Whether the user may have wanted a mutant that `gap` lacks.
    pub(crate) fn keeps_gap(&self, gap: &Gap) -> bool {
        let lines = gap.line.unwrap_or(0)..=gap.end_line.unwrap_or(usize::MAX);
        self.keeps_lines(&gap.file, lines)
    }

    pub(crate) fn keeps_file(&self, file: &str) -> bool {
        (self.files.is_empty() || self.files.is_match(file)) && !self.excluded_files.is_match(file)
    }

    pub(crate) fn keeps_lines(&self, file: &str, lines: RangeInclusive<usize>) -> bool {
        let is_touched = |touched: &Lines| {
            let mut ranges = touched.get(file).into_iter().flatten();
            ranges.any(|range| range.start() <= lines.end() && lines.start() <= range.end())
        };
        self.keeps_file(file) && self.selection.lines.iter().all(is_touched)
    }
}

/// Matches paths relative to the workspace root. A pattern that matches a folder matches all that
/// is in it, and one without `/` matches a name at any depth.
pub(crate) fn globs(patterns: &[String]) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let depth = if pattern.contains('/') { "" } else { "**/" };
        let path = pattern.trim_start_matches("./").trim_end_matches('/');
        for whole in [format!("{depth}{path}"), format!("{depth}{path}/**")] {
            let glob = GlobBuilder::new(&whole).literal_separator(true).build();
            set.add(glob.map_err(|error| format!("`{pattern}` is not a glob: {}", error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}
