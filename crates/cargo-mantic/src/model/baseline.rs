//! What the unmutated runs have shown. Nothing changes a baseline once it is made.

use std::time::Duration;

use super::deps::RunDeps;
use super::index::PerTest;
use super::reach::{Reach, TestReach};
use super::run::{Limits, Termination};
use super::test::TestId;

/// About five milliseconds of unoptimised code.
const BUSY_STEPS: u64 = 100_000;

const IDLE_TIME: Duration = Duration::from_millis(20);
const SLOW_TIME: Duration = Duration::from_millis(500);

/// An idle test uses a CPU for less than one part in this many of its time.
const IDLE_SHARE: u32 = 10;

/// No run is a hang that would end, without probes, within this time and this many times its usual.
const LEAST_TIME_OF_A_HANG: Duration = Duration::from_millis(250);
const USUAL_TIMES_IN_A_HANG: u32 = 10;

const BRIEF_BUDGET: u64 = 200_000;
const USUAL_STEPS_IN_A_BRIEF_BUDGET: u64 = 4;

/// About the longest that a step takes by itself, when it is recorded in unoptimised code.
const STEP_NANOSECONDS: u64 = 500;

#[derive(Debug)]
pub(crate) struct Baseline {
    /// The tests that passed at least once, in the order of their names. For `locate`, also those
    /// that fail.
    pub tests: PerTest<TestBaseline>,
    pub reach: Reach,
    pub const_probes_fail: bool,
}

#[derive(Debug)]
pub(crate) struct TestBaseline {
    pub id: TestId,
    pub duration: Duration,
    pub cpu_time: Option<Duration>,
    pub steps: u64,
    /// The limits for the test's runs with mutants.
    pub limits: Limits,
    /// Whether the test may meet others outside the copy: on a port, say, or in a file.
    pub uses_shared_state: bool,
    /// Whether the test failed beside others, and then passed alone.
    pub has_collided: bool,
    /// Whether the test took exactly as many steps in both of its runs.
    pub is_deterministic: bool,
    /// Whether the test both passed and failed. Others can prove flaky later.
    pub is_flaky: bool,
    /// Whether the test passes only in a build without probes, where it was measured.
    pub fails_with_probes: bool,
    pub const_probes_fail: bool,
    pub deps: RunDeps,
}

/// A test that never passed without a mutant.
#[derive(Debug)]
pub(crate) struct FailingTest {
    pub id: TestId,
    pub output: String,
    pub termination: Termination,
    /// What the failing run has shown. `None` for a doctest that does not compile.
    pub measured: Option<Box<(TestBaseline, TestReach)>>,
}

/// What a run of a test costs. The scheduler runs the classes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    Fast,
    /// The test mostly waits, so that many can share a CPU.
    Idle,
    Slow,
}

impl Baseline {
    pub(crate) fn new(mut tests: Vec<(TestBaseline, TestReach)>, slot_count: u32) -> Baseline {
        tests.sort_by(|(a, _), (b, _)| a.id.cmp(&b.id));
        let (tests, reach): (Vec<TestBaseline>, Vec<TestReach>) = tests.into_iter().unzip();
        Baseline {
            const_probes_fail: tests.iter().any(|test| test.const_probes_fail),
            tests: tests.into_iter().collect(),
            reach: Reach::new(reach, slot_count),
        }
    }
}

impl TestBaseline {
    /// Whether the test spends enough time in the audited code for optimising to help.
    pub(crate) fn is_busy(&self) -> bool {
        self.steps > BUSY_STEPS
    }

    /// How long a build without probes must be able to run the test before that is a hang. The
    /// budget of steps allows for the time in the audited code, and this for the rest.
    pub(crate) fn time_before_a_hang(&self) -> Duration {
        let in_steps = most_time_of_steps(self.steps);
        LEAST_TIME_OF_A_HANG + USUAL_TIMES_IN_A_HANG * self.duration.saturating_sub(in_steps)
    }

    /// The steps after which a run with a mutant is put off, unless it provably loops. Nearly every
    /// run that gets this far goes on for ever.
    pub(crate) fn brief_budget(&self) -> Option<u64> {
        let whole = self.limits.steps?;
        let brief =
            BRIEF_BUDGET.saturating_add(self.steps.saturating_mul(USUAL_STEPS_IN_A_BRIEF_BUDGET));
        Some(if self.is_deterministic {
            brief.min(whole)
        } else {
            whole
        })
    }

    pub(crate) fn cost(&self) -> Cost {
        let mostly_waits = |cpu_time: Duration| cpu_time * IDLE_SHARE < self.duration;
        // A test that waits for a server may be keeping that server busy.
        let is_idle = self.cpu_time.is_some_and(mostly_waits) && !self.uses_shared_state;
        if is_idle && self.duration > IDLE_TIME {
            Cost::Idle
        } else if self.is_busy() || self.duration > SLOW_TIME {
            Cost::Slow
        } else {
            Cost::Fast
        }
    }
}

pub(crate) fn most_time_of_steps(steps: u64) -> Duration {
    Duration::from_nanos(steps.saturating_mul(STEP_NANOSECONDS))
}
