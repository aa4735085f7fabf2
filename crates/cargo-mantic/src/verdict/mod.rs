//! From what the runs showed to what they mean. No I/O.

mod judge;
mod oracle;

use std::fmt::Display;

use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

pub(crate) use judge::{Evidence, Judgement, REASONS_TO_REBUILD};
pub(crate) use oracle::{Catch, Ending, Failure, Oracle};

use crate::secrets;

/// The start of the reason of a mutant that the sandbox has stopped.
pub(crate) const REFUSED: &str = "the sandbox stopped it when it tried to";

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

/// What running the tests against one mutant showed. Tests are indexes into the baseline.
#[derive(Debug, Default)]
pub(crate) struct Trial {
    pub catches: Vec<Catch>,
    pub timed_out: Option<u32>,
    /// The highest mark that the mutant's own runs left.
    pub own_mark: Option<InfectionLevel>,
    /// What the sandbox refused first, in the words of the report.
    pub refusal: Option<String>,
}

/// What came of building a mutant by itself.
#[derive(Debug)]
pub(crate) enum Rebuilt {
    Unviable,
    BuildTimedOut,
    Tested(Trial),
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

impl Trial {
    pub(crate) fn note_refusal(&mut self, refusal: &impl Display) {
        let reason = || secrets::mask(&format!("{REFUSED} {refusal}"));
        self.refusal.get_or_insert_with(reason);
    }

    /// The tests that the trial's result rests on.
    pub(crate) fn tests(&self) -> impl Iterator<Item = u32> {
        self.catches
            .iter()
            .map(|catch| catch.test)
            .chain(self.timed_out)
    }
}
