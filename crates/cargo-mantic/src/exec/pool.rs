//! Runs tests side by side in one copy of the workspace, so that none sees another's writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, RwLock};

use super::list;
use super::program::TestCommand;
use super::servers::ForkServers;
use super::worker::Worker;
use crate::build::Programs;
use crate::model::{Executor, RunOutcome, RunSpec, TestId, WorkerIdx};
use crate::process::{Concurrency, Policy};
use crate::project::Snapshot;

/// While runs only wait, up to this many go on for each job, and in all.
const WORKERS_PER_JOB: usize = 16;
const MOST_WORKERS: usize = 64;

/// How many tests run at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Jobs {
    /// How many may use a CPU.
    pub count: usize,
    /// Whether the user has chosen the number, which then holds for the runs that wait too.
    pub is_chosen: bool,
}

#[derive(Debug)]
pub(crate) struct Pool<'s> {
    programs: &'s Programs<'s>,
    tests: &'s BTreeMap<TestId, TestCommand>,
    /// Collects the paths that runs without a mutant change.
    changed_paths: &'s Mutex<BTreeSet<PathBuf>>,
    policy: Arc<Policy>,
    jobs: usize,
    /// Each is started when it is first needed.
    workers: Vec<OnceLock<Worker>>,
    /// How many runs need no CPU at present.
    waiting_runs: AtomicUsize,
    /// Every run holds this lock. A run that must be alone holds it for writing.
    tree: RwLock<Snapshot<'s>>,
}

impl<'s> Pool<'s> {
    pub(super) fn new(
        programs: &'s Programs<'s>,
        tests: &'s BTreeMap<TestId, TestCommand>,
        changed_paths: &'s Mutex<BTreeSet<PathBuf>>,
        policy: &Policy,
        jobs: Jobs,
    ) -> Result<Pool<'s>> {
        let most_workers = match jobs.is_chosen {
            true => jobs.count,
            false => (jobs.count * WORKERS_PER_JOB)
                .min(MOST_WORKERS)
                .max(jobs.count),
        };
        Ok(Pool {
            programs,
            tests,
            changed_paths,
            policy: Arc::new(policy.clone()),
            jobs: jobs.count,
            workers: (0..most_workers).map(|_| OnceLock::new()).collect(),
            waiting_runs: AtomicUsize::new(0),
            tree: RwLock::new(Snapshot::take(programs.scratch())?),
        })
    }

    fn worker(&self, WorkerIdx(number): WorkerIdx) -> Result<&Worker> {
        if let Some(worker) = self.workers[number].get() {
            return Ok(worker);
        }
        let (scratch, policy) = (self.programs.scratch(), Arc::clone(&self.policy));
        let sharing = if number < self.jobs {
            2 * self.jobs
        } else {
            2 * self.workers.len()
        };
        let worker = Worker::new(
            scratch,
            policy,
            number,
            ForkServers::new(sharing),
            self.programs.slot_count,
        )?;
        Ok(self.workers[number].get_or_init(|| worker))
    }

    fn command_for(&self, test: &TestId, spec: RunSpec) -> Result<&TestCommand> {
        // A mutant that is not in the programs would seem to survive.
        let has_mutant = spec
            .mutant
            .is_none_or(|slot| self.programs.mutants.contains(&slot));
        ensure!(
            has_mutant,
            "the build lacks a mutant that `{test}` was to run with"
        );
        self.tests
            .get(test)
            .with_context(|| format!("the build has no test `{test}`"))
    }

    /// Runs `test` in a tree that is as the build left it.
    pub(super) fn run_command(
        &self,
        worker: WorkerIdx,
        test: &TestCommand,
        spec: RunSpec,
    ) -> Result<RunOutcome> {
        let run = |concurrency: Concurrency| -> Result<Option<RunOutcome>> {
            let Some((outcome, mut changed)) =
                self.worker(worker)?
                    .run(test, spec, concurrency, &self.waiting_runs)?
            else {
                return Ok(None);
            };
            if spec.mutant.is_none() {
                self.changed_paths.lock().append(&mut changed);
            }
            Ok(Some(outcome))
        };
        if self.workers.len() > 1 && !spec.alone && !test.runs_alone.load(Ordering::Relaxed) {
            let tree = self.tree.read();
            match run(Concurrency::BesideOthers)? {
                None => test.runs_alone.store(true, Ordering::Relaxed),
                // Some run has written, and there is no telling which, or which has read that.
                Some(_) if tree.is_outdated() => {}
                Some(outcome) => return Ok(outcome),
            }
            let (path, arguments) = (&test.program.path, &test.arguments);
            tracing::debug!("repeating {path:?} {arguments:?} alone, since files were changed");
        }
        let mut tree = self.tree.write();
        if tree.is_outdated() {
            tree.restore()?;
        }
        let outcome = run(Concurrency::Alone)?;
        if tree.is_outdated() {
            test.runs_alone.store(true, Ordering::Relaxed);
            tree.restore()?;
        }
        outcome.context("a test that ran alone has met another")
    }
}

impl Executor for Pool<'_> {
    fn worker_count(&self) -> usize {
        let wanted = self.jobs + self.waiting_runs.load(Ordering::Relaxed);
        wanted.min(self.workers.len())
    }

    fn run(&self, worker: WorkerIdx, test: &TestId, spec: RunSpec) -> Result<RunOutcome> {
        let command = self.command_for(test, spec)?;
        self.run_command(worker, command, spec)
    }

    fn run_together(
        &self,
        worker: WorkerIdx,
        tests: &[&TestId],
        spec: RunSpec,
    ) -> Result<RunOutcome> {
        let command = list::together(&self.command_for(tests[0], spec)?.program, tests);
        let spec = RunSpec {
            keeps_whole_output: true,
            ..spec
        };
        let mut outcome = self.run_command(worker, &command, spec)?;
        // A test may end the process with success before the others have run.
        outcome.passed &= outcome
            .output
            .contains(&format!("test result: ok. {} passed;", tests.len()));
        Ok(outcome)
    }
}
