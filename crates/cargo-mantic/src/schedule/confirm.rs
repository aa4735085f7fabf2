//! One test against one mutant.
//!
//! A failure is believed only once it repeats, and the test still passes without the mutant.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use crate::model::{
    Baseline, Executor, InnerOracles, PerTest, ProductionCode, Refusal, RunDeps, RunOutcome,
    RunSpec, Slot, Termination, TestBaseline, TestIdx, TestVerdict, WorkerIdx,
};
use crate::verdict::{catch_of, deciding_run};

/// A test's first catch is checked by this many unmutated runs, as far as they fit in this time.
const CONTROL_RUNS: usize = 4;
const CONTROL_TIME: Duration = Duration::from_millis(20);

/// The further runs, with and without the mutant, when a failure does not repeat.
const FLAKY_RETRIES: usize = 3;

/// Gives each pair of a test and a mutant its verdict, and keeps what that shows about the tests.
#[derive(Debug)]
pub(crate) struct Confirmer<'a> {
    pub baseline: &'a Baseline,
    code: &'a ProductionCode,
    /// Whether a cache needs to know what each run has used.
    records_deps: bool,
    states: PerTest<TestState>,
}

#[derive(Debug)]
struct TestState {
    /// The test has failed without a mutant, and so catches nothing.
    is_flaky: AtomicBool,
    /// The control runs after the test's first catch have begun.
    is_controlled: AtomicBool,
    runs_alone: AtomicBool,
}

/// Which mutant a run has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mutation {
    /// One of the mutants in the instrumented build.
    Activated(Slot, InnerOracles),
    /// The mutant is in the source of its own build, so no run can be made without it.
    BuiltIn,
}

/// The runs of one test for one mutant.
struct PairRuns<'a, E: Executor> {
    executor: &'a E,
    worker: WorkerIdx,
    index: TestIdx,
    test: &'a TestBaseline,
    state: &'a TestState,
    code: &'a ProductionCode,
    mutated: RunSpec,
    /// What the sandbox has refused so far, with the output of each such run.
    refusals: Vec<(Refusal, String)>,
    extra_deps: &'a mut RunDeps,
}

impl<'a> Confirmer<'a> {
    pub(crate) fn new(
        baseline: &'a Baseline,
        code: &'a ProductionCode,
        records_deps: bool,
    ) -> Confirmer<'a> {
        let state = |test: &TestBaseline| TestState {
            is_flaky: test.is_flaky.into(),
            is_controlled: false.into(),
            runs_alone: test.has_collided.into(),
        };
        Confirmer {
            baseline,
            code,
            records_deps,
            states: baseline.tests.values().map(state).collect(),
        }
    }

    pub(crate) fn is_flaky(&self, test: TestIdx) -> bool {
        self.states[test].is_flaky.load(Ordering::Relaxed)
    }

    pub(crate) fn flaky_tests(&self) -> BTreeSet<TestIdx> {
        let tests = self.states.iter().map(|(test, _)| test);
        tests.filter(|&test| self.is_flaky(test)).collect()
    }

    /// Runs a test until its verdict is clear. What the runs use beyond the test's unmutated ones
    /// is added to `extra_deps`.
    pub(super) fn run_and_confirm(
        &self,
        executor: &impl Executor,
        worker: WorkerIdx,
        index: TestIdx,
        mutation: Mutation,
        extra_deps: &mut RunDeps,
    ) -> Result<TestVerdict> {
        let test = &self.baseline.tests[index];
        let mut mutated = RunSpec::within(test.limits);
        if let Mutation::Activated(slot, inner_oracles) = mutation {
            mutated.mutant = Some(slot);
            mutated.skips_inner_oracles = inner_oracles == InnerOracles::Skipped;
            mutated.records_deps = self.records_deps;
        }
        let mut runs = PairRuns {
            executor,
            worker,
            index,
            test,
            state: &self.states[index],
            code: self.code,
            mutated,
            refusals: Vec::new(),
            extra_deps,
        };
        let verdict = runs.confirm()?;
        Ok(runs.refusal()?.unwrap_or(verdict))
    }
}

impl<E: Executor> PairRuns<'_, E> {
    fn confirm(&mut self) -> Result<TestVerdict> {
        let first = self.run(self.mutated)?;
        let uses_shared_state = self.test.uses_shared_state || first.uses_shared_state;
        // Luck does not make a deterministic test take a hundred times the steps, and both a hang
        // and a timeout are slow to repeat.
        let needs_no_repeat = first.termination == Termination::TimedOut
            || first.termination == Termination::Hung && self.test.is_deterministic;
        if first.passed || needs_no_repeat && !uses_shared_state {
            return Ok(self.verdict_of(&first));
        }
        let second = self.run(self.mutated.alone_if(uses_shared_state))?;
        if second.passed {
            return self.retry_unrepeated_failure(&second, uses_shared_state);
        }
        let control_runs = self.control_runs(uses_shared_state);
        Ok(if self.passes_unmutated(control_runs, uses_shared_state)? {
            self.verdict_of(&second)
        } else {
            TestVerdict::Flaky
        })
    }

    /// The failure came from another test, from this test's own luck, or from a mutant that shows
    /// only on some of the test's random inputs.
    fn retry_unrepeated_failure(
        &mut self,
        pass: &RunOutcome,
        uses_shared_state: bool,
    ) -> Result<TestVerdict> {
        tracing::debug!(
            "`{}` failed once and then passed; retrying it alone",
            self.test.id
        );
        if !self.passes_unmutated(FLAKY_RETRIES, true)? {
            return Ok(self.verdict_of(pass));
        }
        for _ in 0..FLAKY_RETRIES {
            let again = self.run(self.mutated.alone())?;
            let has_failed = !again.passed && again.termination != Termination::TimedOut;
            if has_failed && self.passes_unmutated(FLAKY_RETRIES, true)? {
                return Ok(self.verdict_of(&again));
            }
        }
        let runs_alone = &self.state.runs_alone;
        runs_alone.fetch_or(uses_shared_state, Ordering::Relaxed);
        Ok(self.verdict_of(pass))
    }

    /// How often to run the test without the mutant that it has just caught.
    fn control_runs(&self, uses_shared_state: bool) -> usize {
        if self.state.is_controlled.swap(true, Ordering::Relaxed) {
            // A mutant may have left something in a server that fails this test from now on.
            return uses_shared_state.into();
        }
        (CONTROL_TIME.div_duration_f64(self.test.duration) as usize).clamp(1, CONTROL_RUNS)
    }

    /// Marks the test as flaky if it fails, unless the sandbox has made it fail.
    fn passes_unmutated(&mut self, runs: usize, alone: bool) -> Result<bool> {
        for _ in 0..self.mutated.mutant.map_or(0, |_| runs) {
            let control = self.run(self.mutated.unmutated().alone_if(alone))?;
            if !control.passed {
                if control.refusals.is_empty() {
                    tracing::debug!("`{}` failed a control run, so it is flaky", self.test.id);
                    self.state.is_flaky.store(true, Ordering::Relaxed);
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The first refusal that the mutant has caused, which outranks whatever the test did.
    fn refusal(&mut self) -> Result<Option<TestVerdict>> {
        let mut refusals = std::mem::take(&mut self.refusals);
        if !refusals.is_empty() && self.mutated.mutant.is_some() {
            // A test may try something in every run, and do as well without it.
            let control = self.run(self.mutated.unmutated())?;
            refusals.retain(|(refusal, _)| !(control.passed && control.refusals.contains(refusal)));
        }
        let first = refusals.into_iter().next();
        Ok(first.map(|(refusal, output)| {
            TestVerdict::Refused(refusal, deciding_run(self.index, &output))
        }))
    }

    /// What `outcome` means if it is believed.
    fn verdict_of(&self, outcome: &RunOutcome) -> TestVerdict {
        if outcome.passed {
            TestVerdict::Survived(outcome.reached.first().map(|(_, level)| *level))
        } else if outcome.termination == Termination::TimedOut {
            TestVerdict::TimedOut(deciding_run(self.index, &outcome.output))
        } else {
            TestVerdict::Caught(catch_of(self.index, &self.test.id, outcome, self.code))
        }
    }

    fn run(&mut self, spec: RunSpec) -> Result<RunOutcome> {
        let spec = spec.alone_if(self.state.runs_alone.load(Ordering::Relaxed));
        let outcome = self.executor.run(self.worker, &self.test.id, spec)?;
        let with_output = |refusal: &Refusal| (refusal.clone(), outcome.output.clone());
        self.refusals
            .extend(outcome.refusals.iter().map(with_output));
        self.extra_deps.add(&outcome.deps, &self.test.deps);
        Ok(outcome)
    }
}
