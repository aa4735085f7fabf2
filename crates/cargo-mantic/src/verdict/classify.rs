//! The rules that give a mutant its verdict.

use mantic::ensures;
use mantic_runtime::table::InfectionLevel;

use super::{Cause, Infection, Verdict};
use crate::model::{Exclusion, MutantResult};
use crate::secrets;

const AT_COMPILE_TIME: &str = "only the compiler runs it; --compile-time tests it";
const ALSO_AT_COMPILE_TIME: &str = "the compiler runs it too; --compile-time tests that as well";
const NO_PROBE: &str = "it needs a build of its own; --compile-time tests it";

/// All that is known of one mutant.
#[derive(Debug, Default)]
pub(crate) struct MutantFacts {
    pub exclusion: Option<Exclusion>,
    /// The highest level of infection in the tests' unmutated runs.
    pub in_tests: Option<InfectionLevel>,
    /// The level in the compiler: a macro or a build script ran the code, or a constant may have.
    pub in_compiler: Option<InfectionLevel>,
    /// Whether a constant that nobody has seen, such as one in a test, could call the code.
    pub in_const_fn: bool,
    /// From the instrumented build.
    pub result: MutantResult,
    pub own_build: Option<OwnBuild>,
}

/// What came of building a mutant by itself.
#[derive(Debug)]
pub(crate) enum OwnBuild {
    Unviable,
    TimedOut,
    Tested(MutantResult),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Classification {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub cause: Option<Cause>,
}

impl MutantFacts {
    /// Whether a build of its own could show more than the instrumented build has.
    pub(crate) fn needs_own_build(&self) -> bool {
        match self.exclusion {
            Some(Exclusion::CompileTime | Exclusion::NoProbe) => true,
            Some(Exclusion::Unviable | Exclusion::Suppressed(_)) => false,
            None => (self.in_const_fn || self.infects_compiler()) && !self.result.is_decided(),
        }
    }

    /// The result that decides the verdict.
    pub(crate) fn last_result(&self) -> &MutantResult {
        match &self.own_build {
            Some(OwnBuild::Tested(result)) => result,
            _ => &self.result,
        }
    }

    #[ensures(ret.verdict == Verdict::Caught -> !self.last_result().catches.is_empty())]
    #[ensures(ret.verdict == Verdict::Unreached -> self.level().is_none())]
    #[ensures(ret.verdict == Verdict::Skipped -> ret.reason.is_some())]
    pub(crate) fn classify(&self) -> Classification {
        let result = self.last_result();
        let awaits_own_build = |reason: &str| {
            Classification::from(Verdict::Skipped).because(reason, Cause::NeedsOwnBuild)
        };
        match (&self.exclusion, &self.own_build) {
            (Some(Exclusion::Suppressed(reason)), _) => {
                Classification::from(Verdict::Skipped).because(reason, None)
            }
            (Some(Exclusion::Unviable), _) | (_, Some(OwnBuild::Unviable)) => {
                Verdict::Unviable.into()
            }
            (_, Some(OwnBuild::TimedOut)) => {
                Classification::from(Verdict::Timeout).because("its build did not end", None)
            }
            _ if !result.catches.is_empty() => Verdict::Caught.into(),
            _ if result.timeout.is_some() => Verdict::Timeout.into(),
            _ if let Some((refusal, _)) = &result.refusal => {
                let reason = format!("the sandbox stopped it when it tried to {refusal}");
                Classification::from(Verdict::Unnoticed)
                    .because(&secrets::mask(&reason), Cause::Refused)
            }
            (Some(Exclusion::CompileTime), None) => awaits_own_build(AT_COMPILE_TIME),
            (Some(Exclusion::NoProbe), None) => awaits_own_build(NO_PROBE),
            (Some(_), Some(_)) => Verdict::Unnoticed.into(),
            (None, None) if self.infects_compiler() => match self.in_tests {
                None => awaits_own_build(AT_COMPILE_TIME),
                level => {
                    survival(level.max(self.result.own_level)).because(ALSO_AT_COMPILE_TIME, None)
                }
            },
            (None, _) => survival(self.level()),
        }
    }

    pub(crate) fn infection(&self, verdict: Verdict) -> Infection {
        match verdict {
            Verdict::Caught | Verdict::Unnoticed | Verdict::Timeout => match self.level() {
                Some(InfectionLevel::Observed) => Infection::Observed,
                _ => Infection::Assumed,
            },
            _ => Infection::None,
        }
    }

    fn infects_compiler(&self) -> bool {
        self.in_compiler > Some(InfectionLevel::Reached)
    }

    fn level(&self) -> Option<InfectionLevel> {
        self.in_tests
            .max(self.in_compiler)
            .max(self.result.own_level)
    }
}

impl Classification {
    fn because(self, reason: &str, cause: impl Into<Option<Cause>>) -> Classification {
        Classification {
            reason: Some(reason.to_owned()),
            cause: cause.into(),
            ..self
        }
    }
}

impl From<Verdict> for Classification {
    fn from(verdict: Verdict) -> Classification {
        Classification {
            verdict,
            reason: None,
            cause: None,
        }
    }
}

fn survival(level: Option<InfectionLevel>) -> Classification {
    Classification::from(match level {
        None => Verdict::Unreached,
        Some(InfectionLevel::Reached | InfectionLevel::Doubtful) => Verdict::Uninfected,
        Some(InfectionLevel::Observed | InfectionLevel::Assumed) => Verdict::Unnoticed,
    })
}
