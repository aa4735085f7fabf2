//! The limits of a test's runs, without a mutant and with one.

use std::time::Duration;

use mantic::ensures;

use crate::model::{Limits, RunOutcome};

/// An unmutated run that provably waits for itself is stopped after this long. It may be waiting
/// for another test, which under `cargo test` runs beside it.
const LONGEST_DEADLOCK: Duration = Duration::from_secs(2);

/// What the limits of every test follow from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LimitSettings {
    /// The user's limit for every run.
    pub timeout: Option<Duration>,
    /// The least limit of time for a run with a mutant.
    pub least_timeout: Duration,
    /// The bytes that a run with a mutant may use, beyond a multiple of what the test does.
    pub spare_memory: u64,
    /// Set where tests are expected to fail, and so may also hang or fill the memory.
    pub runaway: Option<RunawayLimits>,
}

/// What ends an unmutated run that would not end by itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunawayLimits {
    pub time: Duration,
    pub memory: Option<u64>,
}

impl LimitSettings {
    /// The limits of a run without a mutant.
    pub(crate) fn free(&self) -> Limits {
        Limits {
            time: self.timeout.or(self.runaway.map(|limits| limits.time)),
            memory: self.runaway.and_then(|limits| limits.memory),
            deadlock_after: Some(LONGEST_DEADLOCK),
            ..Limits::default()
        }
    }

    #[ensures(ret.steps > Some(unmutated.steps.saturating_mul(10)), "the test itself must fit")]
    #[ensures(ret.time.is_some(), "a mutant may block")]
    pub(super) fn for_mutants(&self, unmutated: &RunOutcome, free: Limits) -> Limits {
        // A long test is given less slack, since each of its hangs costs so much more.
        let steps = unmutated.steps;
        let slack = steps
            .saturating_mul(100)
            .min(steps.saturating_mul(10).saturating_add(18_000_000));
        Limits {
            steps: Some(slack.saturating_add(400_000)),
            time: self
                .timeout
                .or(Some(time_limit(unmutated).max(self.least_timeout))),
            deadlock_after: Some(Duration::ZERO),
            memory: unmutated
                .peak_memory
                .map(|peak| self.spare_memory + 4 * peak),
            file_size: Some((64 << 20) + 10 * unmutated.bytes_written.unwrap_or(0)),
            ..free
        }
    }
}

pub(super) fn time_limit(unmutated: &RunOutcome) -> Duration {
    Duration::from_secs(5) + 20 * unmutated.duration
}

/// What to try for a test that fails within `limits`, each without one of them. The test may make
/// a huge empty file, wait for something that is not seen, or spin until another thread is done.
pub(super) fn looser_limits(limits: Limits) -> [Limits; 3] {
    [
        Limits {
            file_size: None,
            ..limits
        },
        Limits {
            deadlock_after: None,
            ..limits
        },
        Limits {
            steps: None,
            ..limits
        },
    ]
}
