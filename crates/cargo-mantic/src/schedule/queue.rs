//! Runs each mutant against the tests that it infects, likeliest catcher first.
//!
//! The work goes in phases, by what the tests cost. Most mutants are caught by a fast test, and
//! the slow tests' load is known before they start.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::confirm::{Confirmer, Mutation};
use super::deferred::{DeferredRuns, TestLoad};
use super::prioritize::{FunctionKey, TestPrioritizer};
use crate::events::Stage;
use crate::model::{
    CachedRuns, Catch, Cost, Executor, InnerOracles, MutantResult, RunCache, Slot, TestBaseline,
    TestIdx, TestVerdict, WorkerIdx,
};

/// How many idle tests run at once, unless the user has chosen the number of jobs.
const IDLE_WORKERS_PER_JOB: usize = 8;
const MOST_IDLE_WORKERS: usize = 32;

pub(crate) struct MutantQueue<'a> {
    confirmer: &'a Confirmer<'a>,
    cache: Option<&'a dyn RunCache>,
    /// Whether to go on after the first catch.
    matrix: bool,
    mutants: Vec<Mutex<PendingMutant<'a>>>,
    prioritizer: TestPrioritizer<'a>,
    last_phase: Option<Phase>,
}

/// What the scheduler needs to know of a mutant.
#[derive(Debug)]
pub(crate) struct QueuedMutant<'a> {
    pub slot: Slot,
    pub name: String,
    pub function: FunctionKey<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The waiting tests of this cost, and of any lower one.
    Run(Cost),
    /// All the tests again, for the mutants whose catcher has proved flaky.
    Retest,
}

#[derive(Debug)]
struct PendingMutant<'a> {
    mutant: QueuedMutant<'a>,
    /// The tests that are still to run. Filled only when the mutant's turn comes, to save memory.
    waiting: Vec<(TestIdx, InfectionLevel)>,
    result: MutantResult,
    /// Plain `cargo test` does not check injected oracles. So a catch by one is kept aside, while
    /// the search goes on without them.
    injected_catch: Option<Catch>,
    /// Whether any verdict was not in the cache.
    has_run: bool,
}

/// One worker's turn at one mutant.
struct Turn<'t, 'a, E: Executor> {
    queue: &'t MutantQueue<'a>,
    executor: &'t E,
    worker: WorkerIdx,
    pending: &'t mut PendingMutant<'a>,
    cached: CachedRuns,
}

impl Phase {
    pub(crate) fn worker_count(self, jobs: usize, are_jobs_chosen: bool) -> usize {
        if self == Phase::Run(Cost::Idle) && !are_jobs_chosen {
            (jobs * IDLE_WORKERS_PER_JOB)
                .min(MOST_IDLE_WORKERS)
                .max(jobs)
        } else {
            jobs
        }
    }

    fn highest_cost(self) -> Cost {
        match self {
            Phase::Run(cost) => cost,
            Phase::Retest => Cost::Slow,
        }
    }
}

impl<'a> MutantQueue<'a> {
    pub(crate) fn new(
        mutants: impl IntoIterator<Item = QueuedMutant<'a>>,
        confirmer: &'a Confirmer<'a>,
        cache: Option<&'a dyn RunCache>,
        matrix: bool,
    ) -> MutantQueue<'a> {
        let pending = |mutant: QueuedMutant<'a>| PendingMutant {
            mutant,
            waiting: Vec::new(),
            result: MutantResult::default(),
            injected_catch: None,
            has_run: false,
        };
        MutantQueue {
            confirmer,
            cache,
            matrix,
            mutants: mutants.into_iter().map(pending).map(Mutex::new).collect(),
            prioritizer: TestPrioritizer::default(),
            last_phase: None,
        }
    }

    /// The phase to [`run`](Self::run) next, or `None` once every mutant has its result.
    pub(crate) fn next_phase(&mut self) -> Option<Phase> {
        let is_due = |cost: Cost| self.mutants.iter().any(|it| self.awaits(&it.lock(), cost));
        self.last_phase = Some(match self.last_phase {
            None => Phase::Run(Cost::Fast),
            Some(_) if is_due(Cost::Idle) => Phase::Run(Cost::Idle),
            Some(_) if is_due(Cost::Slow) => Phase::Run(Cost::Slow),
            Some(_) if self.requeue_flaky_catches() => Phase::Retest,
            Some(_) => return None,
        });
        self.last_phase
    }

    pub(crate) fn run(&self, phase: Phase, executor: &impl Executor, stage: &Stage) -> Result<()> {
        let is_first = phase == Phase::Run(Cost::Fast);
        let mut due: Vec<&Mutex<PendingMutant<'a>>> = self.mutants.iter().collect();
        due.retain(|pending| is_first || self.awaits(&pending.lock(), phase.highest_cost()));
        // The longest go first, so that no worker is left alone with one at the end.
        due.sort_by_cached_key(|pending| Reverse(self.waiting_time(&pending.lock())));
        executor.map(&due, |worker, pending| {
            let pending = &mut *pending.lock();
            if is_first {
                self.enqueue_tests(pending);
            }
            stage.describe(&pending.mutant.name);
            let cached = self.cache.map(|cache| cache.recall(pending.mutant.slot));
            let turn = Turn {
                queue: self,
                executor,
                worker,
                pending,
                cached: cached.unwrap_or_default(),
            };
            turn.run_tests(phase.highest_cost())?;
            if pending.waiting.is_empty() {
                stage.advance();
            }
            Ok(())
        })?;
        Ok(())
    }

    pub(crate) fn deferred(&self) -> DeferredRuns<'a> {
        let mut mutants = Vec::new();
        let mut counts: BTreeMap<TestIdx, u32> = BTreeMap::new();
        for pending in self.mutants.iter().map(Mutex::lock) {
            mutants.extend((!pending.waiting.is_empty()).then_some(pending.mutant.slot));
            for (test, _) in &pending.waiting {
                *counts.entry(*test).or_default() += 1;
            }
        }
        let load = |(test, mutant_count): (TestIdx, u32)| TestLoad {
            test: self.test(test),
            mutant_count,
            duration: self.test(test).duration,
        };
        let tests = counts.into_iter().map(load).collect();
        DeferredRuns { mutants, tests }
    }

    /// How many mutants have had all their verdicts from the cache.
    pub(crate) fn reused_count(&self) -> usize {
        let mutants = self.mutants.iter();
        mutants.filter(|pending| !pending.lock().has_run).count()
    }

    pub(crate) fn into_results(self) -> BTreeMap<Slot, MutantResult> {
        let mutants = self.mutants.into_iter().map(Mutex::into_inner);
        mutants.map(|it| (it.mutant.slot, it.result)).collect()
    }

    /// A test may prove flaky after it has been credited with a catch. This starts those mutants
    /// anew, and returns whether there were any.
    fn requeue_flaky_catches(&self) -> bool {
        let mut has_requeued = false;
        for mut pending in self.mutants.iter().map(Mutex::lock) {
            let is_flaky = |test: TestIdx| self.confirmer.is_flaky(test);
            if pending.result.failed_runs().any(|run| is_flaky(run.test)) {
                tracing::debug!("retesting {}: its catcher is flaky", pending.mutant.name);
                self.enqueue_tests(&mut pending);
                has_requeued = true;
            }
        }
        has_requeued
    }

    fn enqueue_tests(&self, pending: &mut PendingMutant<'_>) {
        let reach = &self.confirmer.baseline.reach;
        pending.waiting = reach.infected(pending.mutant.slot).collect();
        pending.result = MutantResult::default();
        pending.injected_catch = None;
        pending.has_run = false;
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
        &self.confirmer.baseline.tests[test]
    }
}

impl<E: Executor> Turn<'_, '_, E> {
    /// Runs the mutant's waiting tests, but for those that cost more than `highest_cost`.
    fn run_tests(mut self, highest_cost: Cost) -> Result<()> {
        let queue = self.queue;
        let mut tests = mem::take(&mut self.pending.waiting);
        let (function, baseline) = (self.pending.mutant.function, queue.confirmer.baseline);
        queue.prioritizer.sort(&mut tests, function, baseline);
        // The test that caught the mutant before is the best guess, even if it has to run again.
        let last_catcher = self.cached.last_catcher;
        tests.sort_by_key(|&(test, _)| Some(test) != last_catcher);

        for (test, level) in tests {
            let is_cached = (self.cached.verdicts).contains_key(&(test, InnerOracles::Checked));
            if queue.test(test).cost() > highest_cost && !is_cached && Some(test) != last_catcher {
                self.pending.waiting.push((test, level));
                continue;
            }
            self.run_test(test)?;
            // A timeout ends the search too: what blocks one test usually blocks the next.
            if !queue.matrix && self.pending.result.is_decided() {
                self.pending.waiting.clear();
                break;
            }
        }
        let PendingMutant { mutant, result, .. } = self.pending;
        if self.pending.waiting.is_empty() && result.catches.is_empty() {
            result.catches.extend(self.pending.injected_catch.take());
        }
        self.cached.last_catcher = result.failed_runs().next().map(|run| run.test);
        (queue.cache).map_or(Ok(()), |cache| cache.keep(mutant.slot, self.cached))
    }

    /// Adds one test's verdict to the mutant's result.
    fn run_test(&mut self, test: TestIdx) -> Result<()> {
        let inner_oracles = match self.pending.injected_catch {
            None => InnerOracles::Checked,
            Some(_) => InnerOracles::Skipped,
        };
        let verdict = match self.verdict(test, inner_oracles)? {
            TestVerdict::Caught(catch) if catch.is_injected => {
                let without_them = self.verdict(test, InnerOracles::Skipped)?;
                if !self.queue.matrix {
                    self.pending.injected_catch = Some(catch);
                } else if !matches!(without_them, TestVerdict::Caught(_)) {
                    self.pending.result.catches.push(catch);
                }
                without_them
            }
            other => other,
        };
        let has_caught = matches!(verdict, TestVerdict::Caught(_));
        let function = self.pending.mutant.function;
        self.queue.prioritizer.record(function, test, has_caught);
        self.pending.result.add(verdict);
        Ok(())
    }

    /// The verdict from the cache, or else from new runs.
    fn verdict(&mut self, test: TestIdx, inner_oracles: InnerOracles) -> Result<TestVerdict> {
        let confirmer = self.queue.confirmer;
        let mut verdict = match self.cached.verdicts.remove(&(test, inner_oracles)) {
            _ if confirmer.is_flaky(test) => return Ok(TestVerdict::Flaky),
            Some(verdict) => verdict,
            None => {
                self.pending.has_run = true;
                let mutation = Mutation::Activated(self.pending.mutant.slot, inner_oracles);
                let deps = &mut self.cached.extra_deps;
                confirmer.run_and_confirm(self.executor, self.worker, test, mutation, deps)?
            }
        };
        // Under `--matrix` there can be millions of catches, and only the first decides.
        if let (TestVerdict::Caught(catch), [_, ..]) = (&mut verdict, &*self.pending.result.catches)
        {
            catch.run.output = String::new();
        }
        if self.queue.cache.is_some() && !confirmer.is_flaky(test) {
            let verdicts = &mut self.cached.verdicts;
            verdicts.insert((test, inner_oracles), verdict.clone());
        }
        Ok(verdict)
    }
}
