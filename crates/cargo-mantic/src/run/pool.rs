//! Runs tests side by side in one copy of the workspace, so that none sees another's writes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use parking_lot::{Mutex, RwLock};

use super::commons::Commons;
use super::servers::Servers;
use super::terms::{Conditions, Outcome};
use super::test::Test;
use super::worker::Station;
use crate::cache::Footprint;
use crate::process;
use crate::project::{Scratch, Snapshot};

#[derive(Debug)]
pub(crate) struct Pool<'a> {
    stations: Vec<Station>,
    /// Where the runs' changes are noted, if they are traced.
    commons: Option<&'a Commons>,
    /// Every run holds this. One that must be alone holds it for writing.
    tree: RwLock<Snapshot<'a>>,
}

impl<'a> Pool<'a> {
    pub(crate) fn new(scratch: &'a Scratch, jobs: usize, slot_count: u32) -> Result<Pool<'a>> {
        let station =
            |number: usize| Station::new(&scratch.layout, number, Servers::new(jobs), slot_count);
        Ok(Pool {
            commons: None,
            stations: (0..jobs).map(station).collect::<Result<_>>()?,
            tree: RwLock::new(Snapshot::take(scratch)?),
        })
    }

    /// Has each station learn which paths its runs ask about, if the system allows it.
    pub(crate) fn trace(&mut self, commons: &'a Commons) -> Result<()> {
        let mut all_can = true;
        for station in &mut self.stations {
            all_can &= station.start_tracing()?;
        }
        self.commons = all_can.then_some(commons);
        Ok(())
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.commons.is_some()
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

    /// Whether a run has changed any of these paths.
    pub(super) fn has_changed(&self, footprint: &Footprint) -> bool {
        let mut touches = footprint.touches.iter();
        self.commons
            .is_some_and(|commons| touches.any(|touch| commons.is_changed(touch)))
    }

    /// Runs `test` in a tree that is as the build left it.
    pub(super) fn run(
        &self,
        station: &Station,
        test: &Test,
        conditions: Conditions,
    ) -> Result<Outcome> {
        let run = || -> Result<Outcome> {
            let outcome = station.run(test, conditions)?;
            if let Some(commons) = self.commons {
                outcome.changed.iter().for_each(|path| commons.note(path));
            }
            Ok(outcome)
        };
        if !conditions.alone && !test.runs_alone.load(Ordering::Relaxed) {
            let tree = self.tree.read();
            let outcome = run()?;
            if !tree.is_outdated() {
                return Ok(outcome);
            }
            // Someone has written, and there is no telling who, or who has read it.
        }
        let mut tree = self.tree.write();
        if tree.is_outdated() {
            tree.restore()?;
        }
        let outcome = run()?;
        process::end_strays();
        if tree.is_outdated() {
            test.runs_alone.store(true, Ordering::Relaxed);
            tree.restore()?;
        }
        Ok(outcome)
    }
}
