//! Stands in for what only Linux offers. There are no tags, no fork servers and no proofs of hangs
//! here, and what a test detaches is not found.

#[cfg(unix)]
mod posix;
#[cfg(not(unix))]
mod windows;

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

#[cfg(unix)]
pub(crate) use self::posix::{activity_of, total_memory};
#[cfg(unix)]
pub(super) use self::posix::{in_session_below, spawn_owned};
#[cfg(not(unix))]
pub(super) use self::windows::spawn_owned;
#[cfg(not(unix))]
pub(crate) use self::windows::{activity_of, total_memory};
use super::owner::Owner;

pub(super) fn become_reaper() {}

pub(super) fn this_program() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

pub(super) fn bytes_written(_process: u32) -> Option<u64> {
    None
}

pub(super) fn owner_of(_process: u32) -> Option<Owner> {
    None
}

pub(super) fn end_children_of(_owner: Owner) {}

pub(super) fn end_forks_after_parent() {}

pub(super) fn end_processes(_is_wanted: impl Fn(u32, Owner) -> bool) {}

/// Waits at most `timeout` until `has_ended` says so.
pub(super) fn wait_for_exit(
    _child: u32,
    timeout: Duration,
    mut has_ended: impl FnMut() -> io::Result<bool>,
) -> io::Result<bool> {
    let started = Instant::now();
    while !has_ended()? {
        if started.elapsed() >= timeout {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}

pub(super) fn is_deadlocked(_root: u32, _owner: Owner, _are_sockets_its_own: bool) -> bool {
    false
}

pub(super) fn loops_for_ever(_root: u32, _owner: Owner, _are_sockets_its_own: bool) -> bool {
    false
}

/// There are no fork servers here.
#[derive(Debug)]
pub(super) struct Channel {
    pub socket: io::Empty,
}

impl Channel {
    pub(super) fn open(
        _command: Command,
        _spawn: impl FnOnce(Command) -> io::Result<Child>,
        _timeout: Duration,
    ) -> io::Result<Channel> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn bytes_written(&self) -> Option<u64> {
        None
    }

    pub(super) fn has_other_threads(&self) -> bool {
        false
    }
}

pub(super) fn end_fork(_id: u32, _is_running: bool) {}

pub(super) fn exit_status(_raw: i32) -> ExitStatus {
    ExitStatus::default()
}

/// A backup is a copy, which has the file's permissions already.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Attributes {}

impl Attributes {
    pub(super) fn of(_path: &Path, _found: &Metadata) -> Attributes {
        Attributes {}
    }

    pub(super) fn is_of_same_file(&self, _present: &Metadata) -> bool {
        false
    }

    pub(super) fn apply(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn make_special_file(&self, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub(super) fn last_change(found: &Metadata) -> SystemTime {
    found.modified().unwrap_or_else(|_| SystemTime::now())
}

/// There is none here, so the folders are compared after each run.
#[derive(Debug)]
pub(crate) enum Watcher {}

impl Watcher {
    pub(crate) fn new() -> Option<Watcher> {
        None
    }

    pub(crate) fn watch_afresh(&self, _folders: &[&Path]) -> bool {
        match *self {}
    }

    pub(crate) fn saw_change(&self) -> bool {
        match *self {}
    }
}
