//! What the stages share about a mutant, beside its text.

use std::fmt;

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
