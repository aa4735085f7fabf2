//! What to do after each attempt to compile an instrumented crate. No I/O.

use crate::instrument::Fix;

/// Each round takes out at least one probe. After this many rounds, whole files lose theirs.
const MAX_ROUNDS: usize = 12;

/// How many rounds may rest on guesses before the user's own source is checked.
const UNCHECKED_ROUNDS: usize = 2;

/// One attempt that has failed with errors in the source, or with a crash of the compiler.
#[derive(Clone, Copy, Debug)]
pub(super) struct FailedRound<'a> {
    /// From 1.
    pub number: usize,
    /// The fixes that the errors call for, in all files.
    pub fixes: &'a [Fix],
    /// Whether an error lies in an inner oracle that the user wrote.
    pub has_oracle_errors: bool,
    /// Whether the source is known to compile without instrumentation.
    pub is_source_checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Compile the source as the user wrote it, to learn whether the fault is there. Then ask
    /// again.
    CheckSource,
    /// Fail the build. An oracle that the user wrote is never dropped.
    ReportOracleErrors,
    ApplyFixes,
    /// Take all probes and observations out of the files that have errors.
    StripFiles,
}

pub(super) fn next_action(round: FailedRound<'_>) -> Action {
    // Any source can cause these fixes. The others may also come from a fault in the user's code.
    let is_expected = |fix: &Fix| {
        matches!(
            fix,
            Fix::MarkUnviable(_)
                | Fix::MarkNotCode(..)
                | Fix::RemoveInjection(_)
                | Fix::SetType(..)
        )
    };
    let keeps_guessing = round.number > UNCHECKED_ROUNDS && !round.fixes.iter().any(is_expected);
    let suspects_source = round.fixes.is_empty() || round.has_oracle_errors || keeps_guessing;
    if suspects_source && !round.is_source_checked {
        Action::CheckSource
    } else if round.has_oracle_errors {
        Action::ReportOracleErrors
    } else if round.fixes.is_empty() || round.number > MAX_ROUNDS {
        Action::StripFiles
    } else {
        Action::ApplyFixes
    }
}

#[cfg(test)]
mod tests {
    use super::Action::{ApplyFixes, CheckSource, ReportOracleErrors, StripFiles};
    use super::*;

    const EXPECTED: Fix = Fix::MarkUnviable(0);
    const GUESS: Fix = Fix::RemoveProbe(0);

    /// The action before the source has been checked, and the action after that.
    fn actions(number: usize, fixes: &[Fix], has_oracle_errors: bool) -> [Action; 2] {
        [false, true].map(|is_source_checked| {
            next_action(FailedRound {
                number,
                fixes,
                has_oracle_errors,
                is_source_checked,
            })
        })
    }

    #[test]
    fn expected_errors_never_cost_a_check_of_the_source() {
        for fix in [EXPECTED, Fix::RemoveInjection(0), Fix::SetType(0, None)] {
            assert_eq!(actions(MAX_ROUNDS, &[GUESS, fix], false), [ApplyFixes; 2]);
        }
    }

    #[test]
    fn guesses_go_unchecked_for_two_rounds() {
        assert_eq!(actions(2, &[GUESS], false), [ApplyFixes; 2]);
        assert_eq!(actions(3, &[GUESS], false), [CheckSource, ApplyFixes]);
    }

    #[test]
    fn files_lose_their_probes_only_if_the_source_is_sound() {
        assert_eq!(actions(1, &[], false), [CheckSource, StripFiles]);
    }

    #[test]
    fn an_oracle_is_blamed_only_if_the_source_is_sound() {
        let fixes = [Fix::RemoveInjection(0)];
        assert_eq!(actions(1, &fixes, true), [CheckSource, ReportOracleErrors]);
    }

    #[test]
    fn the_rounds_come_to_an_end() {
        assert_eq!(actions(MAX_ROUNDS + 1, &[EXPECTED], false), [StripFiles; 2]);
    }
}
