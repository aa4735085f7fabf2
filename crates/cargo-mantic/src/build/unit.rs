//! What one local crate was compiled from, for the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, Target};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::mutate::EntryProbe;

/// One run of the compiler on a crate that is not from a registry or from git.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Unit {
    /// The stem of its program's or library's file.
    pub name: String,
    pub is_library: bool,
    pub is_test: bool,
    pub is_optimised: bool,
    /// Whether its flags make errors of warnings.
    pub denies_warnings: bool,
    /// How long it took to compile, if it is a member.
    pub time: Option<Duration>,
    /// A hash of its flags, and of the variables that it reads.
    pub settings: String,
    /// The names of the units that it links directly.
    pub links: Vec<String>,
    /// What it read, and what its build script made. Each has the bodies that announce themselves.
    pub files: BTreeMap<Utf8PathBuf, Vec<EntryProbe>>,
    /// The names of the Rust files that it may take in as text.
    pub quoted: BTreeSet<String>,
}

impl Unit {
    pub(crate) fn is_member(&self) -> bool {
        self.time.is_some()
    }

    pub(super) fn save(&self, folder: &Utf8Path) -> Result<()> {
        files::write_json(folder.join(format!("{}.unit", self.name)), self)
    }

    /// The unit that `artifact` was made by. Cargo may have copied that out of its folder.
    pub(super) fn of(artifact: &Artifact) -> Option<Unit> {
        artifact.filenames.iter().find_map(|file| {
            let name = if artifact.profile.test {
                file.file_stem()?
            } else {
                Unit::name_of_library(file)
            };
            let places = [format!("{name}.unit"), format!("deps/{name}.unit")];
            places
                .iter()
                .find_map(|place| files::read_json(file.parent()?.join(place)).ok())
        })
    }

    pub(super) fn name_of_library(file: &Utf8Path) -> &str {
        let stem = file.file_stem().unwrap_or_default();
        let has_prefix = file.extension() != Some("dll");
        stem.strip_prefix("lib")
            .filter(|_| has_prefix)
            .unwrap_or(stem)
    }
}

pub(super) fn is_library(target: &Target) -> bool {
    !(target.is_bin()
        || target.is_test()
        || target.is_bench()
        || target.is_example()
        || target.is_custom_build())
}
