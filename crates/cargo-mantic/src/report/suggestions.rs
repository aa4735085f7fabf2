//! `suggestions.json`, which `suggest` writes and the page shows.

use std::collections::HashMap;

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::format::{Report, TestName};
use crate::files;

const FILE_NAME: &str = "suggestions.json";
const FORMAT: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Suggestions {
    format: u64,
    /// Of the report whose sources they were proven on.
    sources_digest: String,
    pub suggestions: Vec<Suggestion>,
    pub mutants: Vec<Unnoticed>,
    pub pairs: Vec<Pair>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left: Vec<Left>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Suggestion {
    pub test: String,
    /// The test's file.
    pub file: String,
    pub kind: Kind,
    pub code: String,
    /// The ids of mutants.
    pub catches: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Outer,
    Inner,
    Test,
}

/// A survivor that no suggestion catches.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Left {
    pub id: String,
    pub name: String,
    /// On how many generated inputs it has changed a value, and no result.
    pub tries: usize,
}

/// An unnoticed mutant.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Unnoticed {
    pub id: String,
    pub name: String,
    pub travels: Propagation,
}

/// A mutant, and a test that it infects without being caught.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pair {
    pub id: String,
    pub test: TestName,
    pub travels: Propagation,
}

/// How far a mutant's change gets, the farthest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Propagation {
    Test,
    Function,
    Local,
    Path,
    Nowhere,
    Unknown,
}

impl Suggestions {
    pub(crate) fn empty(report: &Report) -> Suggestions {
        Suggestions {
            format: FORMAT,
            sources_digest: report.sources_digest(),
            suggestions: Vec::new(),
            mutants: Vec::new(),
            pairs: Vec::new(),
            left: Vec::new(),
        }
    }

    pub(crate) fn save(&self, folder: &Utf8Path) -> Result<()> {
        files::write_pretty_json(folder.join(FILE_NAME), self)
    }
}

/// The suggestions in `folder`, if they can be read and were proven on the sources of `report`.
pub(super) fn still_proven(report: &Report, folder: &Utf8Path) -> Vec<Suggestion> {
    let stored = files::read_json::<Suggestions>(folder.join(FILE_NAME)).ok();
    let mut suggestions = stored
        .filter(|stored| stored.format == FORMAT)
        .filter(|stored| stored.sources_digest == report.sources_digest())
        .map_or_else(Vec::new, |stored| stored.suggestions);
    let entries = report.mutants.iter();
    let renamed: HashMap<&String, &String> = entries
        .filter_map(|it| Some((it.former_id.as_ref()?, &it.id)))
        .collect();
    for id in suggestions.iter_mut().flat_map(|it| &mut it.catches) {
        if let Some(present) = renamed.get(id) {
            id.clone_from(present);
        }
    }
    suggestions
}
