//! The runs of one test without a mutant, which show what it reaches and how far it can be trusted.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use mantic::ensures;
use mantic::spec::forall;
use mantic_runtime::table::InfectionLevel;

use super::harm::is_heavy;
use super::limits::{LimitSettings, looser_limits, time_limit};
use crate::model::{
    Executor, FailingTest, Launch, Limits, RunDeps, RunOutcome, RunSpec, Slot, Termination,
    TestBaseline, TestId, TestReach, WorkerIdx, most_time_of_steps,
};
use crate::secrets;

/// How often a test that has failed beside others must pass alone to be trusted.
const PASSES_AFTER_A_FAILURE: usize = 5;

/// A test that has failed within its limits must pass as often without them, or for this long.
const TIME_FOR_PASSES: Duration = Duration::from_secs(5);

/// The reach of a test that spends its time in more steps than this is recorded only once.
const STEPS_RECORDED_TWICE: u64 = 300_000;

/// A test whose runs differ might infect, in another run, a mutant that it has only reached. So it
/// is run against those mutants too, unless it keeps a CPU busy for longer than this.
const LONG_RUN: Duration = Duration::from_secs(1);
const STEPS_OF_A_LONG_RUN: u64 = 2_000_000;

/// Where failures are expected, a run is checked for an endless loop after this many steps.
pub(super) const STEPS_BEFORE_A_PROOF: u64 = 1_000_000;

/// The tests that are spared their second run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spared {
    /// Those that reach no mutant.
    pub unrelated_tests: bool,
    /// Those that are long, and only compute.
    pub long_tests: bool,
}

pub(super) struct UnmutatedRuns<'a, E: Executor> {
    executor: &'a E,
    worker: WorkerIdx,
    test: &'a TestId,
    /// What the runs so far have used.
    deps: RunDeps,
    /// Whether the test has failed beside others, and passed alone. It runs alone from then on.
    has_collided: bool,
}

enum Stability {
    Passes(RunOutcome),
    /// The test has both passed, with this outcome, and failed.
    Flaky(RunOutcome),
    Fails(RunOutcome),
}

/// What the runs of a test that can pass have shown so far.
struct Measured {
    /// The first run, completed from the later ones.
    outcome: RunOutcome,
    limits: Limits,
    is_deterministic: bool,
    is_flaky: bool,
}

impl Stability {
    fn outcome(&self) -> &RunOutcome {
        let (Stability::Passes(outcome) | Stability::Flaky(outcome) | Stability::Fails(outcome)) =
            self;
        outcome
    }
}

impl<'a, E: Executor> UnmutatedRuns<'a, E> {
    pub(super) fn new(executor: &'a E, worker: WorkerIdx, test: &'a TestId) -> Self {
        UnmutatedRuns {
            executor,
            worker,
            test,
            deps: RunDeps::default(),
            has_collided: false,
        }
    }

    /// Runs the test twice, at different addresses: freely, and then within the limits that mutants
    /// will have.
    pub(super) fn measure(
        mut self,
        settings: &LimitSettings,
        spared: Spared,
    ) -> Result<Result<(TestBaseline, TestReach), FailingTest>> {
        let mut free = settings.free();
        let mut first = match settings.runaway {
            Some(_) => self.classify_unless_runaway(free)?,
            None => self.classify(free, true, Launch::AltForkServer)?,
        };
        let has_failed = |stability: &Stability| matches!(stability, Stability::Fails(run) if run.termination == Termination::Exited);
        let with_parent = Limits {
            has_parent: true,
            ..free
        };
        if has_failed(&first) && self.run(RunSpec::within(with_parent).alone())?.passed {
            tracing::debug!("`{}` must not lead its process group", self.test);
            free = with_parent;
            first = self.classify(free, true, Launch::NewProcess)?;
        }
        if has_failed(&first) {
            tracing::debug!(
                "retrying `{}`, which may check what the driver shrinks",
                self.test
            );
            free.shrinking = true;
            first = self.classify(free, true, Launch::AltForkServer)?;
        }
        if first.outcome().has_interrupting_handler {
            // The test may count on `EINTR` to end a wait, and then blocks.
            let restarting = Limits {
                restarts_calls: true,
                ..free
            };
            let time = Some(time_limit(first.outcome()));
            let outcome = self.run(RunSpec::within(Limits { time, ..restarting }).alone())?;
            if outcome.passed {
                tracing::debug!("`{}` runs with interrupted calls restarted", self.test);
                free = restarting;
                self.has_collided = false;
                first = self.classify(free, true, Launch::AltForkServer)?;
            }
        }
        let (outcome, is_flaky) = match first {
            Stability::Passes(outcome) => (outcome, false),
            Stability::Flaky(outcome) => (outcome, true),
            Stability::Fails(outcome) => return Ok(Err(self.failing(outcome, free, settings))),
        };
        // Where failures are expected, a heavy passing test gives its reach and meets no mutant.
        let is_spared = spared.unrelated_tests && outcome.reached.is_empty()
            || settings.runaway.is_some() && is_heavy(outcome.steps, outcome.duration)
            || spared.long_tests && is_long_computation(&outcome);
        let mut measured = Measured {
            limits: settings.for_mutants(&outcome, free),
            outcome,
            is_deterministic: false,
            is_flaky,
        };
        if !is_flaky && !is_spared {
            self.measure_again(&mut measured, free)?;
        }
        Ok(Ok(self.finish(measured)))
    }

    fn finish(self, measured: Measured) -> (TestBaseline, TestReach) {
        let Measured { outcome, .. } = measured;
        let baseline = TestBaseline {
            id: self.test.clone(),
            duration: outcome.duration,
            cpu_time: outcome.cpu_time,
            steps: outcome.steps,
            limits: measured.limits,
            uses_shared_state: outcome.uses_shared_state,
            has_collided: self.has_collided,
            is_deterministic: measured.is_deterministic,
            is_flaky: measured.is_flaky,
            fails_with_probes: false,
            const_probes_fail: outcome.const_probes_fail,
            deps: self.deps,
        };
        (baseline, TestReach::new(&outcome.reached))
    }

    /// `outcome` is the last failed run. The limits for runs with mutants follow from it.
    fn failing(self, outcome: RunOutcome, free: Limits, settings: &LimitSettings) -> FailingTest {
        let mut output = secrets::mask(&outcome.output);
        match outcome.termination {
            Termination::TimedOut => output += "\nIt was stopped by --timeout.",
            Termination::Hung => output += "\nIt was stopped, since it could never have ended.",
            Termination::OutOfMemory => {
                output += "\nIt was stopped, since it kept using more memory."
            }
            Termination::Exited | Termination::Crashed | Termination::OverBudget => {}
        }
        // What a runaway has used up says nothing of what the test needs.
        let has_looped = outcome.steps >= STEPS_BEFORE_A_PROOF;
        let runaway = RunOutcome {
            steps: if has_looped { 0 } else { outcome.steps },
            peak_memory: outcome.peak_memory.map(|_| 0),
            ..RunOutcome::default()
        };
        let has_exited = outcome.termination == Termination::Exited;
        let free = Limits {
            shrinking: false,
            ..free
        };
        let limits = settings.for_mutants(if has_exited { &outcome } else { &runaway }, free);
        FailingTest {
            id: self.test.clone(),
            output,
            termination: outcome.termination,
            measured: Some(Box::new(self.finish(Measured {
                outcome,
                limits,
                is_deterministic: false,
                is_flaky: false,
            }))),
        }
    }

    /// Checks that the test passes within its limits, and whether it does the same again.
    fn measure_again(&mut self, measured: &mut Measured, free: Limits) -> Result<()> {
        // Recording slows a busy test several times over, so its steps alone show whether it varies.
        let RunOutcome {
            steps, duration, ..
        } = measured.outcome;
        let is_busy = steps > STEPS_RECORDED_TWICE && most_time_of_steps(steps) > duration / 2;
        let mut second = self.classify(measured.limits, !is_busy, Launch::ForkServer)?;
        for looser in looser_limits(measured.limits) {
            if !matches!(second, Stability::Passes(_)) && self.passes_within(looser)? {
                tracing::debug!("`{}` passes only within {looser:?}", self.test);
                measured.limits = looser;
                second = self.classify(looser, !is_busy, Launch::ForkServer)?;
            }
        }
        let Stability::Passes(second) = second else {
            measured.is_flaky = true;
            return Ok(());
        };
        let first = &mut measured.outcome;
        first.uses_shared_state |= second.uses_shared_state;
        first.duration = first.duration.min(second.duration);
        first.cpu_time = second.cpu_time;
        measured.is_deterministic = first.steps == second.steps;
        if measured.is_deterministic && (is_busy || first.reached == second.reached) {
            return Ok(());
        }

        let is_long = second.cpu_time.is_some_and(|used| used > LONG_RUN);
        let mut also_reached = second.reached;
        if is_long && is_busy {
            match self.classify(free, true, Launch::ForkServer)? {
                Stability::Passes(third) => also_reached = third.reached,
                Stability::Flaky(_) | Stability::Fails(_) => measured.is_flaky = true,
            }
        }
        let least = if is_long {
            InfectionLevel::Reached
        } else {
            InfectionLevel::Doubtful
        };
        first.reached = merged(&first.reached, &also_reached, least);
        Ok(())
    }

    /// Runs the test, and if it fails, runs it alone until it is clear why.
    fn classify(
        &mut self,
        limits: Limits,
        records_reach: bool,
        launch: Launch,
    ) -> Result<Stability> {
        let spec = RunSpec {
            records_reach,
            launch,
            ..RunSpec::within(limits)
        };
        let first = self.run(spec)?;
        self.classify_after(first, spec)
    }

    /// The same for a test that may never end. A loop that provably repeats is stopped early, and a
    /// run that has used up its time is not made again.
    fn classify_unless_runaway(&mut self, limits: Limits) -> Result<Stability> {
        let spec = RunSpec {
            records_reach: true,
            launch: Launch::AltForkServer,
            ..RunSpec::within(limits)
        };
        let mut budgeted = spec;
        budgeted.limits.steps = Some(STEPS_BEFORE_A_PROOF);
        let mut first = self.run(budgeted)?;
        if first.termination == Termination::OverBudget {
            // Recording makes each turn of a loop too long for the proof.
            budgeted.records_reach = false;
            match self.run(budgeted)?.termination {
                Termination::Hung => first.termination = Termination::Hung,
                _ => first = self.run(spec)?,
            }
        }
        match first.termination {
            Termination::Hung | Termination::TimedOut => Ok(Stability::Fails(first)),
            _ => self.classify_after(first, spec),
        }
    }

    fn classify_after(&mut self, first: RunOutcome, spec: RunSpec) -> Result<Stability> {
        if first.passed {
            return Ok(Stability::Passes(first));
        }
        tracing::debug!("`{}` failed without a mutant; retrying it alone", self.test);
        let second = self.run(spec.alone())?;
        if matches!(
            second.termination,
            Termination::TimedOut | Termination::Hung
        ) {
            return Ok(Stability::Fails(second));
        }
        if !second.passed {
            let third = self.run(spec.alone())?;
            return Ok(if third.passed {
                Stability::Flaky(third)
            } else {
                Stability::Fails(third)
            });
        }
        for _ in 1..PASSES_AFTER_A_FAILURE {
            if !first.ran_in_parallel || !self.run(spec.alone())?.passed {
                return Ok(Stability::Flaky(second));
            }
        }
        self.has_collided = true;
        Ok(Stability::Passes(second))
    }

    fn passes_within(&mut self, limits: Limits) -> Result<bool> {
        let mut spent = Duration::ZERO;
        for _ in 0..PASSES_AFTER_A_FAILURE {
            let outcome = self.run(RunSpec::within(limits).alone())?;
            spent += outcome.duration;
            if !outcome.passed || spent > TIME_FOR_PASSES {
                return Ok(outcome.passed);
            }
        }
        Ok(true)
    }

    fn run(&mut self, spec: RunSpec) -> Result<RunOutcome> {
        let spec = RunSpec {
            records_deps: true,
            ..spec.alone_if(self.has_collided)
        };
        let outcome = self.executor.run(self.worker, self.test, spec)?;
        self.deps.add(&outcome.deps, &RunDeps::default());
        Ok(outcome)
    }
}

/// Whether a run has kept one CPU busy in the audited code for long, and has met nothing outside
/// itself. Such a test fits the limits that follow from its first run.
fn is_long_computation(run: &RunOutcome) -> bool {
    let is_one_busy_cpu = |used: Duration| used > LONG_RUN && used <= run.duration.mul_f64(1.05);
    run.cpu_time.is_some_and(is_one_busy_cpu)
        && run.steps > STEPS_OF_A_LONG_RUN
        && !run.uses_shared_state
}

/// The reach of two runs that differ. A third might differ again, so each level is at least `least`.
#[ensures(forall(&ret, |(_, level)| *level >= least))]
fn merged(
    first: &[(Slot, InfectionLevel)],
    second: &[(Slot, InfectionLevel)],
    least: InfectionLevel,
) -> Vec<(Slot, InfectionLevel)> {
    let mut merged: BTreeMap<Slot, InfectionLevel> = BTreeMap::new();
    for &(slot, level) in first.iter().chain(second) {
        let highest = merged.entry(slot).or_insert(least);
        *highest = level.max(*highest);
    }
    merged.into_iter().collect()
}
