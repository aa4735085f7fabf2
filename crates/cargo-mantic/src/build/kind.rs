//! What can be asked of a build, and why it can fail.

use std::collections::BTreeSet;
use std::fmt;

use cargo_metadata::Target;
use serde::{Deserialize, Serialize};

use crate::exit::Exit;
use crate::inject::ObservationPlan;
use crate::model::Slot;

/// What to build.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BuildKind<'a> {
    /// Only enough to learn what the mutants are.
    List,
    /// The libraries and programs without their tests, for those that `cargo test` leaves out.
    Production,
    /// Every test, with every mutant in it. The doctests are left to
    /// [`compile_doctests`](super::compile_doctests).
    Instrumented,
    /// The instrumented build, but only as far as Cargo would go before it runs anything.
    Compiled,
    /// Every test but the doctests, with only these mutants.
    Focused {
        ids: &'a BTreeSet<String>,
        observing: Option<&'a ObservationPlan>,
    },
    /// Some test programs again, in the same places, as faster code with fewer mutants.
    Optimised(&'a BuildSubset),
    /// The same for the libraries of some doctests, which are left to be compiled.
    OptimisedForDoctests(&'a BuildSubset),
    /// The copy as it stands, without probes.
    Plain { doctests: bool },
}

/// What an audit still has to run.
#[derive(Debug)]
pub(crate) struct BuildSubset {
    /// The mutants, by their ids and by their slots.
    pub ids: BTreeSet<String>,
    pub slots: BTreeSet<Slot>,
    /// Cargo's arguments for each test program.
    pub targets: BTreeSet<Vec<String>>,
    /// The packages that the programs are in. The arguments name programs of other packages too.
    pub packages: BTreeSet<String>,
    /// The names of the doctests.
    pub doctests: BTreeSet<String>,
    pub effort: Effort,
}

/// How much time an optimised build may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Effort {
    #[default]
    Quick,
    /// The build takes about half as long again, and its tests run about a third faster.
    Thorough,
}

/// Why there is no build.
#[derive(Debug)]
pub(crate) enum BuildFailure {
    /// The compiler or a build script refused the code.
    Rejected {
        output: String,
        /// Where the errors are, as (file, line).
        places: Vec<(String, usize)>,
        /// The crates that have them.
        crates: Vec<Target>,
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
