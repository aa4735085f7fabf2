//! What a running process and its descendants are doing.

use std::io;
use std::time::Duration;

use procfs::process::Process;
use procfs::{Current, Meminfo, WithCurrentSystemInfo, ticks_per_second};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::ownership::with_descendants;
use crate::process::usage::Activity;

/// `None` if the process has ended.
pub(crate) fn activity_of(root: u32) -> Option<Activity> {
    let mut activity = Activity::default();
    for id in with_descendants(vec![root]) {
        let found = Process::new(id as i32).and_then(|process| Ok((process.stat()?, process)));
        let Ok((stat, process)) = found else {
            if id == root {
                return None;
            }
            continue;
        };
        let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
        activity.cpu_time += Duration::from_millis(ticks * 1000 / ticks_per_second());
        activity.memory += stat.rss_bytes().get();
        let threads = process.tasks().into_iter().flatten().flatten();
        let mut states = threads.filter_map(|thread| thread.stat().ok());
        activity.is_runnable |= states.any(|thread| matches!(thread.state, 'R' | 'D'));
    }
    Some(activity)
}

/// The bytes of memory that the machine has, or that this process's control group may use.
pub(crate) fn total_memory() -> Option<u64> {
    let limit = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    let limit = limit.trim().parse().unwrap_or(u64::MAX);
    Some(Meminfo::current().ok()?.mem_total.min(limit))
}

pub(in crate::process) fn bytes_written(process: u32) -> Option<u64> {
    let counts = Process::new(process as i32).and_then(|process| process.io());
    Some(counts.ok()?.wchar)
}

/// Waits at most `timeout` for a child to end, and returns what `has_ended` says then.
pub(in crate::process) fn wait_for_exit(
    child: u32,
    timeout: Duration,
    mut has_ended: impl FnMut() -> io::Result<bool>,
) -> io::Result<bool> {
    let pid = Pid::from_raw(child as i32).ok_or(Errno::SRCH);
    match pid.and_then(|pid| pidfd_open(pid, PidfdFlags::empty())) {
        Ok(handle) => {
            let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
            match poll(&mut [PollFd::new(&handle, PollFlags::IN)], Some(&timeout)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        // Old kernels and some sandboxes have no such handles.
        Err(_) => std::thread::sleep(Duration::from_millis(1)),
    }
    has_ended()
}
