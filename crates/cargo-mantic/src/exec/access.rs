//! What a run has used outside itself, and what it was refused.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A recursive removal can be refused thousands of times, and the first few say enough.
const MOST_REFUSALS: usize = 16;

/// It leaves out the run's own temporary folder, and what is gone when the run ends, as in `/proc`.
#[derive(Debug, Default)]
pub(crate) struct AccessLog {
    pub touches: BTreeSet<Touch>,
    /// The paths that were made, removed or opened for writing, with all links resolved.
    pub changed: BTreeSet<PathBuf>,
    /// In the order in which they happened.
    pub refusals: Vec<Refusal>,
    /// Whether the run took a port, a lock or the like.
    pub shares: bool,
    /// Whether the log is incomplete: the run reached a socket, or a path could not be read.
    pub is_opaque: bool,
    /// Whether the run may have started a process that outlives it.
    pub has_started_processes: bool,
    /// Whether the run met another run's change, or wanted to make one that others would meet.
    /// Its result is then void.
    pub needs_to_run_alone: bool,
}

/// A path that a process has asked about, whether or not anything was there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub path: PathBuf,
    /// Whether the process asked what is in a folder.
    pub is_listing: bool,
}

/// Something that the sandbox did not let a process do. It reads as the end of "it tried to".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Change(PathBuf),
    Read(PathBuf),
    Signal,
    Network,
    Program,
    Sleep,
    IoUring,
    /// A call whose arguments could not be read, as those of a 32-bit program.
    Unreadable,
}

impl AccessLog {
    /// Whether the run has taken anything that other processes can reach.
    pub(crate) fn is_exposed(&self) -> bool {
        self.shares || self.is_opaque || !self.changed.is_empty()
    }

    pub(super) fn note_refusal(&mut self, refusal: Refusal) {
        if self.refusals.len() < MOST_REFUSALS && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Change(path) => write!(formatter, "change {}", path.display()),
            Refusal::Read(path) => write!(formatter, "read {}", path.display()),
            Refusal::Signal => formatter.write_str("signal a process that is not its own"),
            Refusal::Network => formatter.write_str("use the network"),
            Refusal::Program => formatter.write_str("start a program"),
            Refusal::Sleep => formatter.write_str("sleep"),
            Refusal::IoUring => formatter.write_str("use io_uring"),
            Refusal::Unreadable => formatter.write_str("make a system call that cannot be checked"),
        }
    }
}
