//! What the stages share about a mutant, beside its text.

use std::fmt;

use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

/// Why a mutant is not in the instrumented build. Later variants outrank earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Exclusion {
    /// Only the compiler evaluates the mutant.
    CompileTime,
    /// A probe here would not compile, or would change what the code does.
    NoProbe,
    /// Mantic has failed to compile the file with its probes.
    ProbesFailed,
    /// The mutant does not compile.
    Unviable,
    /// The user asked for the mutant to be skipped, for this reason.
    Suppressed(String),
    /// The mutant is in tokens that a macro does not use as code. It is left out of every report.
    NotCode,
}

/// Why a mutant cannot matter. Syntax alone says so, and so the mutant is run all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Equivalence {
    /// The conditions on the way to the mutant rule out every input on which it differs.
    RuledOut,
    /// The mutant differs only for equal operands, and both branches then give that value.
    SameValue,
    /// A `cfg!` decides the condition, or keeps this build out of the branch.
    Configuration,
    Capacity,
    Logging,
}

impl Equivalence {
    /// Whether the claim agrees with the highest level of infection in any run.
    pub(crate) fn holds_at(self, level: Option<InfectionLevel>) -> bool {
        match self {
            Equivalence::RuledOut | Equivalence::Configuration => {
                level != Some(InfectionLevel::Observed)
            }
            // Only primitives that are equal are surely the same.
            Equivalence::SameValue => level.is_some_and(|level| level != InfectionLevel::Assumed),
            Equivalence::Capacity | Equivalence::Logging => true,
        }
    }

    pub(crate) fn reason(self) -> &'static str {
        match self {
            Equivalence::RuledOut => "equivalent: the conditions before it rule out any difference",
            Equivalence::SameValue => "equivalent: where the two are equal, either one will do",
            Equivalence::Configuration => "equivalent: a `cfg!` settles it in this build",
            Equivalence::Capacity => "it changes only a capacity",
            Equivalence::Logging => "it changes only what is logged",
        }
    }
}

/// Which lines of one file have logic that no mutant looks at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LogicLines {
    pub file: String,
    /// How many lines have an operator, a call, a literal or a jump.
    pub count: usize,
    /// Those that no mutant changes, other than by replacing a whole body or arm.
    pub without_mutants: Vec<usize>,
}

/// Code that should have mutants, and has none because Mantic could not handle it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub file: String,
    /// The first and the last line, unless it is the whole file.
    pub line: Option<usize>,
    pub end_line: Option<usize>,
    pub reason: String,
}

impl Gap {
    pub(crate) fn whole_file(file: impl Into<String>, reason: impl Into<String>) -> Gap {
        Gap {
            file: file.into(),
            line: None,
            end_line: None,
            reason: reason.into(),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.file, self.reason)
    }
}
