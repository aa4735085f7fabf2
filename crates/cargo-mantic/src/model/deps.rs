//! What runs of a test have used, which decides how long their results can be reused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunDeps {
    /// The hash buckets of the functions that were entered.
    pub functions: BTreeSet<u16>,
    pub paths: BTreeSet<PathAccess>,
    /// Whether a run used something that cannot be checked again, such as a server.
    pub is_opaque: bool,
}

/// A path that a process has asked about, whether or not anything was there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PathAccess {
    pub path: PathBuf,
    /// Whether the process asked what is in a folder.
    pub is_listing: bool,
}

impl RunDeps {
    /// Whether a run has had Cargo check or build something, or has called the compiler itself.
    pub(crate) fn runs_a_build(&self) -> bool {
        let has = |is_wanted: fn(&Path) -> bool| self.paths.iter().any(|it| is_wanted(&it.path));
        if has(|path| path.ends_with("cargo")) {
            has(|path| {
                path.iter()
                    .any(|part| part == ".fingerprint" || part == "fingerprint")
            })
        } else {
            has(|path| path.ends_with("rustc"))
        }
    }

    /// Adds the part of `other` that is not in `known`.
    pub(crate) fn add(&mut self, other: &RunDeps, known: &RunDeps) {
        let functions = other.functions.difference(&known.functions);
        self.functions.extend(functions);
        let paths = other.paths.difference(&known.paths);
        self.paths.extend(paths.cloned());
        self.is_opaque |= other.is_opaque;
    }
}
