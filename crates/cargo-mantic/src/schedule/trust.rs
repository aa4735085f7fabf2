//! How far each test can be believed, given all of its runs so far. No I/O.

use std::time::Duration;

use crate::model::{InnerOracles, Slot};

/// After this many passes, a test that fails one time in five at random has gone unseen in about
/// one audit of ten thousand.
const PASSES_FOR_TRUST: u32 = 40;

/// One more failure with a mutant is as unlikely to be such luck as this many passes.
const PASSES_PER_REPEAT: u32 = 7;

/// A control run is made once a test's failing runs since its last pass have taken this many times
/// as long as the control will.
const UNCHECKED_SHARE: u32 = 12;

/// A count that orders the starts and ends of runs.
pub(super) type Tick = u64;

#[derive(Debug, Default)]
pub(super) struct Trust {
    pub health: Health,
    pub runs_alone: bool,
    /// Whether the test has failed and then passed with one mutant. Only control runs can tell
    /// whether that was the mutant's doing.
    pub is_suspect: bool,
    passes: u32,
    /// When the latest passing run began.
    last_good_start: Tick,
    /// The time of the failing runs since then.
    unchecked_time: Duration,
    failures: Vec<Failure>,
    /// How many of `failures` have been through [`take_vetting`](Self::take_vetting).
    vetted: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Health {
    #[default]
    Sound,
    /// The test began to fail without a mutant, and stayed that way. Its catches count only up to
    /// its last passing run.
    Broken,
    /// The test both passes and fails without a mutant, and so catches nothing.
    Flaky,
}

/// A catch or a timeout that was believed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub mutant: Slot,
    pub inner_oracles: InnerOracles,
    pub ended: Tick,
    /// Whether to run it again would take no longer than the test does. A hang would.
    pub is_quick: bool,
}

/// The runs that would show that a test's latest catches were not luck.
#[derive(Debug)]
pub(super) enum Vetting {
    /// This many runs without a mutant, which must pass.
    Controls(u32),
    /// This many more runs for each of these catches, which should fail.
    Repeats(u32, Vec<Failure>),
}

impl Trust {
    pub(super) fn note_pass(&mut self, started: Tick) {
        self.passes += 1;
        self.last_good_start = self.last_good_start.max(started);
        self.unchecked_time = Duration::ZERO;
    }

    pub(super) fn note_failing_run(&mut self, duration: Duration) {
        self.unchecked_time += duration;
    }

    pub(super) fn note_failure(&mut self, failure: Failure) {
        self.failures.push(failure);
    }

    pub(super) fn note_unrepeated_failure(&mut self) {
        if !std::mem::replace(&mut self.is_suspect, true) {
            self.passes = 0;
            self.vetted = 0;
        }
    }

    pub(super) fn is_control_due(&self, test_duration: Duration) -> bool {
        self.unchecked_time >= UNCHECKED_SHARE * test_duration
    }

    /// Whether the test has failed with some mutant, and has not passed since.
    pub(super) fn has_unchecked_failure(&self) -> bool {
        self.failures
            .iter()
            .any(|it| it.ended > self.last_good_start)
    }

    pub(super) fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Whether the test's verdict on `mutant` may no longer be believed.
    pub(super) fn is_withdrawn(&self, mutant: Slot) -> bool {
        match self.health {
            Health::Sound => false,
            Health::Broken => self.is_unchecked(mutant),
            Health::Flaky => true,
        }
    }

    /// Whether the test has failed with `mutant`, and has not passed since.
    pub(super) fn is_unchecked(&self, mutant: Slot) -> bool {
        self.failures
            .iter()
            .any(|it| it.mutant == mutant && it.ended > self.last_good_start)
    }

    /// The fewest runs that would vet the failures since the last call. `None` if there are none.
    pub(super) fn take_vetting(&mut self) -> Option<Vetting> {
        let failures = &self.failures[self.vetted..];
        self.vetted = self.failures.len();
        if failures.is_empty() || self.health != Health::Sound {
            return None;
        }
        let controls = PASSES_FOR_TRUST.saturating_sub(self.passes);
        let repeats = Vetting::Repeats(controls.div_ceil(PASSES_PER_REPEAT), failures.to_vec());
        let can_repeat = !self.is_suspect && failures.iter().all(|failure| failure.is_quick);
        Some(if can_repeat && repeats.run_count() < controls {
            repeats
        } else {
            Vetting::Controls(controls)
        })
    }
}

impl Vetting {
    pub(super) fn run_count(&self) -> u32 {
        match self {
            Vetting::Controls(count) => *count,
            Vetting::Repeats(count, failures) => count * failures.len() as u32,
        }
    }
}
