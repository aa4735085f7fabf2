//! One mutant on its way to a result, and the turns that workers take at it.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::batch::BatchResult;
use super::confirm::{Budget, Mutation};
use super::prioritize::{FunctionKey, TestPrioritizer};
use super::runner::TestRunner;
use super::trust::Health;
use crate::events::Stage;
use crate::model::{
    Baseline, CachedRuns, Catch, Executor, InnerOracles, MutantResult, RunCache, RunDeps, Slot,
    TestIdx, TestVerdict, WorkerIdx,
};

/// What the scheduler needs to know of a mutant.
#[derive(Debug)]
pub(crate) struct QueuedMutant<'a> {
    pub slot: Slot,
    pub name: String,
    pub function: FunctionKey<'a>,
}

/// What the turns at all mutants have in common.
pub(super) struct Shared<'a> {
    pub runner: &'a TestRunner<'a>,
    pub cache: Option<&'a dyn RunCache>,
    /// Whether to go on after the first catch.
    pub matrix: bool,
    pub prioritizer: TestPrioritizer<'a>,
    /// The tests that leave nothing in their process which another test could meet.
    pub independent_tests: BTreeSet<TestIdx>,
}

#[derive(Debug)]
pub(super) struct PendingMutant<'a> {
    pub mutant: QueuedMutant<'a>,
    pub result: MutantResult,
    /// The tests that are still to run. Filled only when the mutant's turn comes, to save memory.
    pub waiting: Vec<(TestIdx, InfectionLevel)>,
    /// The tests that were stopped at their budget of steps, and must run again to the end.
    pub over_budget: Vec<TestIdx>,
    /// The tests that had not run when the mutant first stalled another.
    stalled: Vec<TestIdx>,
    /// How many of those two kinds have been handed to workers, and have not ended.
    pub runs_in_progress: usize,
    /// Whether any verdict has come from the cache.
    pub has_reused: bool,
    /// Whether any verdict has come from new runs.
    pub has_run: bool,
    /// Whether the last of its turns has ended.
    pub has_ended: bool,
    /// Plain `cargo test` does not check injected oracles. So a catch by one is kept aside, while
    /// the search goes on without them.
    injected_catch: Option<Catch>,
    /// The mutant's entry in the cache, while a turn is open.
    cached: CachedRuns,
    open_turns: usize,
}

/// One worker's turn at one mutant. The mutant is not locked while a test runs.
pub(super) struct Turn<'t, 'a, E: Executor> {
    shared: &'t Shared<'a>,
    executor: &'t E,
    worker: WorkerIdx,
    pending: &'t Mutex<PendingMutant<'a>>,
    stage: &'t Stage,
}

impl<'a> PendingMutant<'a> {
    pub(super) fn new(mutant: QueuedMutant<'a>) -> PendingMutant<'a> {
        PendingMutant {
            mutant,
            result: MutantResult::default(),
            waiting: Vec::new(),
            over_budget: Vec::new(),
            stalled: Vec::new(),
            runs_in_progress: 0,
            has_reused: false,
            has_run: false,
            has_ended: false,
            injected_catch: None,
            cached: CachedRuns::default(),
            open_turns: 0,
        }
    }

    /// Forgets any result, and makes every test that the mutant infects wait.
    pub(super) fn enqueue_tests(&mut self, baseline: &Baseline) {
        self.waiting = baseline.reach.infected(self.mutant.slot).collect();
        self.result = MutantResult::default();
        self.injected_catch = None;
        self.has_ended = false;
    }

    /// Leaves `tests` for a later phase.
    pub(super) fn defer(&mut self, tests: Vec<(TestIdx, InfectionLevel)>, matrix: bool) {
        if !matrix && !self.result.catches.is_empty() {
            self.over_budget.clear();
        } else if self.over_budget.is_empty() && self.result.timeout.is_none() {
            self.waiting = tests;
        } else {
            self.stalled.extend(tests.into_iter().map(|(test, _)| test));
        }
    }

    pub(super) fn is_stalled(&self) -> bool {
        !self.over_budget.is_empty() || !self.stalled.is_empty()
    }

    /// Whether all its runs so far have simply passed.
    fn is_untroubled(&self) -> bool {
        self.over_budget.is_empty()
            && self.injected_catch.is_none()
            && self.result.deciding_run().is_none()
    }

    pub(super) fn is_done(&self) -> bool {
        self.waiting.is_empty() && !self.is_stalled() && self.runs_in_progress == 0
    }

    /// The test that would show a hang soonest. Each doctest takes a build of its own to optimise.
    pub(super) fn likeliest_hang(&self, baseline: &Baseline) -> Option<TestIdx> {
        let cost = |&test: &TestIdx| {
            (
                baseline.tests[test].id.is_doctest(),
                baseline.tests[test].duration,
            )
        };
        self.over_budget.iter().copied().min_by_key(cost)
    }

    pub(super) fn take_stalled_tests(&mut self, baseline: &Baseline) -> Vec<TestIdx> {
        let first = self.likeliest_hang(baseline);
        let mut tests = [
            mem::take(&mut self.over_budget),
            mem::take(&mut self.stalled),
        ]
        .concat();
        tests.sort_by_key(|&test| Some(test) != first);
        self.runs_in_progress = tests.len();
        tests
    }
}

impl<'t, 'a, E: Executor> Turn<'t, 'a, E> {
    pub(super) fn begin(
        shared: &'t Shared<'a>,
        executor: &'t E,
        worker: WorkerIdx,
        pending: &'t Mutex<PendingMutant<'a>>,
        stage: &'t Stage,
    ) -> Turn<'t, 'a, E> {
        let mut locked = pending.lock();
        stage.describe(&locked.mutant.name);
        if let (Some(cache), 0) = (shared.cache, locked.open_turns) {
            locked.cached = cache.recall(locked.mutant.slot);
        }
        locked.open_turns += 1;
        Turn {
            shared,
            executor,
            worker,
            pending,
            stage,
        }
    }

    /// Sorts `tests`, the likeliest catcher first.
    pub(super) fn in_order(
        &self,
        mut tests: Vec<(TestIdx, InfectionLevel)>,
    ) -> Vec<(TestIdx, InfectionLevel)> {
        let (pending, shared) = (self.pending.lock(), self.shared);
        (shared.prioritizer).sort(&mut tests, pending.mutant.function, shared.runner);
        // The test that caught the mutant before is the best guess, even if it has to run again.
        tests.sort_by_key(|&(test, _)| Some(test) != pending.cached.last_catcher);
        tests
    }

    pub(super) fn is_last_catcher(&self, test: TestIdx) -> bool {
        self.pending.lock().cached.last_catcher == Some(test)
    }

    pub(super) fn is_cached(&self, test: TestIdx) -> bool {
        let verdicts = &self.pending.lock().cached.verdicts;
        verdicts.contains_key(&(test, InnerOracles::Checked))
    }

    /// Whether no other test need run. A timeout settles nothing, since any catch outranks it.
    pub(super) fn is_settled(&self) -> bool {
        !self.shared.matrix && !self.pending.lock().result.catches.is_empty()
    }

    /// Adds one test's verdict to the mutant's result.
    pub(super) fn run_test(&mut self, test: TestIdx, budget: Budget) -> Result<()> {
        let inner_oracles = match self.pending.lock().injected_catch {
            None => InnerOracles::Checked,
            Some(_) => InnerOracles::Skipped,
        };
        let mut verdict = self.verdict(test, inner_oracles, budget)?;
        if let TestVerdict::Caught(
            catch @ Catch {
                is_injected: true, ..
            },
        ) = verdict
        {
            verdict = self.verdict(test, InnerOracles::Skipped, budget)?;
            let mut pending = self.pending.lock();
            if !self.shared.matrix {
                pending.injected_catch = Some(catch);
            } else if !matches!(verdict, TestVerdict::Caught(_) | TestVerdict::OverBudget) {
                pending.result.catches.push(catch);
            }
        }
        let is_settled = self.is_settled();
        let mut pending = self.pending.lock();
        let has_caught = matches!(verdict, TestVerdict::Caught(_));
        (self.shared.prioritizer).record(pending.mutant.function, test, has_caught);
        match verdict {
            TestVerdict::OverBudget => pending.over_budget.push(test),
            // Another worker's test was first.
            _ if is_settled => {}
            verdict => pending.result.add(verdict),
        }
        Ok(())
    }

    /// Takes from `tests` those that the mutant survives in batches. If a batch fails, its failed
    /// tests go to the front.
    pub(super) fn run_batches(
        &mut self,
        tests: &mut VecDeque<(TestIdx, InfectionLevel)>,
    ) -> Result<()> {
        let (shared, mutant) = (self.shared, self.pending.lock().mutant.slot);
        if shared.matrix || !self.pending.lock().is_untroubled() {
            return Ok(());
        }
        let is_doubtful = tests.iter().any(|it| it.1 == InfectionLevel::Doubtful);
        let untried = tests.iter().map(|it| it.0);
        let untried =
            untried.filter(|it| shared.independent_tests.contains(it) && !self.is_cached(*it));
        for batch in shared.runner.batches(untried) {
            let result = shared.runner.run_batch(
                self.executor,
                self.worker,
                (mutant, is_doubtful),
                &batch,
            )?;
            let mut pending = self.pending.lock();
            pending.has_run = true;
            match result {
                BatchResult::Survived(deps) => {
                    pending.cached.extra_deps.add(&deps, &RunDeps::default());
                    pending
                        .cached
                        .batches
                        .extend(shared.cache.map(|_| batch.clone()));
                }
                BatchResult::Unclear(failed) => {
                    tests
                        .make_contiguous()
                        .sort_by_key(|it| !failed.contains(&it.0));
                    break;
                }
            }
            tests.retain(|it| !batch.contains(&it.0));
            for test in batch {
                shared
                    .prioritizer
                    .record(pending.mutant.function, test, false);
                let verdict = ((test, InnerOracles::Checked), TestVerdict::Survived(None));
                pending
                    .cached
                    .verdicts
                    .extend(shared.cache.map(|_| verdict));
            }
        }
        Ok(())
    }

    /// Stores what the turn has shown.
    pub(super) fn end(self) -> Result<()> {
        let pending = &mut *self.pending.lock();
        pending.open_turns -= 1;
        if pending.is_done() && pending.open_turns == 0 {
            if pending.result.catches.is_empty() {
                pending.result.catches.extend(pending.injected_catch.take());
            }
            pending.has_ended = true;
            self.stage.advance();
        }
        let (Some(cache), 0) = (self.shared.cache, pending.open_turns) else {
            return Ok(());
        };
        let mut cached = mem::take(&mut pending.cached);
        let catcher = pending.result.catches.first().map(|catch| catch.run.test);
        cached.last_catcher = catcher.or(cached.last_catcher.filter(|_| !pending.is_done()));
        cache.keep(pending.mutant.slot, cached, pending.has_ended)?;
        // An interrupted audit can then reuse the catches that this test has made so far.
        let is_checked = |&test: &TestIdx| {
            let trust = self.shared.runner.trust(test);
            trust.has_failures() && !trust.has_unchecked_failure() && trust.health == Health::Sound
        };
        catcher
            .filter(is_checked)
            .map_or(Ok(()), |test| cache.confirm(test))
    }

    /// The verdict from the cache, or else from new runs.
    fn verdict(
        &mut self,
        test: TestIdx,
        inner_oracles: InnerOracles,
        budget: Budget,
    ) -> Result<TestVerdict> {
        let runner = self.shared.runner;
        let mut pending = self.pending.lock();
        let slot = pending.mutant.slot;
        let cached = pending.cached.verdicts.remove(&(test, inner_oracles));
        let mut verdict = match cached.filter(|_| !runner.trust(test).is_withdrawn(slot)) {
            Some(verdict) => {
                pending.has_reused = true;
                verdict
            }
            None if runner.health(test) != Health::Sound => return Ok(TestVerdict::Flaky),
            None => {
                let mutation = Mutation::Activated(slot, inner_oracles, budget);
                let mut deps = RunDeps::default();
                drop(pending);
                let verdict = runner.run_and_confirm(
                    self.executor,
                    self.worker,
                    test,
                    mutation,
                    &mut deps,
                )?;
                pending = self.pending.lock();
                pending.cached.extra_deps.add(&deps, &RunDeps::default());
                pending.has_run = true;
                verdict
            }
        };
        // Under `--matrix` there can be millions of catches, and only the first decides.
        if let (TestVerdict::Caught(catch), [_, ..]) = (&mut verdict, &*pending.result.catches) {
            catch.run.output = String::new();
        }
        if self.shared.cache.is_some()
            && runner.health(test) == Health::Sound
            && verdict.can_be_reused()
        {
            pending
                .cached
                .verdicts
                .insert((test, inner_oracles), verdict.clone());
        }
        Ok(verdict)
    }
}
