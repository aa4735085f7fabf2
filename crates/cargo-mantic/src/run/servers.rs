//! The fork servers of one station, for the programs that it has run most recently.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::terms::Origin;
use super::test::Program;
use crate::exec::ForkServer;

/// The most servers for one station, and for all. Each takes an open file, of which a process may
/// have only 1,024.
const MOST_AT_A_STATION: usize = 48;
const MOST_IN_ALL: usize = 400;

/// Starting a server costs a run, so a program first has to be asked for this often.
const RUNS_BEFORE_A_SERVER: u32 = 1;

#[derive(Debug)]
pub(super) struct Servers {
    /// The most recent first.
    entries: Vec<Entry>,
    capacity: usize,
}

#[derive(Debug)]
struct Entry {
    program: Arc<Program>,
    origin: Origin,
    runs: u32,
    server: Option<ForkServer>,
}

impl Servers {
    /// For one of this many stations.
    pub(super) fn new(stations: usize) -> Servers {
        Servers {
            entries: Vec::new(),
            capacity: (MOST_IN_ALL / stations).clamp(2, MOST_AT_A_STATION),
        }
    }

    /// The place of `program`'s server, which `start` fills if it is time for one. Emptying it
    /// ends the server.
    pub(super) fn of(
        &mut self,
        program: &Arc<Program>,
        origin: Origin,
        start: impl FnOnce() -> Result<Option<ForkServer>>,
    ) -> Result<&mut Option<ForkServer>> {
        let known = self
            .entries
            .iter()
            .position(|entry| Arc::ptr_eq(&entry.program, program) && entry.origin == origin);
        let mut entry = match known {
            Some(index) => self.entries.remove(index),
            None => Entry {
                program: Arc::clone(program),
                origin,
                runs: 0,
                server: None,
            },
        };
        if program.can_serve.load(Ordering::Relaxed) {
            if entry.runs == RUNS_BEFORE_A_SERVER {
                entry.server = start()?;
            }
            entry.runs = entry.runs.saturating_add(1);
        }
        self.entries.truncate(self.capacity - 1);
        self.entries.insert(0, entry);
        Ok(&mut self.entries[0].server)
    }
}
