//! Runs each mutant against the tests that it infects, likeliest catcher first, until one catches it.
//!
//! The work goes in phases, by what the runs cost. Most mutants are caught by a fast test, and the
//! load of the slow runs is known before they start.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::confirm::Budget;
use super::deferred::{DeferredRuns, TestLoad};
use super::pending::{PendingMutant, QueuedMutant, Shared, Turn};
use super::prioritize::TestPrioritizer;
use super::runner::TestRunner;
use super::trust::Health;
use crate::events::Stage;
use crate::model::{Cost, Executor, MutantResult, RunCache, Slot, TestBaseline, TestIdx};

/// A mutant that is over budget in this many tests is unlikely to fail another one quickly.
const MOST_OVER_BUDGET: usize = 3;

/// Few of the mutants that survive this many tests are caught by another.
const RUNS_BEFORE_BATCHES: usize = 2;

pub(crate) struct MutantQueue<'a> {
    shared: Shared<'a>,
    mutants: Vec<Mutex<PendingMutant<'a>>>,
    has_begun: bool,
    /// Whether the work may be cut short, so that as many mutants as can be should end early.
    pub has_deadline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The waiting tests of this cost, and of any lower one.
    Run(Cost),
    /// The remaining tests of the mutants that have blocked a test, or gone over its budget. Each
    /// such run may be long, so those of one mutant go side by side.
    Stalled,
    /// All the tests again, for the mutants whose catches have been withdrawn.
    Retest,
}

impl<'a> MutantQueue<'a> {
    pub(crate) fn new(
        mutants: impl IntoIterator<Item = QueuedMutant<'a>>,
        runner: &'a TestRunner<'a>,
        cache: Option<&'a dyn RunCache>,
        matrix: bool,
    ) -> MutantQueue<'a> {
        let prioritizer = TestPrioritizer::default();
        MutantQueue {
            shared: Shared {
                runner,
                cache,
                matrix,
                prioritizer,
                independent_tests: BTreeSet::new(),
            },
            mutants: mutants
                .into_iter()
                .map(PendingMutant::new)
                .map(Mutex::new)
                .collect(),
            has_begun: false,
            has_deadline: false,
        }
    }

    /// Lets these tests share a process. They must leave nothing in it that another could meet.
    pub(crate) fn allow_batches_of(&mut self, tests: BTreeSet<TestIdx>) {
        self.shared.independent_tests = tests;
    }

    /// The phase to [`run`](Self::run) next, or `None` once every mutant has its result.
    pub(crate) fn next_phase(&mut self) -> Option<Phase> {
        let is_first = !mem::replace(&mut self.has_begun, true);
        let mutants = || self.mutants.iter().map(Mutex::lock);
        let is_due = |cost: &Cost| mutants().any(|pending| self.awaits(&pending, *cost));
        if is_first {
            Some(Phase::Run(Cost::Fast))
        } else if let Some(cost) = [Cost::Idle, Cost::Slow].into_iter().find(is_due) {
            Some(Phase::Run(cost))
        } else if mutants().any(|pending| pending.is_stalled()) {
            Some(Phase::Stalled)
        } else {
            self.requeue_withdrawn_catches().then_some(Phase::Retest)
        }
    }

    pub(crate) fn run(&self, phase: Phase, executor: &impl Executor, stage: &Stage) -> Result<()> {
        match phase {
            Phase::Run(cost) => self.run_waiting(cost, executor, stage)?,
            Phase::Stalled => self.run_stalled(executor, stage)?,
            Phase::Retest => self.run_waiting(Cost::Slow, executor, stage)?,
        }
        let Shared { runner, cache, .. } = self.shared;
        runner.vet(executor)?;
        for (test, _) in runner.baseline.tests.iter() {
            match (cache, runner.health(test)) {
                (Some(cache), Health::Sound) if runner.trust(test).has_failures() => {
                    cache.confirm(test)?
                }
                (Some(cache), Health::Broken | Health::Flaky) => cache.withdraw(test)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn run_waiting(
        &self,
        highest_cost: Cost,
        executor: &impl Executor,
        stage: &Stage,
    ) -> Result<()> {
        let is_first = highest_cost == Cost::Fast;
        let mut due: Vec<&Mutex<PendingMutant<'a>>> = self.mutants.iter().collect();
        due.retain(|pending| is_first || self.awaits(&pending.lock(), highest_cost));
        // The longest go first, so that no worker is left alone with one at the end.
        due.sort_by_cached_key(|pending| Reverse(self.waiting_time(&pending.lock())));
        if self.has_deadline {
            due.reverse();
        }
        executor.map(&due, |worker, pending| {
            if is_first {
                pending.lock().enqueue_tests(self.shared.runner.baseline);
            }
            let mut turn = Turn::begin(&self.shared, executor, worker, pending, stage);
            let tests = mem::take(&mut pending.lock().waiting);
            let mut deferred: Vec<(TestIdx, InfectionLevel)> = Vec::new();
            let (mut tests, mut taken) = (VecDeque::from(turn.in_order(tests)), 0);
            while let Some((test, level)) = tests.pop_front() {
                let is_affordable =
                    self.test(test).cost() <= highest_cost || turn.is_last_catcher(test);
                let has_stalled = {
                    let pending = pending.lock();
                    pending.result.timeout.is_some()
                        || !self.shared.matrix && pending.over_budget.len() >= MOST_OVER_BUDGET
                };
                if turn.is_cached(test) || is_affordable && !has_stalled {
                    turn.run_test(test, Budget::Brief)?;
                } else {
                    deferred.push((test, level));
                }
                if turn.is_settled() {
                    deferred.clear();
                    break;
                }
                taken += 1;
                if taken == RUNS_BEFORE_BATCHES {
                    turn.run_batches(&mut tests)?;
                }
            }
            pending.lock().defer(deferred, self.shared.matrix);
            turn.end()
        })?;
        Ok(())
    }

    fn run_stalled(&self, executor: &impl Executor, stage: &Stage) -> Result<()> {
        let mut runs: Vec<(usize, &Mutex<PendingMutant<'a>>, TestIdx)> = Vec::new();
        for pending in &self.mutants {
            let tests = pending
                .lock()
                .take_stalled_tests(self.shared.runner.baseline);
            runs.extend(
                tests
                    .into_iter()
                    .enumerate()
                    .map(|(rank, test)| (rank, pending, test)),
            );
        }
        // A mutant's first run usually settles it, so every first run comes before any second.
        runs.sort_by_key(|(rank, ..)| *rank);
        let (first, rest) = runs.split_at(runs.partition_point(|(rank, ..)| *rank == 0));
        for runs in [first, rest] {
            executor.map(runs, |worker, &(_, pending, test)| {
                let mut turn = Turn::begin(&self.shared, executor, worker, pending, stage);
                if !turn.is_settled() {
                    turn.run_test(test, Budget::Full)?;
                }
                pending.lock().runs_in_progress -= 1;
                turn.end()
            })?;
        }
        Ok(())
    }

    pub(crate) fn deferred(&self) -> DeferredRuns<'a> {
        let mut mutants = Vec::new();
        let mut loads: BTreeMap<TestIdx, TestLoad<'a>> = BTreeMap::new();
        for pending in self
            .mutants
            .iter()
            .map(Mutex::lock)
            .filter(|it| !it.is_done())
        {
            mutants.push(pending.mutant.slot);
            let new_load = |&test: &TestIdx| TestLoad::new(self.test(test));
            for &(test, _) in &pending.waiting {
                loads.entry(test).or_insert_with_key(new_load).mutant_count += 1;
            }
            let hangs = match self.shared.matrix {
                true => pending.over_budget.clone(),
                false => Vec::from_iter(pending.likeliest_hang(self.shared.runner.baseline)),
            };
            for test in hangs {
                loads.entry(test).or_insert_with_key(new_load).hang_count += 1;
            }
        }
        DeferredRuns {
            mutants,
            tests: loads.into_values().collect(),
        }
    }

    /// How many mutants have had all their verdicts from the cache.
    pub(crate) fn reused_count(&self) -> usize {
        let mutants = self.mutants.iter().map(Mutex::lock);
        mutants.filter(|it| it.has_reused && !it.has_run).count()
    }

    /// For work that is cut short: drops each result that more runs could still have changed.
    pub(crate) fn reopen_unfinished(&self) {
        for mut pending in self.mutants.iter().map(Mutex::lock) {
            let slot = pending.mutant.slot;
            let is_doubtful = |test: TestIdx| {
                let trust = self.shared.runner.trust(test);
                trust.is_suspect || trust.is_withdrawn(slot) || trust.is_unchecked(slot)
            };
            if !pending.has_ended
                || pending
                    .result
                    .failed_runs()
                    .any(|run| is_doubtful(run.test))
            {
                pending.result = MutantResult::open();
            }
        }
    }

    pub(crate) fn into_results(self) -> BTreeMap<Slot, MutantResult> {
        let mutants = self.mutants.into_iter().map(Mutex::into_inner);
        mutants.map(|it| (it.mutant.slot, it.result)).collect()
    }

    /// A test may fail without a mutant after it has been credited with a catch. This starts those
    /// mutants anew, and returns whether there were any.
    fn requeue_withdrawn_catches(&self) -> bool {
        let runner = self.shared.runner;
        let mut has_requeued = false;
        for mut pending in self.mutants.iter().map(Mutex::lock) {
            let is_withdrawn = |test: TestIdx| runner.trust(test).is_withdrawn(pending.mutant.slot);
            if pending
                .result
                .failed_runs()
                .any(|run| is_withdrawn(run.test))
            {
                tracing::debug!("retesting {}: its catch is withdrawn", pending.mutant.name);
                pending.enqueue_tests(runner.baseline);
                has_requeued = true;
            }
        }
        has_requeued
    }

    fn awaits(&self, pending: &PendingMutant<'_>, cost: Cost) -> bool {
        let mut waiting = pending.waiting.iter();
        waiting.any(|&(test, _)| self.test(test).cost() <= cost)
    }

    fn waiting_time(&self, pending: &PendingMutant<'_>) -> Duration {
        let waiting = pending.waiting.iter();
        waiting.map(|&(test, _)| self.test(test).duration).sum()
    }

    fn test(&self, test: TestIdx) -> &'a TestBaseline {
        &self.shared.runner.baseline.tests[test]
    }
}
