//! The one way to run a test.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use super::index::WorkerIdx;
use super::run::{RunOutcome, RunSpec};
use super::test::TestId;

/// How often [`Executor::map`] looks for room for another worker.
const DISPATCH_INTERVAL: Duration = Duration::from_millis(5);

/// Runs the tests of one build. The scheduler's own tests use a fake one.
pub(crate) trait Executor: Sync {
    /// How many workers should be at work now. The number rises while runs only wait.
    fn worker_count(&self) -> usize;

    /// Runs `test` once. Only one thread at a time may use a `worker`.
    fn run(&self, worker: WorkerIdx, test: &TestId, spec: RunSpec) -> Result<RunOutcome>;

    /// Runs `tests`, which are functions of one program, one after another in one process. The run has
    /// passed only if each of them has.
    fn run_together(
        &self,
        worker: WorkerIdx,
        tests: &[&TestId],
        spec: RunSpec,
    ) -> Result<RunOutcome>;

    /// Does `work` for each item, on every worker at once. The first error stops the rest.
    fn map<'i, I: Sync, R: Send>(
        &self,
        items: &'i [I],
        work: impl Fn(WorkerIdx, &'i I) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let results: Mutex<Vec<(usize, Result<R>)>> = Mutex::new(Vec::new());
        let dispatcher = thread::current();
        let work_while_wanted = |worker: usize| {
            while worker < self.worker_count() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { break };
                let result = work(WorkerIdx(worker), item);
                if result.is_err() {
                    next.store(items.len(), Ordering::Relaxed);
                }
                results.lock().push((index, result));
            }
            dispatcher.unpark();
        };
        thread::scope(|scope| {
            let mut threads: HashMap<usize, ScopedJoinHandle<'_, ()>> = HashMap::new();
            while next.load(Ordering::Relaxed) < items.len() {
                threads.retain(|_, thread| !thread.is_finished());
                for worker in 0..self.worker_count().min(items.len()) {
                    let start = || scope.spawn(move || work_while_wanted(worker));
                    threads.entry(worker).or_insert_with(start);
                }
                thread::park_timeout(DISPATCH_INTERVAL);
            }
        });
        let mut results = results.into_inner();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
