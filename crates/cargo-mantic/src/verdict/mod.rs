//! From what the runs showed to what they mean. No I/O.

mod classify;
mod oracle;
mod symptom;

use serde::{Deserialize, Serialize};

pub(crate) use classify::{Classification, MutantFacts, OwnBuild};
pub(crate) use oracle::{
    catch_by_compiling, catch_of, deciding_run, failed_tests, has_overflowed_stack,
    panic_that_needs_a_backtrace,
};
pub(crate) use symptom::{Effect, SourceLine, Symptom, frames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Caught,
    Unnoticed,
    Uninfected,
    Unreached,
    Timeout,
    Unviable,
    Skipped,
}

/// Whether a mutant changed a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Infection {
    Observed,
    Assumed,
    None,
}

/// Why the tests have not judged a mutant. An entry's `reason` says the same for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The sandbox stopped the mutant.
    Refused,
    /// The user has left the mutant out.
    Suppressed,
    /// No test catches the mutant, and none should have to.
    Equivalent,
    /// The compiler runs the code, so only `--compile-time` tests the mutant.
    NeedsOwnBuild,
    /// Mantic has failed to judge the mutant, which fails the audit.
    NotJudged,
    /// The audit was stopped first. The mutant counts as not caught, and fails the audit.
    Open,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Verdict::Caught => "caught",
            Verdict::Unnoticed => "unnoticed",
            Verdict::Uninfected => "uninfected",
            Verdict::Unreached => "unreached",
            Verdict::Timeout => "timeout",
            Verdict::Unviable => "unviable",
            Verdict::Skipped => "skipped",
        }
    }

    pub(crate) fn is_survivor(self) -> bool {
        matches!(
            self,
            Verdict::Unnoticed | Verdict::Uninfected | Verdict::Unreached
        )
    }

    pub(crate) fn is_scored(self) -> bool {
        !matches!(self, Verdict::Unviable | Verdict::Skipped)
    }
}
