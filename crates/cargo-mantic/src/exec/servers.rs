//! The fork servers of one worker, for the programs that it runs most often.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::program::Program;
use crate::model::Launch;
use crate::process::ForkServer;

/// The most servers of all workers. Each takes an open file, of which a process may have only 1,024.
const MOST_IN_ALL: usize = 640;

/// The address of a program, which its entry keeps alive, and which of its servers is meant.
type Key = (usize, Launch);

/// A count that orders a worker's runs.
type Tick = u64;

#[derive(Debug)]
pub(super) struct ForkServers {
    entries: HashMap<Key, Entry>,
    places: Places,
}

#[derive(Debug)]
struct Entry {
    _program: Arc<Program>,
    server: Option<ForkServer>,
}

/// Decides which programs have a server. No I/O.
#[derive(Debug)]
struct Places {
    capacity: usize,
    now: Tick,
    last_runs: HashMap<Key, Tick>,
    /// The programs that have a place.
    held: HashSet<Key>,
}

#[derive(Debug, PartialEq)]
enum Change {
    None,
    Start,
    StartInsteadOf(Key),
}

impl ForkServers {
    /// For one of this many workers.
    pub(super) fn new(workers: usize) -> ForkServers {
        ForkServers {
            entries: HashMap::new(),
            places: Places::new((MOST_IN_ALL / workers).max(2)),
        }
    }

    /// The place of `program`'s server, which `start` fills if it is time for one. Emptying it
    /// ends the server.
    pub(super) fn of(
        &mut self,
        program: &Arc<Program>,
        launch: Launch,
        start: impl FnOnce() -> Result<Option<ForkServer>>,
    ) -> Result<&mut Option<ForkServer>> {
        let key = (Arc::as_ptr(program).addr(), launch);
        let change = match program.can_serve.load(Ordering::Relaxed) {
            true => self.places.note_run(key),
            false => Change::None,
        };
        if let Change::StartInsteadOf(other) = change {
            self.entries.entry(other).and_modify(|it| it.server = None);
        }
        let entry = self.entries.entry(key).or_insert_with(|| Entry {
            _program: Arc::clone(program),
            server: None,
        });
        if change != Change::None {
            entry.server = start()?;
        }
        Ok(&mut entry.server)
    }
}

impl Places {
    fn new(capacity: usize) -> Places {
        Places {
            capacity,
            now: 0,
            last_runs: HashMap::new(),
            held: HashSet::new(),
        }
    }

    /// Starting a server costs a run, so a program gets one at its second. If all places are taken,
    /// it gets only that of a program which has not run since its first. Survivors go through the same
    /// doctests in turn, and each would otherwise end the server that is needed next.
    fn note_run(&mut self, key: Key) -> Change {
        self.now += 1;
        let last_run = self.last_runs.insert(key, self.now);
        let Some(last_run) = last_run.filter(|_| !self.held.contains(&key)) else {
            return Change::None;
        };
        let change = match self.held.iter().min_by_key(|it| self.last_runs[it]) {
            _ if self.held.len() < self.capacity => Change::Start,
            Some(&idle) if self.last_runs[&idle] < last_run => {
                self.held.remove(&idle);
                Change::StartInsteadOf(idle)
            }
            _ => return Change::None,
        };
        self.held.insert(key);
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(places: &mut Places, programs: &[usize]) -> Vec<Change> {
        let changes = programs
            .iter()
            .map(|&it| places.note_run((it, Launch::ForkServer)));
        changes.filter(|it| *it != Change::None).collect()
    }

    #[test]
    fn programs_that_run_in_turn_keep_their_servers() {
        let programs = [1, 2, 3].repeat(5);
        let started = changes(&mut Places::new(2), &programs);
        assert_eq!(started, [Change::Start, Change::Start]);
    }

    #[test]
    fn a_program_that_no_longer_runs_gives_up_its_server() {
        let mut places = Places::new(2);
        changes(&mut places, &[1, 1, 2, 2]);
        let instead = Change::StartInsteadOf((2, Launch::ForkServer));
        assert_eq!(changes(&mut places, &[3, 1, 3, 1, 3]), [instead]);
    }
}
