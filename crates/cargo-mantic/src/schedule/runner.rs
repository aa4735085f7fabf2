//! Runs the baseline's tests, and keeps what each run shows about the test itself.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};

use super::confirm::Budget;
use super::trust::{Health, Tick, Trust, Vetting};
use crate::model::{
    Baseline, Cost, Executor, InnerOracles, PerTest, ProductionCode, RunOutcome, RunSpec, Slot,
    TestBaseline, TestId, TestIdx, WorkerIdx,
};
use crate::timings::Spent;

/// A test that fails this many control runs in a row is broken, and not merely flaky.
const FAILURES_OF_A_BROKEN_TEST: u32 = 6;

/// Vetting may take this long, and this share of the time of all other runs.
const VETTING_TIME: Duration = Duration::from_secs(4);
const VETTING_SHARE: u32 = 4;

/// The time for the control runs of a test that has given cause for doubt.
const TIME_FOR_A_SUSPECT: Duration = Duration::from_secs(20);

#[derive(Debug)]
pub(crate) struct TestRunner<'a> {
    pub baseline: &'a Baseline,
    code: &'a ProductionCode,
    /// Whether a cache needs to know what each run has used.
    records_deps: bool,
    trust: PerTest<Mutex<Trust>>,
    spent: PerTest<Mutex<Spent>>,
    clock: AtomicU64,
    /// The time that is left for vetting.
    vetting_time: Mutex<Duration>,
    /// The output of a run with a backtrace, for a program and one of its panics.
    pub(super) backtraces: Mutex<BTreeMap<(TestId, String), String>>,
}

/// One worker's runs of one test.
pub(super) struct TestRuns<'a, E: Executor> {
    pub runner: &'a TestRunner<'a>,
    executor: &'a E,
    worker: WorkerIdx,
    pub index: TestIdx,
    pub test: &'a TestBaseline,
}

impl<'a> TestRunner<'a> {
    pub(crate) fn new(
        baseline: &'a Baseline,
        code: &'a ProductionCode,
        records_deps: bool,
    ) -> TestRunner<'a> {
        let trust = |test: &TestBaseline| {
            let mut trust = Trust::default();
            trust.health = if test.is_flaky {
                Health::Flaky
            } else {
                Health::Sound
            };
            trust.runs_alone = test.has_collided;
            Mutex::new(trust)
        };
        TestRunner {
            baseline,
            code,
            records_deps,
            trust: baseline.tests.values().map(trust).collect(),
            spent: baseline.tests.values().map(|_| Mutex::default()).collect(),
            clock: AtomicU64::new(1),
            vetting_time: Mutex::new(VETTING_TIME),
            backtraces: Mutex::default(),
        }
    }

    pub(crate) fn health(&self, test: TestIdx) -> Health {
        self.trust[test].lock().health
    }

    pub(crate) fn sound_tests(&self) -> impl Iterator<Item = TestIdx> {
        let all = self.baseline.tests.iter().map(|(test, _)| test);
        all.filter(|&test| self.health(test) == Health::Sound)
    }

    /// The tests that have failed without a mutant.
    pub(crate) fn unsound_tests(&self) -> BTreeMap<TestIdx, Health> {
        let tests = self.trust.iter().map(|(test, _)| (test, self.health(test)));
        tests
            .filter(|(_, health)| *health != Health::Sound)
            .collect()
    }

    /// What each test has cost so far, by its name.
    pub(crate) fn spent(&self) -> impl Iterator<Item = (String, Spent)> {
        self.spent
            .iter()
            .map(|(test, spent)| (self.baseline.tests[test].id.to_string(), *spent.lock()))
    }

    /// The mean time of the test's runs so far. Mutants make some tests loop or fill the memory, and
    /// end others early.
    pub(super) fn expected_time(&self, test: TestIdx) -> Duration {
        let Spent { runs, time } = *self.spent[test].lock();
        (self.baseline.tests[test].duration + time).div_f64(1.0 + runs as f64)
    }

    pub(super) fn trust(&self, test: TestIdx) -> MutexGuard<'_, Trust> {
        self.trust[test].lock()
    }

    pub(super) fn runs_of<'r, E: Executor>(
        &'r self,
        executor: &'r E,
        worker: WorkerIdx,
        index: TestIdx,
    ) -> TestRuns<'r, E> {
        TestRuns {
            runner: self,
            executor,
            worker,
            index,
            test: &self.baseline.tests[index],
        }
    }

    /// Checks each test that has caught something since the last call: that it still passes, and as
    /// far as the time for it goes, that it does not fail at random. The cheapest checks come first.
    pub(super) fn vet(&self, executor: &impl Executor) -> Result<()> {
        let cost = |test: TestIdx, vetting: &Vetting| {
            self.baseline.tests[test].duration * vetting.run_count()
        };
        let due = self.trust.iter();
        let due = due.filter_map(|(test, trust)| Some((test, trust.lock().take_vetting()?)));
        let mut due: Vec<(TestIdx, Vetting)> = due.collect();
        due.sort_by_key(|(test, vetting)| cost(*test, vetting));
        for (test, vetting) in &mut due {
            let mut time_left = self.vetting_time.lock();
            match time_left.checked_sub(cost(*test, vetting)) {
                Some(rest) => *time_left = rest,
                None => {
                    let time = if self.trust(*test).is_suspect {
                        TIME_FOR_A_SUSPECT
                    } else {
                        std::mem::take(&mut *time_left)
                    };
                    let affordable =
                        time.div_duration_f64(self.baseline.tests[*test].duration) as u32;
                    *vetting = Vetting::Controls(affordable.min(vetting.run_count()));
                }
            }
        }
        executor.map(&due, |worker, (test, vetting)| {
            self.runs_of(executor, worker, *test).vet(vetting)
        })?;
        Ok(())
    }
}

impl<'a, E: Executor> TestRuns<'a, E> {
    pub(super) fn unmutated_spec(&self) -> RunSpec {
        RunSpec {
            mostly_waits: self.test.cost() == Cost::Idle,
            ..RunSpec::within(self.test.limits)
        }
    }

    pub(super) fn spec_for(
        &self,
        mutant: Slot,
        inner_oracles: InnerOracles,
        budget: Budget,
    ) -> RunSpec {
        let mut spec = self.unmutated_spec();
        spec.mutant = Some(mutant);
        spec.skips_inner_oracles = inner_oracles == InnerOracles::Skipped;
        spec.records_deps = self.runner.records_deps;
        match budget {
            Budget::Brief => spec.limits.steps = self.test.brief_budget(),
            Budget::Full => spec.limits.plain_time = Some(self.test.time_before_a_hang()),
        }
        spec
    }

    pub(super) fn run(&self, spec: RunSpec) -> Result<RunOutcome> {
        let (spec, started) = (spec.alone_if(self.trust().runs_alone), self.now());
        let outcome = self.executor.run(self.worker, &self.test.id, spec)?;
        if outcome.passed {
            self.trust().note_pass(started);
        } else {
            self.trust().note_failing_run(outcome.duration);
        }
        self.charge(outcome.duration);
        Ok(outcome)
    }

    /// Counts one run of the test, which has taken `time`.
    pub(super) fn charge(&self, time: Duration) {
        *self.runner.vetting_time.lock() += time / VETTING_SHARE;
        let mut spent = self.runner.spent[self.index].lock();
        spent.runs += 1;
        spent.time += time;
    }

    /// Runs the test `count` times without a mutant. If it fails, it is no longer believed.
    pub(super) fn passes_controls(&self, count: u32, alone: bool) -> Result<bool> {
        let spec = self.unmutated_spec().alone_if(alone);
        for _ in 0..count {
            if self.trust().health != Health::Sound {
                return Ok(false);
            }
            if !self.run(spec)?.passed {
                self.trust().health = Health::Broken;
                for _ in 1..FAILURES_OF_A_BROKEN_TEST {
                    if self.run(spec.alone())?.passed {
                        self.trust().health = Health::Flaky;
                        break;
                    }
                }
                let health = self.trust().health;
                tracing::debug!("`{}` failed a control run, and is {health:?}", self.test.id);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn vet(&self, vetting: &Vetting) -> Result<()> {
        let alone = self.test.uses_shared_state;
        let mut controls = 0;
        match vetting {
            Vetting::Controls(count) => controls = *count,
            Vetting::Repeats(count, failures) => {
                for failure in failures
                    .iter()
                    .flat_map(|failure| (0..*count).map(move |_| failure))
                {
                    let mut spec =
                        self.spec_for(failure.mutant, failure.inner_oracles, Budget::Brief);
                    spec.records_deps = false;
                    if self.run(spec.alone_if(alone))?.passed {
                        self.trust().note_unrepeated_failure();
                        let vetting = self.trust().take_vetting();
                        controls = vetting.map_or(0, |vetting| vetting.run_count());
                        break;
                    }
                }
            }
        }
        let is_unchecked = self.trust().has_unchecked_failure();
        self.passes_controls(controls.max(is_unchecked.into()), alone)?;
        Ok(())
    }

    pub(super) fn trust(&self) -> MutexGuard<'a, Trust> {
        self.runner.trust(self.index)
    }

    pub(super) fn code(&self) -> &'a ProductionCode {
        self.runner.code
    }

    pub(super) fn now(&self) -> Tick {
        self.runner.clock.fetch_add(1, Ordering::Relaxed)
    }
}
