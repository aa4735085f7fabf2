//! The rules that give a mutant its verdict.

use mantic::ensures;
use mantic_runtime::table::InfectionLevel;

use super::{Infection, Rebuilt, Trial, Verdict};
use crate::model::Exclusion;

const AT_COMPILE_TIME: &str = "only the compiler runs it; --compile-time tests it";
const ALSO_AT_COMPILE_TIME: &str = "the compiler runs it too; --compile-time tests that as well";
const NO_PROBE: &str = "it needs a build of its own; --compile-time tests it";

/// The reasons for a skip that `--compile-time` lifts.
pub(crate) const REASONS_TO_REBUILD: [&str; 2] = [AT_COMPILE_TIME, NO_PROBE];

/// All that is known of one mutant.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    pub exclusion: Option<Exclusion>,
    /// The highest mark that an unmutated test left.
    pub in_tests: Option<InfectionLevel>,
    /// The same for the compiler: a macro or a build script ran it, or a constant may have.
    pub in_compiler: Option<InfectionLevel>,
    /// Whether a constant that nobody has seen, such as one in a test, could call it.
    pub in_const_fn: bool,
    pub trial: Trial,
    pub rebuilt: Option<Rebuilt>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub infection: Infection,
    pub reason: Option<String>,
}

impl Evidence {
    /// Whether a build of its own could show more than the shared build has.
    pub(crate) fn wants_rebuild(&self) -> bool {
        match self.exclusion {
            Some(Exclusion::CompileTime | Exclusion::NoProbe) => true,
            Some(Exclusion::Unviable | Exclusion::Suppressed(_)) => false,
            None => {
                let may_matter =
                    self.in_const_fn || self.in_compiler > Some(InfectionLevel::Reached);
                may_matter && self.trial.tests().next().is_none()
            }
        }
    }

    /// The trial that decides the verdict.
    pub(crate) fn last_trial(&self) -> &Trial {
        match &self.rebuilt {
            Some(Rebuilt::Tested(trial)) => trial,
            _ => &self.trial,
        }
    }

    #[ensures(ret.verdict == Verdict::Caught -> !self.last_trial().catches.is_empty())]
    #[ensures(ret.verdict == Verdict::Unreached -> self.mark().is_none())]
    #[ensures(ret.verdict == Verdict::Skipped -> ret.reason.is_some())]
    pub(crate) fn judge(&self) -> Judgement {
        let (verdict, reason) = self.verdict();
        let infection = match verdict {
            Verdict::Caught | Verdict::Unnoticed | Verdict::Timeout => match self.mark() {
                Some(InfectionLevel::Observed) => Infection::Observed,
                _ => Infection::Assumed,
            },
            _ => Infection::None,
        };
        let reason = reason.map(str::to_owned);
        Judgement {
            verdict,
            infection,
            reason,
        }
    }

    fn verdict(&self) -> (Verdict, Option<&str>) {
        let trial = self.last_trial();
        match (&self.exclusion, &self.rebuilt) {
            (Some(Exclusion::Suppressed(reason)), _) => (Verdict::Skipped, Some(reason)),
            (Some(Exclusion::Unviable), _) | (_, Some(Rebuilt::Unviable)) => {
                (Verdict::Unviable, None)
            }
            (_, Some(Rebuilt::BuildTimedOut)) => (Verdict::Timeout, Some("its build did not end")),
            _ if !trial.catches.is_empty() => (Verdict::Caught, None),
            _ if trial.timed_out.is_some() => (Verdict::Timeout, None),
            _ if trial.refusal.is_some() => (Verdict::Unnoticed, trial.refusal.as_deref()),
            (Some(Exclusion::CompileTime), None) => (Verdict::Skipped, Some(AT_COMPILE_TIME)),
            (Some(Exclusion::NoProbe), None) => (Verdict::Skipped, Some(NO_PROBE)),
            (Some(_), Some(_)) => (Verdict::Unnoticed, None),
            (None, None) if self.in_compiler > Some(InfectionLevel::Reached) => match self.in_tests
            {
                None => (Verdict::Skipped, Some(AT_COMPILE_TIME)),
                mark => (
                    survival(mark.max(self.trial.own_mark)),
                    Some(ALSO_AT_COMPILE_TIME),
                ),
            },
            (None, _) => (survival(self.mark()), None),
        }
    }

    fn mark(&self) -> Option<InfectionLevel> {
        self.in_tests.max(self.in_compiler).max(self.trial.own_mark)
    }
}

fn survival(mark: Option<InfectionLevel>) -> Verdict {
    match mark {
        None => Verdict::Unreached,
        Some(InfectionLevel::Reached | InfectionLevel::Doubtful) => Verdict::Uninfected,
        Some(InfectionLevel::Observed | InfectionLevel::Assumed) => Verdict::Unnoticed,
    }
}
