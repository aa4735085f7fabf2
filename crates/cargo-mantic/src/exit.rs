//! Exit codes, and errors that carry one.

use std::fmt;
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(clap::ValueEnum))]
pub(crate) enum Exit {
    Clean = 0,
    BadInput = 1,
    Survivors = 2,
    Timeouts = 3,
    /// The unmutated build or tests fail.
    Baseline = 4,
    DiffMismatch = 5,
    InvalidDiff = 6,
    /// Nothing is known to be wrong, but some code could not be judged.
    NotJudged = 7,
    Internal = 70,
    /// Under `cargo mantic test`, as under `cargo test`.
    TestsFailed = 101,
    Interrupted = 130,
}

#[derive(Debug)]
struct Failure {
    exit: Exit,
    message: String,
}

impl Exit {
    /// An error that ends the command with this code.
    pub(crate) fn error(self, message: impl Into<String>) -> anyhow::Error {
        anyhow::Error::new(Failure {
            exit: self,
            message: message.into(),
        })
    }

    pub(crate) fn of(error: &anyhow::Error) -> Exit {
        error
            .downcast_ref::<Failure>()
            .map_or(Exit::Internal, |failure| failure.exit)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
