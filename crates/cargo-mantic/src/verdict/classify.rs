//! The rules that give a mutant its verdict.

use mantic::ensures;
use mantic_runtime::table::InfectionLevel;

use super::{Cause, Infection, Verdict};
use crate::model::{Equivalence, Exclusion, MutantResult};
use crate::secrets;

const AT_COMPILE_TIME: &str = "only the compiler runs it; --compile-time tests it";
const ALSO_AT_COMPILE_TIME: &str = "the compiler runs it too; --compile-time tests that as well";
const NO_PROBE: &str = "it needs a build of its own; --compile-time tests it";
const PROBES_FAILED: &str = "its file does not compile with probes, and too many mutants need a build \
     of their own; --compile-time tests them all";
const UNSURE_TESTS: &str = "a test can judge it only without probes, and too many mutants need such a \
     build; --compile-time tests them all";
const PASSES_WITHOUT_PROBES: &str =
    "the tests that probes cannot serve pass with it too, in its own build";
const STOPPED: &str = "the audit was stopped before its tests had all run";
const ONLY_TOGETHER: &str =
    "the test fails only after others in the same process, as under `cargo test`";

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
    /// Whether the code is in a `const fn` that a constant seems to call.
    pub in_constant: bool,
    /// Whether the test that failed under the probe may have read a constant that the code computes.
    pub has_withdrawn_catch: bool,
    /// Whether the tests have also been compiled with the mutant active in their macros.
    pub is_expanded: bool,
    pub equivalence: Option<Equivalence>,
    pub result: MutantResult,
    /// Whether `result` is from tests that shared a process.
    pub fails_only_together: bool,
    pub own_build: Option<OwnBuild>,
}

/// What came of building a mutant by itself.
#[derive(Debug, PartialEq)]
pub(crate) enum OwnBuild {
    Unviable,
    TimedOut,
    /// What the tests have shown there is in [`MutantFacts::result`].
    Tested,
    /// The build could not be made or trusted, for this reason.
    Failed(&'static str),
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
            Some(Exclusion::CompileTime | Exclusion::NoProbe | Exclusion::ProbesFailed) => true,
            Some(Exclusion::Unviable | Exclusion::Suppressed(_) | Exclusion::NotCode) => false,
            None => (self.in_const_fn || self.infects_compiler()) && !self.result.is_caught(),
        }
    }

    /// Whether the mutant is still open, and changes what some code does inside the compiler.
    pub(crate) fn needs_expansion(&self) -> bool {
        self.exclusion.is_none()
            && self.infects_compiler()
            && !self.in_constant
            && !self.result.is_caught()
    }

    /// Whether some test can judge the mutant only in a build without probes.
    pub(crate) fn has_unsure_tests(&self) -> bool {
        self.exclusion.is_none() && !self.result.is_caught() && !self.result.unsure_tests.is_empty()
    }

    /// For an audit that was stopped: leaves the mutant open if a further build has a part in its verdict.
    pub(crate) fn reopen_if_rebuilt(&mut self) {
        let has_begun = self.own_build.is_some() || self.is_expanded;
        let is_waiting = self.has_withdrawn_catch
            || self.has_unsure_tests()
            || self.exclusion == Some(Exclusion::ProbesFailed);
        self.result.is_open |= has_begun || is_waiting;
    }

    #[ensures(ret.verdict == Verdict::Caught -> !self.result.catches.is_empty())]
    #[ensures(ret.verdict == Verdict::Unreached -> self.level().is_none())]
    #[ensures(ret.verdict == Verdict::Skipped -> ret.reason.is_some())]
    pub(crate) fn classify(&self) -> Classification {
        let skipped = |reason: &str, cause: Cause| {
            Classification::from(Verdict::Skipped).because(reason, cause)
        };
        let with_note = |verdict: Verdict, note: Option<&str>| Classification {
            reason: note.map(str::to_owned),
            ..verdict.into()
        };
        let together = self.fails_only_together.then_some(ONLY_TOGETHER);
        match (&self.exclusion, &self.own_build) {
            (Some(Exclusion::Suppressed(reason)), _) => skipped(reason, Cause::Suppressed),
            (Some(Exclusion::Unviable | Exclusion::NotCode), _) | (_, Some(OwnBuild::Unviable)) => {
                Verdict::Unviable.into()
            }
            _ if self.result.is_open => skipped(STOPPED, Cause::Open),
            _ if self.result.is_caught() => with_note(Verdict::Caught, together),
            (_, Some(OwnBuild::TimedOut)) => {
                with_note(Verdict::Timeout, Some("its build did not end"))
            }
            (_, Some(OwnBuild::Failed(reason))) => skipped(reason, Cause::NotJudged),
            (None, None) if self.has_unsure_tests() => skipped(UNSURE_TESTS, Cause::NotJudged),
            _ if self.result.timeout.is_some() => with_note(Verdict::Timeout, together),
            _ if let Some((refusal, _)) = &self.result.refusal => {
                let reason = format!("the sandbox stopped it when it tried to {refusal}");
                Classification::from(Verdict::Unnoticed)
                    .because(&secrets::mask(&reason), Cause::Refused)
            }
            _ if let Some(equivalence) =
                self.equivalence.filter(|it| it.holds_at(self.level())) =>
            {
                skipped(equivalence.reason(), Cause::Equivalent)
            }
            (Some(Exclusion::CompileTime), None) => skipped(AT_COMPILE_TIME, Cause::NeedsOwnBuild),
            (Some(Exclusion::NoProbe), None) => skipped(NO_PROBE, Cause::NeedsOwnBuild),
            (Some(Exclusion::ProbesFailed), None) => skipped(PROBES_FAILED, Cause::NotJudged),
            (Some(_), Some(_)) => Verdict::Unnoticed.into(),
            (None, None) if self.infects_compiler() => match self.in_tests {
                None => skipped(AT_COMPILE_TIME, Cause::NeedsOwnBuild),
                // A name can match a constant's by chance, and a survivor never raises the score.
                level if self.in_constant => with_note(
                    survival(level.max(self.result.own_level)),
                    Some(ALSO_AT_COMPILE_TIME),
                ),
                Some(_) => skipped(ALSO_AT_COMPILE_TIME, Cause::NeedsOwnBuild),
            },
            (None, _) => with_note(
                survival(self.level()),
                self.has_unsure_tests().then_some(PASSES_WITHOUT_PROBES),
            ),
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
        self.in_compiler > Some(InfectionLevel::Reached) && !self.is_expanded
    }

    fn level(&self) -> Option<InfectionLevel> {
        self.in_tests
            .max(self.in_compiler)
            .max(self.result.own_level)
    }
}

impl Classification {
    fn because(self, reason: &str, cause: Cause) -> Classification {
        Classification {
            reason: Some(reason.to_owned()),
            cause: Some(cause),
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

fn survival(level: Option<InfectionLevel>) -> Verdict {
    match level {
        None => Verdict::Unreached,
        Some(InfectionLevel::Reached | InfectionLevel::Doubtful) => Verdict::Uninfected,
        Some(InfectionLevel::Observed | InfectionLevel::Assumed) => Verdict::Unnoticed,
    }
}
