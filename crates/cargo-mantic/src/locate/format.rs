//! `located.json`, a stored format that `docs/stability.md` covers.

use serde::{Deserialize, Serialize};

use crate::model::Oracle;

pub(super) const FORMAT: u32 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Located {
    pub format: u32,
    /// In the order of their causes.
    pub failures: Vec<FailedTest>,
    /// The likeliest first.
    pub places: Vec<Place>,
    pub repairs: Vec<Repair>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct FailedTest {
    pub test: String,
    /// Counted from 1. The failures that are ranked together have the same.
    pub cause: usize,
    pub oracle: Oracle,
    pub message: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
    pub function: Option<String>,
    pub cause: usize,
    /// The likeliest place of each cause has 1.
    pub score: f64,
    pub parts: Parts,
    pub reason: String,
}

/// What each kind of evidence adds to a score.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Parts {
    pub reach: f64,
    pub mutants: f64,
    pub failure: f64,
    pub change: f64,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Repair {
    /// The mutant's name.
    pub name: String,
    pub patch: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct LeftOut {
    pub test: String,
    pub reason: String,
}

impl Parts {
    pub(super) fn sum(self) -> f64 {
        self.reach + self.mutants + self.failure + self.change
    }

    pub(super) fn divided_by(self, divisor: f64) -> Parts {
        Parts {
            reach: rounded(self.reach / divisor),
            mutants: rounded(self.mutants / divisor),
            failure: rounded(self.failure / divisor),
            change: rounded(self.change / divisor),
        }
    }
}

pub(super) fn rounded(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}
