//! What can be asked of a build, and what comes of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use cargo_metadata::Artifact;
use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

use super::capture::TestInvocation;
use super::catalog::Catalog;
use super::doctests::Doctests;
use super::unit::Unit;
use crate::exit::Exit;
use crate::inject::ObservationPlan;

/// What to build.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BuildKind<'a> {
    /// Only enough to learn what the mutants are.
    List,
    /// Every test, with every mutant in it. The doctests are left to
    /// [`compile_doctests`](super::Builder::compile_doctests).
    Instrumented,
    /// The same, but only as far as Cargo would go before it runs anything.
    Compiled,
    /// Every test but the doctests, with only these mutants.
    Focused {
        ids: &'a BTreeSet<String>,
        observing: Option<&'a ObservationPlan>,
    },
    /// Some test programs again, in the same places, as faster code with fewer mutants.
    Optimised(&'a BuildSubset),
    /// The copy as it stands, without probes.
    Plain { doctests: bool },
}

/// What an audit still has to run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BuildSubset {
    pub ids: BTreeSet<String>,
    /// Cargo's flags for the test programs.
    pub targets: BTreeSet<String>,
    /// Those that the programs are in. The flags name programs of other packages too.
    pub packages: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct Built {
    pub catalog: Catalog,
    pub captures: Vec<TestInvocation>,
    /// The test programs that Cargo built.
    pub artifacts: Vec<Artifact>,
    pub doctests: Doctests,
    pub slot_count: u32,
    /// The slots that ran inside the compiler or a build script.
    pub ran_while_building: BTreeMap<u32, InfectionLevel>,
    /// The regions in which a function did.
    pub entered_while_building: BTreeSet<u16>,
    /// The local libraries and test programs, by name. `None` if one of them is not accounted for.
    pub units: Option<Vec<Unit>>,
    /// Whether the build has procedural macros.
    pub has_macros: bool,
    pub duration: Duration,
}

/// Why there is no build.
#[derive(Debug)]
pub(crate) enum BuildFailure {
    /// The compiler or a build script refused the code.
    Rejected {
        output: String,
        /// Where the errors are, as (file, line).
        places: Vec<(String, usize)>,
    },
    TimedOut,
}

impl BuildFailure {
    /// For a build without mutants, which the project itself is to blame for.
    pub(crate) fn into_error(self) -> anyhow::Error {
        Exit::Baseline.error(self.to_string())
    }
}

impl fmt::Display for BuildFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BuildFailure::Rejected { output, .. } => {
                write!(
                    formatter,
                    "the project does not build, even without mutants:\n\n{output}"
                )
            }
            BuildFailure::TimedOut => formatter.write_str("the build took too long"),
        }
    }
}
