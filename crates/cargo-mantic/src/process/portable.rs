//! Plain processes, for every system but Linux. There is no memory limit here, and what a test
//! leaves running is not found.

use std::ffi::c_int;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::{Tracer, Usage};

pub(super) const ENDING_SIGNALS: &[c_int] = signal_hook::consts::TERM_SIGNALS;

pub(super) fn prepare() {}

pub(super) fn isolate(_command: &mut Command) {}

pub(super) fn give_way(_command: &mut Command) {}

pub(super) fn spared() -> Vec<u32> {
    Vec::new()
}

pub(super) fn limit_memory(_id: u32, _bytes: u64) {}

pub(super) fn has_ended_within(child: &mut Child, patience: Duration) -> io::Result<bool> {
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() >= patience {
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

pub(crate) fn end_strays() {}

pub(crate) fn is_at_standstill(_process: u32) -> bool {
    false
}

/// There are no servers here.
#[derive(Debug)]
pub(super) struct Channel {
    pub socket: io::Empty,
}

impl Channel {
    pub(super) fn open(
        _command: Command,
        _tracer: Option<&Tracer>,
        _patience: Duration,
    ) -> io::Result<Channel> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub(super) fn end_fork(_id: u32, _is_running: bool) {}

pub(super) fn exit_status(_raw: i32) -> ExitStatus {
    ExitStatus::default()
}

#[cfg(unix)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name("").join(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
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
