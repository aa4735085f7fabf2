//! The unmutated runs, which show what each test reaches and how far it can be trusted.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use mantic::ensures;
use mantic::spec::forall;
use mantic_runtime::table::InfectionLevel;

use super::harm::is_heavy;
use crate::events::Stage;
use crate::model::{
    Executor, FailingTest, Launch, Limits, RunDeps, RunOutcome, RunSpec, Slot, Termination,
    TestBaseline, TestId, TestReach, WorkerIdx, most_time_of_steps,
};
use crate::secrets;

/// How often a test that has failed beside others must pass alone to be trusted.
const PASSES_AFTER_A_FAILURE: usize = 5;

/// A test that has failed within its limits must pass as often without them, or for this long.
const TIME_FOR_PASSES: Duration = Duration::from_secs(5);

/// An unmutated run that provably waits for itself is stopped after this long. It may be waiting
/// for another test, which under `cargo test` runs beside it.
const LONGEST_DEADLOCK: Duration = Duration::from_secs(2);

/// The reach of a test that spends its time in more steps than this is recorded only once.
const STEPS_RECORDED_TWICE: u64 = 300_000;

/// A test whose runs differ might infect, in another run, a mutant that it has only reached. So it
/// is run against those mutants too, unless it keeps a CPU busy for longer than this.
const LONG_RUN: Duration = Duration::from_secs(1);
const STEPS_OF_A_LONG_RUN: u64 = 2_000_000;

/// Where failures are expected, a run is checked for an endless loop after this many steps.
const STEPS_BEFORE_A_PROOF: u64 = 1_000_000;

/// A baseline in the making.
#[derive(Debug, Default)]
pub(crate) struct Measurements {
    /// The user's limit for every run.
    pub timeout: Option<Duration>,
    /// The least limit of time for a run with a mutant.
    pub least_timeout: Duration,
    /// The bytes that a run with a mutant may use, beyond a multiple of what the test does.
    pub spare_memory: u64,
    /// Whether a test that reaches no mutant is spared its second run.
    pub spares_unrelated_tests: bool,
    /// Whether a long test that only computes is spared its second run.
    pub spares_long_tests: bool,
    /// Set where tests are expected to fail, and so may also hang or fill the memory.
    pub runaway: Option<RunawayLimits>,
    pub passing: Vec<(TestBaseline, TestReach)>,
    pub failing: Vec<FailingTest>,
}

/// What ends an unmutated run that would not end by itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunawayLimits {
    pub time: Duration,
    pub memory: Option<u64>,
}

/// The unmutated runs of one test.
struct UnmutatedRuns<'a, E: Executor> {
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

impl Measurements {
    pub(crate) fn take(
        &mut self,
        executor: &impl Executor,
        tests: &[TestId],
        stage: &Stage,
    ) -> Result<()> {
        let results = executor.map(tests, |worker, test| {
            let _item = stage.begin_item(test.name());
            let runs = UnmutatedRuns {
                executor,
                worker,
                test,
                deps: RunDeps::default(),
                has_collided: false,
            };
            runs.measure(self)
        })?;
        for result in results {
            match result {
                Ok(passing) => self.passing.push(passing),
                Err(failing) => self.failing.push(failing),
            }
        }
        Ok(())
    }

    /// For each program with a failing test, tries all its tests in one process, as `cargo test`
    /// runs them. If they pass so, that group stands in for the failing ones, which are returned.
    pub(crate) fn try_groups(
        &mut self,
        executor: &impl Executor,
        groups: &[TestId],
        stage: &Stage,
    ) -> Result<Vec<TestId>> {
        let spec = RunSpec::within(self.free_limits()).alone();
        let mut mended = Vec::new();
        for group in groups {
            let is_member = |test: &FailingTest| test.id.is_in_program_of(group);
            // A group with a runaway test in it would only use up its whole time.
            let is_runaway = |test: &FailingTest| is_member(test) && has_run_away(test);
            if !self.failing.iter().any(is_member)
                || self.runaway.is_some() && self.failing.iter().any(is_runaway)
                || !executor.run(WorkerIdx(0), group, spec)?.passed
            {
                continue;
            }
            self.take(executor, std::slice::from_ref(group), stage)?;
            if self.failing.pop_if(|test| test.id == *group).is_none() {
                let members = self.failing.extract_if(.., |test| is_member(test));
                mended.extend(members.map(|test| test.id));
            }
        }
        Ok(mended)
    }

    /// Adds to the failing tests, for each program, the first of `groups` that fails.
    pub(crate) fn find_failing_groups(
        &mut self,
        executor: &impl Executor,
        groups: &[TestId],
        stage: &Stage,
    ) -> Result<()> {
        let spec = RunSpec::within(self.free_limits()).alone();
        for group in groups {
            let is_known = self.failing.iter().any(|it| it.id.is_in_program_of(group));
            if is_known {
                continue;
            }
            // The limit of time is meant for one test, and a whole group may well need more.
            let outcome = executor.run(WorkerIdx(0), group, spec)?;
            if !outcome.passed && outcome.termination != Termination::TimedOut {
                self.take(executor, std::slice::from_ref(group), stage)?;
            }
        }
        Ok(())
    }

    /// The limits of a run without a mutant.
    pub(crate) fn free_limits(&self) -> Limits {
        Limits {
            time: self.timeout.or(self.runaway.map(|limits| limits.time)),
            memory: self.runaway.and_then(|limits| limits.memory),
            deadlock_after: Some(LONGEST_DEADLOCK),
            ..Limits::default()
        }
    }
}

impl<E: Executor> UnmutatedRuns<'_, E> {
    /// Runs the test twice, at different addresses: freely, and then within the limits that mutants
    /// will have.
    fn measure(
        mut self,
        settings: &Measurements,
    ) -> Result<Result<(TestBaseline, TestReach), FailingTest>> {
        let mut free = settings.free_limits();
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
        let is_spared = settings.spares_unrelated_tests && outcome.reached.is_empty()
            || settings.runaway.is_some() && is_heavy(outcome.steps, outcome.duration)
            || settings.spares_long_tests && is_long_computation(&outcome);
        let mut measured = Measured {
            limits: limits_from(&outcome, free, settings),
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
    fn failing(self, outcome: RunOutcome, free: Limits, settings: &Measurements) -> FailingTest {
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
        let limits = limits_from(if has_exited { &outcome } else { &runaway }, free, settings);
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

/// Whether a test has looped or used up its time. One that is deadlocked may only need other tests.
fn has_run_away(test: &FailingTest) -> bool {
    let steps = test
        .measured
        .as_deref()
        .map_or(0, |(baseline, _)| baseline.steps);
    test.termination == Termination::TimedOut
        || test.termination == Termination::Hung && steps >= STEPS_BEFORE_A_PROOF
}

#[ensures(ret.steps > Some(unmutated.steps.saturating_mul(10)), "the test itself must fit")]
#[ensures(ret.time.is_some(), "a mutant may block")]
fn limits_from(unmutated: &RunOutcome, free: Limits, settings: &Measurements) -> Limits {
    // A long test is given less slack, since each of its hangs costs so much more.
    let steps = unmutated.steps;
    let slack = steps
        .saturating_mul(100)
        .min(steps.saturating_mul(10).saturating_add(18_000_000));
    Limits {
        steps: Some(slack.saturating_add(400_000)),
        time: (settings.timeout).or(Some(time_limit(unmutated).max(settings.least_timeout))),
        deadlock_after: Some(Duration::ZERO),
        memory: unmutated
            .peak_memory
            .map(|peak| settings.spare_memory + 4 * peak),
        file_size: Some((64 << 20) + 10 * unmutated.bytes_written.unwrap_or(0)),
        ..free
    }
}

fn time_limit(unmutated: &RunOutcome) -> Duration {
    Duration::from_secs(5) + 20 * unmutated.duration
}

/// What to try for a test that fails within `limits`, each without one of them. The test may make
/// a huge empty file, wait for something that is not seen, or spin until another thread is done.
fn looser_limits(limits: Limits) -> [Limits; 3] {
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
