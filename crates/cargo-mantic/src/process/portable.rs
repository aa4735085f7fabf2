//! Plain processes, for every system but Linux. There are no limits on memory or files
//! here, and what a test leaves running is not found.

use std::ffi::c_int;
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::owner::Owner;
use super::usage::{Activity, ResourceLimits, Usage};

pub(super) const ENDING_SIGNALS: &[c_int] = signal_hook::consts::TERM_SIGNALS;

pub(super) fn become_reaper() {}

pub(super) fn put_in_own_group(_command: &mut Command) {}

pub(super) fn lower_priority(_command: &mut Command) {}

pub(super) fn this_program_as(_name: &str) -> Option<Command> {
    None
}

pub(super) fn adopt(_process: u32, _owner: Owner, _limits: ResourceLimits) {}

pub(super) fn owner_of(_process: u32) -> Option<Owner> {
    None
}

pub(super) fn is_in_this_session(_process: u32) -> bool {
    false
}

pub(super) fn end_children_of(_owner: Owner) {}

pub(super) fn end_processes(_is_wanted: impl Fn(u32, Owner) -> bool) {}

pub(super) fn has_ended_within(child: &mut Child, timeout: Duration) -> io::Result<bool> {
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() >= timeout {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}

pub(super) fn finish(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
    child.kill()?;
    Ok((child.wait()?, Usage::default()))
}

pub(super) fn is_deadlocked(_root: u32, _owner: Owner, _are_sockets_its_own: bool) -> bool {
    false
}

pub(super) fn loops_for_ever(_root: u32, _owner: Owner, _are_sockets_its_own: bool) -> bool {
    false
}

pub(crate) fn total_memory() -> Option<u64> {
    None
}

pub(crate) fn activity_of(_root: u32) -> Option<Activity> {
    None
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
