//! The share of mutants that are caught.

use std::fmt;

use mantic::ensures;

use super::format::{Entry, Report};
use crate::exit::Exit;
use crate::verdict::{Cause, Verdict};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Score {
    pub caught: usize,
    /// Never 0.
    pub scored: usize,
}

/// How a report stands against `--min-score`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThresholdResult {
    score: Option<Score>,
    minimum: f64,
    /// Whether there are mutants that only `--compile-time` would test.
    has_waiting_mutants: bool,
    is_complete: bool,
}

impl Score {
    /// `None` if there is no mutant to score.
    #[ensures(ret.is_none_or(|score| score.caught <= score.scored))]
    pub(crate) fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Option<Score> {
        let (mut caught, mut scored) = (0, 0);
        for entry in entries {
            caught += usize::from(entry.verdict == Verdict::Caught);
            scored += usize::from(entry.verdict.is_scored() || entry.is_open());
        }
        (scored > 0).then_some(Score { caught, scored })
    }

    fn reaches(self, percent: f64) -> bool {
        // One division rounds just as reading `percent` did, so 571 of 1,000 reaches 57.1.
        (100 * self.caught) as f64 / self.scored as f64 >= percent
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Rounded down, so that only a full score reads 100%.
        let permille = 1000 * self.caught / self.scored;
        write!(out, "{}.{}%", permille / 10, permille % 10)
    }
}

impl ThresholdResult {
    /// `None` if the report has no minimum.
    pub(crate) fn of(report: &Report) -> Option<ThresholdResult> {
        Some(ThresholdResult {
            minimum: report.min_score?,
            score: Score::of(&report.mutants),
            has_waiting_mutants: report.with_cause(Cause::NeedsOwnBuild).next().is_some(),
            is_complete: report.is_complete(),
        })
    }

    /// A change with nothing to mutate, such as one to the docs, passes.
    pub(crate) fn exit(self) -> Exit {
        match self.score {
            Some(score) if !score.reaches(self.minimum) => Exit::Survivors,
            None if self.has_waiting_mutants => Exit::NotJudged,
            _ if !self.is_complete => Exit::NotJudged,
            _ => Exit::Clean,
        }
    }
}

impl fmt::Display for ThresholdResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let minimum = self.minimum;
        match (self.exit(), self.score) {
            (Exit::Clean, None) => write!(
                out,
                "Without a score, the minimum of {minimum}% does not apply."
            ),
            (Exit::Clean, Some(_)) => write!(out, "The score meets the minimum of {minimum}%."),
            (Exit::NotJudged, _) => write!(
                out,
                "The minimum of {minimum}% is not met, since there is code that was not tested."
            ),
            _ => write!(out, "The score is below the minimum of {minimum}%."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Score;

    #[test]
    fn a_score_reaches_the_figure_that_it_prints_and_not_the_next() {
        for scored in [3, 7, 250, 1000] {
            for caught in 0..=scored {
                let score = Score { caught, scored };
                let printed: f64 = score.to_string().trim_end_matches('%').parse().unwrap();
                assert!(score.reaches(printed), "{score:?}");
                assert!(!score.reaches(printed + 0.1001), "{score:?}");
            }
        }
    }
}
