//! Runs tests side by side in one copy of the workspace, so that none sees another's writes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result};
use parking_lot::{Mutex, RwLock};

use super::servers::Servers;
use super::terms::{Conditions, Outcome};
use super::test::Test;
use super::worker::Station;
use crate::exec::{Company, Policy};
use crate::project::{Scratch, Snapshot};

#[derive(Debug)]
pub(crate) struct Pool<'a> {
    stations: Vec<Station>,
    /// The paths that the runs without a mutant have changed.
    changed: Mutex<BTreeSet<PathBuf>>,
    /// Every run holds this. One that must be alone holds it for writing.
    tree: RwLock<Snapshot<'a>>,
}

impl<'a> Pool<'a> {
    pub(crate) fn new(
        scratch: &'a Scratch,
        policy: Policy,
        jobs: usize,
        slot_count: u32,
    ) -> Result<Pool<'a>> {
        let policy = Arc::new(policy);
        let station = |number: usize| {
            Station::new(
                scratch,
                Arc::clone(&policy),
                number,
                Servers::new(jobs),
                slot_count,
            )
        };
        Ok(Pool {
            stations: (0..jobs).map(station).collect::<Result<_>>()?,
            changed: Mutex::default(),
            tree: RwLock::new(Snapshot::take(scratch)?),
        })
    }

    pub(crate) fn into_changed_paths(self) -> BTreeSet<PathBuf> {
        self.changed.into_inner()
    }

    pub(super) fn is_parallel(&self) -> bool {
        self.stations.len() > 1
    }

    /// Does `work` for each item, on every station at once. The first error stops it.
    pub(crate) fn map<'i, I: Sync, R: Send>(
        &self,
        items: &'i [I],
        work: impl Fn(&Station, &'i I) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let results: Mutex<Vec<(usize, Result<R>)>> = Mutex::new(Vec::new());
        let take_turns = |station: &Station| loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(station, item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            results.lock().push((index, result));
        };
        thread::scope(|scope| {
            for station in self.stations.iter().take(items.len()) {
                scope.spawn(|| take_turns(station));
            }
        });
        let mut results = results.into_inner();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Runs `test` in a tree that is as the build left it.
    pub(super) fn run(
        &self,
        station: &Station,
        test: &Test,
        conditions: Conditions,
    ) -> Result<Outcome> {
        let run = |company: Company| -> Result<Option<Outcome>> {
            let mut outcome = station.run(test, conditions, company)?;
            if let (Some(outcome), None) = (&mut outcome, conditions.mutant) {
                self.changed.lock().append(&mut outcome.changed);
            }
            Ok(outcome)
        };
        if self.is_parallel() && !conditions.alone && !test.runs_alone.load(Ordering::Relaxed) {
            let tree = self.tree.read();
            match run(Company::BesideOthers)? {
                None => test.runs_alone.store(true, Ordering::Relaxed),
                // Someone has written, and there is no telling who, or who has read it.
                Some(_) if tree.is_outdated() => {}
                Some(outcome) => return Ok(outcome),
            }
        }
        let mut tree = self.tree.write();
        if tree.is_outdated() {
            tree.restore()?;
        }
        let outcome = run(Company::Alone)?;
        if tree.is_outdated() {
            test.runs_alone.store(true, Ordering::Relaxed);
            tree.restore()?;
        }
        outcome.context("a test that ran alone has met another")
    }
}
