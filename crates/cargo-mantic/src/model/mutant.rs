//! What the stages share about a mutant, beside its text.

use serde::{Deserialize, Serialize};

/// Why a mutant is not in the instrumented build. Later variants outrank earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Exclusion {
    /// Only the compiler evaluates the mutant.
    CompileTime,
    /// A probe here would not compile, or would change what the code does.
    NoProbe,
    /// The mutant does not compile.
    Unviable,
    /// The user asked for the mutant to be skipped, for this reason.
    Suppressed(String),
}
