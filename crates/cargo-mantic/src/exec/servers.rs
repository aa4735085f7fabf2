//! The fork servers of one worker, for the programs that it has run most recently.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::program::Program;
use crate::model::Launch;
use crate::process::ForkServer;

/// The most servers for one worker, and for all. Each takes an open file, of which a process may
/// have only 1,024.
const MOST_PER_WORKER: usize = 48;
const MOST_IN_ALL: usize = 400;

/// Starting a server costs a run, so a program first has to be asked for this often.
const RUNS_BEFORE_A_SERVER: u32 = 1;

#[derive(Debug)]
pub(super) struct ForkServers {
    /// The most recent first.
    entries: Vec<Entry>,
    capacity: usize,
}

#[derive(Debug)]
struct Entry {
    program: Arc<Program>,
    launch: Launch,
    runs: u32,
    server: Option<ForkServer>,
}

impl ForkServers {
    /// For one of this many workers.
    pub(super) fn new(workers: usize) -> ForkServers {
        ForkServers {
            entries: Vec::new(),
            capacity: (MOST_IN_ALL / workers).clamp(2, MOST_PER_WORKER),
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
        let known = self
            .entries
            .iter()
            .position(|entry| Arc::ptr_eq(&entry.program, program) && entry.launch == launch);
        let mut entry = match known {
            Some(index) => self.entries.remove(index),
            None => Entry {
                program: Arc::clone(program),
                launch,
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
