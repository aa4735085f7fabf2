//! The fork servers of one station, for the programs that it has run most recently.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::terms::Origin;
use super::test::Program;
use crate::process::Server;

/// The most programs that a station remembers, and so the most servers that it keeps.
const CAPACITY: usize = 48;

/// Starting a server costs a run, so a program first has to be asked for this often.
const RUNS_BEFORE_A_SERVER: u32 = 1;

#[derive(Debug, Default)]
pub(super) struct Servers(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    program: Arc<Program>,
    origin: Origin,
    runs: u32,
    server: Option<Server>,
}

impl Servers {
    /// The place of `program`'s server, which `start` fills if it is time for one. Emptying it
    /// ends the server.
    pub(super) fn of(
        &mut self,
        program: &Arc<Program>,
        origin: Origin,
        start: impl FnOnce() -> Result<Option<Server>>,
    ) -> Result<&mut Option<Server>> {
        let known = self
            .0
            .iter()
            .position(|entry| Arc::ptr_eq(&entry.program, program) && entry.origin == origin);
        let mut entry = match known {
            Some(index) => self.0.remove(index),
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
        self.0.truncate(CAPACITY - 1);
        self.0.insert(0, entry);
        Ok(&mut self.0[0].server)
    }
}
