//! The one way to run a test.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use parking_lot::Mutex;

use super::index::WorkerIdx;
use super::run::{RunOutcome, RunSpec};
use super::test::TestId;

/// Runs the tests of one build. The scheduler's own tests use a fake one.
pub(crate) trait Executor: Sync {
    fn worker_count(&self) -> usize;

    /// Runs `test` once. Only one thread at a time may use a `worker`.
    fn run(&self, worker: WorkerIdx, test: &TestId, spec: RunSpec) -> Result<RunOutcome>;

    /// Does `work` for each item, on every worker at once. The first error stops the rest.
    fn map<'i, I: Sync, R: Send>(
        &self,
        items: &'i [I],
        work: impl Fn(WorkerIdx, &'i I) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let results: Mutex<Vec<(usize, Result<R>)>> = Mutex::new(Vec::new());
        let work_until_done = |worker: WorkerIdx| loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(worker, item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            results.lock().push((index, result));
        };
        thread::scope(|scope| {
            for worker in 0..self.worker_count().min(items.len()) {
                scope.spawn(move || work_until_done(WorkerIdx(worker)));
            }
        });
        let mut results = results.into_inner();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
