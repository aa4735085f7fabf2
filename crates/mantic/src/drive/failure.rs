//! The error of a run.

use std::error::Error;
use std::fmt::{self, Debug, Display, Formatter};

use mantic_core::engine::FailureKind;

/// Why a run failed. Print it for the violation, the calls and a test to paste.
#[derive(Clone)]
pub struct Failure {
    pub(super) kind: FailureKind,
    pub(super) report: String,
}

impl Failure {
    /// Which oracle failed, or that the run could not do its job.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    pub(super) fn setup(report: String) -> Failure {
        let kind = FailureKind::Setup;
        Failure { kind, report }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// `unwrap` shows this, so it is the report too.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Error for Failure {}
