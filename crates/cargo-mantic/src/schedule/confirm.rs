//! One test against one mutant.
//!
//! A failure is believed only once it repeats, and only while the test goes on passing without the
//! mutant.

use std::time::Duration;

use anyhow::Result;

use super::runner::{TestRunner, TestRuns};
use super::trust::Failure;
use crate::model::{
    Executor, InnerOracles, Refusal, RunDeps, RunOutcome, RunSpec, Slot, Termination, TestId,
    TestIdx, TestVerdict, WorkerIdx,
};
use crate::verdict::{self, catch_of, deciding_run};

/// The further runs, with and without the mutant, when a failure does not repeat.
const FLAKY_RETRIES: u32 = 3;

/// In a mutant's own build no control run is possible, so a failure must repeat this often instead.
const REPEATS_WITHOUT_CONTROL: u32 = 5;

/// A recursion that goes on into a larger stack takes at least this many more steps.
const STEPS_IN_A_LARGER_STACK: u64 = 1000;

/// Which mutant a run has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mutation {
    /// One of the mutants in the instrumented build.
    Activated(Slot, InnerOracles, Budget),
    /// The mutant has shaped its own build, so no run can be made without it. It has a slot if the
    /// build has its probe too.
    BuiltIn {
        slot: Option<Slot>,
        extra_time: Duration,
    },
}

/// What happens to a run that takes far more steps than usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Budget {
    /// The run is stopped at once. Unless it provably loops, it is [`TestVerdict::OverBudget`].
    Brief,
    /// The run goes on until it is surely a hang.
    Full,
}

/// The runs of one test for one mutant.
struct PairRuns<'a, E: Executor> {
    runs: TestRuns<'a, E>,
    mutated: RunSpec,
    /// What the sandbox has refused so far, with the output of each such run.
    refusals: Vec<(Refusal, String)>,
    extra_deps: &'a mut RunDeps,
}

impl TestRunner<'_> {
    /// Runs a test until its verdict is clear. What the runs use beyond the test's unmutated ones
    /// is added to `extra_deps`.
    pub(super) fn run_and_confirm(
        &self,
        executor: &impl Executor,
        worker: WorkerIdx,
        test: TestIdx,
        mutation: Mutation,
        extra_deps: &mut RunDeps,
    ) -> Result<TestVerdict> {
        let runs = self.runs_of(executor, worker, test);
        let mutated = match mutation {
            Mutation::Activated(slot, inner_oracles, budget) => {
                runs.spec_for(slot, inner_oracles, budget)
            }
            Mutation::BuiltIn { slot, extra_time } => {
                let mut spec = runs.unmutated_spec();
                spec.mutant = slot;
                spec.limits.time = spec.limits.time.map(|time| time + extra_time);
                spec
            }
        };
        let mut pair = PairRuns {
            runs,
            mutated,
            refusals: Vec::new(),
            extra_deps,
        };
        let verdict = pair.confirm()?;
        let verdict = pair.refusal()?.unwrap_or(verdict);
        match mutation {
            Mutation::Activated(slot, inner_oracles, _) => pair.check(verdict, slot, inner_oracles),
            Mutation::BuiltIn { .. } => Ok(verdict),
        }
    }
}

impl<E: Executor> PairRuns<'_, E> {
    fn confirm(&mut self) -> Result<TestVerdict> {
        let test = self.runs.test;
        let first = self.run(self.mutated)?;
        let uses_shared_state = test.uses_shared_state || first.uses_shared_state;
        let needs_no_repeat = match first.termination {
            Termination::OverBudget => true,
            // A full budget is slow to use up.
            Termination::Hung if self.mutated.limits.plain_time.is_some() => true,
            // Luck does not make a deterministic test loop, or fill the memory.
            Termination::Hung | Termination::OutOfMemory => {
                test.is_deterministic && !uses_shared_state
            }
            Termination::TimedOut => !uses_shared_state,
            Termination::Exited | Termination::Crashed => false,
        };
        if first.passed || needs_no_repeat {
            return self.verdict_of(&first);
        }
        let again = self.mutated.alone_if(uses_shared_state);
        if self.mutated.mutant.is_some() && verdict::has_overflowed_stack(&first) {
            return self.retry_with_larger_stack(&first, again);
        }
        let mut last = self.run(again)?;
        if self.mutated.mutant.is_none() && last.termination == Termination::Exited {
            for _ in 1..REPEATS_WITHOUT_CONTROL {
                last = if last.passed { break } else { self.run(again)? };
            }
        }
        if last.passed {
            return self.retry_unrepeated_failure(&last, uses_shared_state);
        }
        self.verdict_of(&last)
    }

    /// Probes make frames larger, so an overflow counts only if a far larger stack overflows too.
    fn retry_with_larger_stack(
        &mut self,
        first: &RunOutcome,
        mut spec: RunSpec,
    ) -> Result<TestVerdict> {
        let is_count_whole = !spec.limits.are_steps_used_up(first.steps);
        spec.limits.steps = None;
        let usual_steps = match is_count_whole {
            true => first.steps,
            false => self.run(spec)?.steps,
        };
        spec.has_large_stack = true;
        let second = self.run(spec)?;
        // A thread that chooses the size of its own stack gets no larger one.
        let has_gone_deeper = second.steps > usual_steps + STEPS_IN_A_LARGER_STACK;
        if second.passed || verdict::has_overflowed_stack(&second) && !has_gone_deeper {
            tracing::debug!(
                "`{}` may have overflowed its stack only with probes",
                self.runs.test.id
            );
            return Ok(TestVerdict::NeedsPlainBuild(self.runs.index));
        }
        self.verdict_of(&second)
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
            self.runs.test.id
        );
        self.runs.trust().note_unrepeated_failure();
        if self.mutated.mutant.is_some() && self.runs.passes_controls(FLAKY_RETRIES, true)? {
            for _ in 0..FLAKY_RETRIES {
                let again = self.run(self.mutated.alone())?;
                if !again.passed && again.termination != Termination::TimedOut {
                    return self.verdict_of(&again);
                }
            }
        }
        self.runs.trust().runs_alone |= uses_shared_state;
        self.verdict_of(pass)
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
            TestVerdict::Refused(refusal, deciding_run(self.runs.index, &output))
        }))
    }

    /// Records a catch or a timeout, and runs the test without the mutant if that is due.
    fn check(
        &self,
        verdict: TestVerdict,
        mutant: Slot,
        inner_oracles: InnerOracles,
    ) -> Result<TestVerdict> {
        let is_quick = match &verdict {
            TestVerdict::Caught(catch) => catch.oracle.is_quick(),
            TestVerdict::TimedOut(_) => false,
            _ => return Ok(verdict),
        };
        let (test, ended) = (self.runs.test, self.runs.now());
        let mut trust = self.runs.trust();
        trust.note_failure(Failure {
            mutant,
            inner_oracles,
            ended,
            is_quick,
        });
        // A mutant may have left something in a server that fails this test from now on.
        let is_due = test.uses_shared_state || trust.is_control_due(test.duration);
        drop(trust);
        if is_due && !self.runs.passes_controls(1, test.uses_shared_state)? {
            return Ok(TestVerdict::Flaky);
        }
        Ok(verdict)
    }

    /// What `outcome` means if it is believed.
    fn verdict_of(&mut self, outcome: &RunOutcome) -> Result<TestVerdict> {
        let (index, id, code) = (self.runs.index, &self.runs.test.id, self.runs.code());
        Ok(match outcome.termination {
            _ if outcome.passed => {
                TestVerdict::Survived(outcome.reached.first().map(|(_, level)| *level))
            }
            Termination::OverBudget => TestVerdict::OverBudget,
            Termination::TimedOut => TestVerdict::TimedOut(deciding_run(index, &outcome.output)),
            _ => {
                let panic = verdict::panic_that_needs_a_backtrace(outcome, code);
                let backtrace = panic.map(|it| self.backtrace(it, outcome)).transpose()?;
                TestVerdict::Caught(catch_of(index, id, outcome, backtrace.as_deref(), code))
            }
        })
    }

    /// A backtrace takes as long as a hundred short runs, so a program needs one for each `panic`.
    fn backtrace(&self, panic: String, outcome: &RunOutcome) -> Result<String> {
        let (id, known) = (&self.runs.test.id, &self.runs.runner.backtraces);
        let key = (TestId::together(&id.package, id.target.clone()), panic);
        if let Some(backtrace) = known.lock().get(&key) {
            return Ok(backtrace.clone());
        }
        let spec = RunSpec {
            prints_backtrace: true,
            ..self.mutated
        };
        let again = self.runs.run(spec.alone_if(outcome.uses_shared_state))?;
        if again.termination == Termination::Exited && !again.passed {
            known.lock().insert(key, again.output.clone());
        }
        Ok(again.output)
    }

    fn run(&mut self, spec: RunSpec) -> Result<RunOutcome> {
        let outcome = self.runs.run(spec)?;
        let with_output = |refusal: &Refusal| (refusal.clone(), outcome.output.clone());
        self.refusals
            .extend(outcome.refusals.iter().map(with_output));
        self.extra_deps.add(&outcome.deps, &self.runs.test.deps);
        Ok(outcome)
    }
}
