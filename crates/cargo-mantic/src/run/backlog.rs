//! The runs that have been put off until the quick tests have had their turn.

use std::time::Duration;

use super::profile::Profile;
use crate::mutate::Mutant;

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
    /// The time if no mutant is caught.
    pub(crate) fn longest_time(&self) -> Duration {
        self.duration * self.length
    }
}
