//! Runs tests side by side in one copy of the workspace, so that none sees another's writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, RwLock};

use super::program::TestCommand;
use super::servers::ForkServers;
use super::worker::Worker;
use crate::build::Programs;
use crate::model::{Executor, RunOutcome, RunSpec, TestId, WorkerIdx};
use crate::process::{Concurrency, Policy};
use crate::project::Snapshot;

#[derive(Debug)]
pub(crate) struct Pool<'s> {
    programs: &'s Programs<'s>,
    tests: &'s BTreeMap<TestId, TestCommand>,
    /// Collects the paths that runs without a mutant change.
    changed_paths: &'s Mutex<BTreeSet<PathBuf>>,
    workers: Vec<Worker>,
    /// Every run holds this lock. A run that must be alone holds it for writing.
    tree: RwLock<Snapshot<'s>>,
}

impl<'s> Pool<'s> {
    pub(super) fn new(
        programs: &'s Programs<'s>,
        tests: &'s BTreeMap<TestId, TestCommand>,
        changed_paths: &'s Mutex<BTreeSet<PathBuf>>,
        policy: &Policy,
        worker_count: usize,
    ) -> Result<Pool<'s>> {
        let (scratch, policy) = (programs.scratch(), Arc::new(policy.clone()));
        let worker = |number: usize| {
            let (policy, servers) = (Arc::clone(&policy), ForkServers::new(worker_count));
            Worker::new(scratch, policy, number, servers, programs.slot_count)
        };
        Ok(Pool {
            programs,
            tests,
            changed_paths,
            workers: (0..worker_count).map(worker).collect::<Result<_>>()?,
            tree: RwLock::new(Snapshot::take(scratch)?),
        })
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
                self.workers[worker.0].run(test, spec, concurrency)?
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
        self.workers.len()
    }

    fn run(&self, worker: WorkerIdx, test: &TestId, spec: RunSpec) -> Result<RunOutcome> {
        let command = self.tests.get(test);
        let command = command.with_context(|| format!("the build has no test `{test}`"))?;
        // A mutant that is not in the programs would seem to survive.
        let has_mutant = spec
            .mutant
            .is_none_or(|slot| self.programs.mutants.contains(&slot));
        ensure!(
            has_mutant,
            "the build lacks a mutant that `{test}` was to run with"
        );
        self.run_command(worker, command, spec)
    }
}
