//! What a run has used outside itself, and what it was refused.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::model::{PathAccess, Refusal};

/// A recursive removal can be refused thousands of times, and the first few say enough.
const MOST_REFUSALS: usize = 16;

/// The log leaves out the run's own temporary folder, and what is gone when the run ends, as in `/proc`.
#[derive(Debug, Default)]
pub(crate) struct AccessLog {
    pub paths: BTreeSet<PathAccess>,
    /// The paths that were made, removed or opened for writing, with all links resolved.
    pub changed: BTreeSet<PathBuf>,
    /// In the order in which they happened.
    pub refusals: Vec<Refusal>,
    /// Whether the run took a port, a lock or the like.
    pub shares: bool,
    /// Whether the log is incomplete: the run reached an outside socket, or a path could not be read.
    pub is_opaque: bool,
    /// Whether the run gave a socket a time limit, which a wait on that socket does not show.
    pub has_socket_timeouts: bool,
    /// Whether the run has a signal handler that makes interrupted calls fail. Unless the calls are
    /// [restarted](super::Launcher::restart_interrupted_calls), that includes those being checked.
    pub has_interrupting_handler: bool,
    /// Whether the run may have started a process that outlives it.
    pub has_started_processes: bool,
    /// Whether the run met another run's change, or wanted to make one that others would meet.
    /// The run's result is then void.
    pub needs_to_run_alone: bool,
}

impl AccessLog {
    /// Whether the run has taken anything that other processes can reach.
    pub(crate) fn uses_shared_state(&self) -> bool {
        self.shares || self.is_opaque || !self.changed.is_empty()
    }

    pub(super) fn note_refusal(&mut self, refusal: Refusal) {
        if self.refusals.len() < MOST_REFUSALS && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }
}
