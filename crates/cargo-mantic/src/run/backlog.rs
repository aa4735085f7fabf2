//! The runs that have been put off until the quick tests have had their turn.

use std::time::Duration;

use super::profile::Profile;
use crate::mutate::Mutant;

/// About what a run of an empty test takes.
const STARTING_TIME: Duration = Duration::from_millis(2);

#[derive(Debug, Default)]
pub(crate) struct Backlog<'a> {
    pub mutants: Vec<&'a Mutant>,
    pub tests: Vec<Queue<'a>>,
}

/// A test that mutants wait for.
#[derive(Debug)]
pub(crate) struct Queue<'a> {
    pub profile: &'a Profile,
    pub length: u32,
    /// What one run takes in the present build.
    pub duration: Duration,
}

impl Queue<'_> {
    /// The time that it will spend in the audited code, if no mutant is caught.
    pub(crate) fn busy_time(&self) -> Duration {
        if !self.profile.is_busy() {
            return Duration::ZERO;
        }
        self.duration.saturating_sub(STARTING_TIME) * self.length
    }
}
