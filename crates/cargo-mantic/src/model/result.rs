//! What the runs with a mutant have shown.

use std::collections::BTreeMap;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

use super::deps::RunDeps;
use super::index::{Slot, TestIdx};
use super::run::Refusal;

/// How one test does against one mutant, once any failure has been confirmed.
#[derive(Clone, Debug)]
pub(crate) enum TestVerdict {
    /// The test passes. The level is how far the mutant infected that run, if it was reached.
    Survived(Option<InfectionLevel>),
    Caught(Catch),
    TimedOut(DecidingRun),
    /// The sandbox stopped the mutant, so the test's result says nothing.
    Refused(Refusal, DecidingRun),
    /// The run took far more steps than usual, and was stopped before it was surely a hang.
    OverBudget,
    /// The probes may have decided this test's result.
    NeedsPlainBuild(TestIdx),
    /// The test also fails without the mutant, so its result says nothing.
    Flaky,
    /// Another test had already decided the mutant.
    NotRun,
}

#[derive(Clone, Debug)]
pub(crate) struct Catch {
    pub run: DecidingRun,
    pub oracle: Oracle,
    /// The first line of the panic, if there was one.
    pub message: Option<String>,
    /// Whether an injected inner oracle made the catch. Plain `cargo test` does not check those.
    pub is_injected: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DecidingRun {
    pub test: TestIdx,
    /// The start and the end of what the test printed, with secrets masked.
    pub output: String,
}

/// What made a test fail. The most deliberate kinds come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Oracle {
    Assertion,
    Precondition,
    Postcondition,
    Invariant,
    Model,
    CrossCheck,
    Inner,
    Panic,
    Crash,
    Hang,
}

/// How all the tests do against one mutant.
#[derive(Clone, Debug, Default)]
pub(crate) struct MutantResult {
    pub catches: Vec<Catch>,
    pub timeout: Option<DecidingRun>,
    /// What the sandbox refused first, and in which run unless it was in the mutant's build.
    pub refusal: Option<(Refusal, Option<DecidingRun>)>,
    /// The highest level of infection in the mutant's own runs.
    pub own_level: Option<InfectionLevel>,
    /// The tests that can judge the mutant only in a build without probes.
    pub unsure_tests: Vec<TestIdx>,
    /// Whether the audit was stopped before the result was final.
    pub is_open: bool,
}

/// Whether a run checks the injected inner oracles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum InnerOracles {
    Checked,
    Skipped,
}

/// The results of earlier runs with one mutant that still hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct CachedRuns {
    pub verdicts: BTreeMap<(TestIdx, InnerOracles), TestVerdict>,
    /// The tests that have passed together. Each may have used what any of them uses.
    pub batches: Vec<Vec<TestIdx>>,
    /// What those runs used that the same tests do not use without the mutant.
    pub extra_deps: RunDeps,
    /// The test that caught the mutant last. This is only a hint, and so is never out of date.
    pub last_catcher: Option<TestIdx>,
}

/// Keeps results from one audit to the next. The scheduler's own tests use a fake one.
pub(crate) trait RunCache: Sync {
    fn recall(&self, mutant: Slot) -> CachedRuns;

    /// A catch or a timeout among `runs` reaches later audits only once its test is confirmed. With
    /// `is_final`, this audit need not be able to recall the runs, which saves memory.
    fn keep(&self, mutant: Slot, runs: CachedRuns, is_final: bool) -> Result<()>;

    /// Notes that `test` has passed since all the failures that have been kept so far.
    fn confirm(&self, test: TestIdx) -> Result<()>;

    /// Notes that `test` fails without a mutant, so that none of its failures may be reused.
    fn withdraw(&self, test: TestIdx) -> Result<()>;
}

impl TestVerdict {
    /// Whether the same run would end the same way. A refusal may be other tests' doing.
    pub(crate) fn can_be_reused(&self) -> bool {
        matches!(
            self,
            TestVerdict::Survived(_) | TestVerdict::Caught(_) | TestVerdict::TimedOut(_)
        )
    }
}

impl MutantResult {
    pub(crate) fn open() -> MutantResult {
        MutantResult {
            is_open: true,
            ..MutantResult::default()
        }
    }

    pub(crate) fn add(&mut self, verdict: TestVerdict) {
        match verdict {
            TestVerdict::Survived(level) => self.own_level = self.own_level.max(level),
            TestVerdict::Caught(catch) => self.catches.push(catch),
            TestVerdict::TimedOut(run) => drop(self.timeout.get_or_insert(run)),
            TestVerdict::Refused(refusal, run) => {
                self.refusal.get_or_insert((refusal, Some(run)));
            }
            TestVerdict::NeedsPlainBuild(test) => self.unsure_tests.push(test),
            TestVerdict::OverBudget | TestVerdict::Flaky | TestVerdict::NotRun => {}
        }
    }

    /// The runs that caught the mutant or timed out, catches first.
    pub(crate) fn failed_runs(&self) -> impl Iterator<Item = &DecidingRun> {
        let catches = self.catches.iter().map(|catch| &catch.run);
        catches.chain(&self.timeout)
    }

    pub(crate) fn is_caught(&self) -> bool {
        !self.catches.is_empty()
    }

    /// The run that the verdict rests on. No single run decides a plain survivor.
    pub(crate) fn deciding_run(&self) -> Option<&DecidingRun> {
        let refused = || self.refusal.as_ref()?.1.as_ref();
        self.failed_runs().next().or_else(refused)
    }
}

impl Oracle {
    /// Whether a run that fails this way takes no longer than one that passes.
    pub(crate) fn is_quick(self) -> bool {
        !matches!(self, Oracle::Crash | Oracle::Hang)
    }

    /// Whether the code failed by itself, with nothing that someone wrote to check it.
    pub(crate) fn is_implicit(self) -> bool {
        matches!(self, Oracle::Panic | Oracle::Crash | Oracle::Hang)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Oracle::Assertion => "assertion",
            Oracle::Precondition => "precondition",
            Oracle::Postcondition => "postcondition",
            Oracle::Invariant => "invariant",
            Oracle::Model => "model",
            Oracle::CrossCheck => "cross-check",
            Oracle::Inner => "inner",
            Oracle::Panic => "panic",
            Oracle::Crash => "crash",
            Oracle::Hang => "hang",
        }
    }
}
