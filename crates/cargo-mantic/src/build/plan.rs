//! What the audit tells the programs that Cargo runs for it.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::kind::{BuildSubset, Effort};
use crate::inject::ObservationPlan;
use crate::instrument::rustc_messages::failed_macros;
use crate::mutate::{Rules, Selection};
use crate::project::{Layout, Tools};

/// The variable that holds the scratch folder.
pub(super) const SCRATCH_VARIABLE: &str = "MANTIC_SCRATCH";

/// The names under which Cargo runs this program.
pub(super) const RUSTC: &str = "mantic-rustc";
pub(super) const RUSTDOC: &str = "mantic-rustdoc";
pub(super) const RUNNER: &str = "mantic-runner";

/// The temporary file that tells the audit that this program has failed, and not the user's code.
pub(super) const FAILURE: &str = "failure";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    /// Differs between builds of this program.
    pub version: String,
    pub tools: Tools,
    /// The root of the workspace's copy.
    pub tree: Utf8PathBuf,
    /// The name that is compiled into the runtime.
    pub table_variable: String,
    pub mode: Mode,
    /// The root files of the crates to mutate, relative to the tree.
    pub roots: Vec<Utf8PathBuf>,
    /// The crate names of the workspace's libraries.
    pub libraries: Vec<String>,
    /// Whether any test may declare inner oracles.
    pub has_oracles: bool,
    /// Whether a build without probes fails at a denied lint.
    pub keeps_lints: bool,
    /// Whether the workspace's crates have the debug information that their profile asks for.
    pub keeps_debug_information: bool,
    /// Whether the runtime must also be a dynamic library, since several of the workspace's are.
    pub has_dylibs: bool,
    pub observing: Option<ObservationPlan>,
    /// The packages whose programs to optimise, if the user's profile does not. Every library is
    /// then optimised too, and the other programs stay as they are.
    pub optimises: BTreeSet<String>,
    pub effort: Effort,
    /// The names of the doctests to compile in such a build.
    pub optimised_doctests: BTreeSet<String>,
    /// In a plain build, the packages whose libraries keep their probes, since a macro runs them.
    pub macro_packages: BTreeSet<String>,
    pub spared_macros: SparedMacros,
    pub rules: Rules,
    pub selection: Selection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Mode {
    /// With probes. The tests are captured.
    Mutants,
    /// Without probes. The tests are captured.
    Plain,
    /// Without probes. The tests are run.
    Test,
}

/// The exported macros that get no probes. A probe there may fail in a crate that only uses the macro,
/// whose compiler cannot take it out again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum SparedMacros {
    Named(BTreeSet<String>),
    All,
}

impl SparedMacros {
    pub(super) fn has(&self, name: &str) -> bool {
        match self {
            SparedMacros::Named(names) => names.contains(name),
            SparedMacros::All => true,
        }
    }

    /// Adds the macros that `errors` name, or else all.
    pub(super) fn widen(&mut self, errors: &str) {
        if let SparedMacros::Named(names) = self {
            let count = names.len();
            names.extend(failed_macros(errors).map(str::to_owned));
            if names.len() == count {
                *self = SparedMacros::All;
            }
        }
    }
}

impl Plan {
    pub(super) fn optimise(&mut self, subset: &BuildSubset) {
        self.selection = Selection {
            ids: subset.ids.clone(),
            ..Selection::default()
        };
        self.optimises = subset.packages.clone();
        self.effort = subset.effort;
        self.optimised_doctests = subset.doctests.clone();
    }

    pub(super) fn path(layout: &Layout) -> Utf8PathBuf {
        super::shared_files::plan(layout)
    }
}
