//! What is known of one test from its unmutated runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::measure::Measured;
use super::pool::Pool;
use super::terms::{Conditions, Limits};
use super::test::Test;
use super::worker::Station;
use crate::cache::{Footprint, TestKey};

/// About five milliseconds of unoptimised code.
const BUSY_STEPS: u64 = 100_000;

const SLEEPY_TIME: Duration = Duration::from_millis(20);
const SLOW_TIME: Duration = Duration::from_millis(500);

/// A sleepy test uses a processor for less than one part in this many of its time.
const IDLE_SHARE: u32 = 10;

/// The kinds of test, in the order in which they get their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    Quick,
    /// It mostly waits, so that many can share a processor.
    Sleepy,
    Slow,
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub test: Test,
    pub duration: Duration,
    processor_time: Option<Duration>,
    pub steps: u64,
    pub(super) limits: Limits,
    /// Whether it may meet other tests outside the tree: on a port, say, or in a file.
    pub(super) is_exposed: bool,
    /// Whether it has failed beside other tests, and then passed alone.
    pub has_collided: bool,
    /// Whether it took exactly as many steps in both runs.
    pub is_steady: bool,
    pub(super) footprint: Footprint,
    /// What the cache knows it by.
    pub(super) key: Option<TestKey>,
    /// Set once it has been run again without a mutant, after its first catch.
    pub(super) is_vetted: AtomicBool,
    unstable: AtomicBool,
}

impl Profile {
    pub(super) fn new(test: Test, measured: Measured, footprint: Footprint) -> Profile {
        Profile {
            duration: measured.first.duration,
            processor_time: measured.first.processor_time,
            steps: measured.first.steps,
            limits: measured.limits,
            is_exposed: measured.first.is_exposed,
            has_collided: measured.has_collided,
            is_steady: measured.is_steady,
            footprint,
            key: None,
            is_vetted: AtomicBool::new(false),
            unstable: AtomicBool::new(measured.is_unstable),
            test,
        }
    }

    /// Whether it has failed without a mutant. It then catches nothing.
    pub(crate) fn is_unstable(&self) -> bool {
        self.unstable.load(Ordering::Relaxed)
    }

    /// Whether it spends its time in the audited code, and enough of it for optimising to help.
    pub(crate) fn is_busy(&self) -> bool {
        self.steps > BUSY_STEPS && !self.test.is_doctest
    }

    pub(crate) fn pace(&self) -> Pace {
        let is_idle = |used: Duration| used * IDLE_SHARE < self.duration;
        // One that waits for a server may be making that busy.
        if self.duration > SLEEPY_TIME
            && self.processor_time.is_some_and(is_idle)
            && !self.is_exposed
        {
            Pace::Sleepy
        } else if self.is_busy() || self.duration > SLOW_TIME {
            Pace::Slow
        } else {
            Pace::Quick
        }
    }

    /// Its time in a program that has taken the place of the measured one. `None` if it fails there.
    pub(crate) fn time_again(
        &self,
        pool: &Pool<'_>,
        station: &Station,
    ) -> Result<Option<Duration>> {
        let conditions = Conditions {
            alone: self.is_exposed,
            ..Conditions::within(self.limits)
        };
        let outcome = pool.run(station, &self.test, conditions)?;
        station.take_footprint(&self.test)?;
        Ok(outcome.passed.then_some(outcome.duration))
    }

    pub(super) fn distrust(&self) {
        self.unstable.store(true, Ordering::Relaxed);
    }
}
