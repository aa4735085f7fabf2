//! Starting and ending one child.

use std::ffi::c_int;
use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{
    self as sys, Pid, PidfdFlags, Resource, Rlimit, Signal, WaitId, WaitIdOptions, WaitOptions,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::ownership::FORK_SERVERS;
use crate::process::usage::Usage;

pub(in crate::process) const ENDING_SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// The time between asking a running child to end and making it.
const GRACE: Duration = Duration::from_millis(200);

/// Both settings are comforts, so a system that refuses them is no error.
pub(in crate::process) fn become_reaper() {
    // Orphans then become this process's children, and can be found.
    let _ = sys::set_child_subreaper(Some(sys::getpid()));
    // Unlike zero, a limit of one byte also stops the dumps that are piped to a crash reporter.
    let no_core_dumps = Rlimit {
        current: Some(1),
        ..sys::getrlimit(Resource::Core)
    };
    let _ = sys::setrlimit(Resource::Core, no_core_dumps);
}

pub(in crate::process) fn put_in_own_group(command: &mut Command) {
    command.process_group(0);
}

pub(in crate::process) fn lower_priority(command: &mut Command) {
    // SAFETY: it is one system call, and the child does as well without it.
    unsafe {
        command.pre_exec(|| {
            let _ = sys::nice(10);
            Ok(())
        });
    }
}

/// A command that runs this program under another name, even if its file has been replaced.
pub(in crate::process) fn this_program_as(name: &str) -> Option<Command> {
    let mut command = Command::new("/proc/self/exe");
    command.arg0(name);
    Some(command)
}

/// Leaves an ended child unreaped, so that its id cannot be reused before its group is ended.
pub(in crate::process) fn has_ended_within(
    child: &mut Child,
    timeout: Duration,
) -> io::Result<bool> {
    let pid = Pid::from_child(child);
    match sys::pidfd_open(pid, PidfdFlags::empty()) {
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
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(sys::waitid(WaitId::Pid(pid), peek)?.is_some())
}

/// Ends the child's whole group, and reaps it.
pub(in crate::process) fn finish(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
    let pid = Pid::from_child(&child);
    if !has_ended_within(&mut child, Duration::ZERO)? {
        let _ = sys::kill_process_group(pid, Signal::TERM);
        has_ended_within(&mut child, GRACE)?;
    }
    let _ = sys::kill_process_group(pid, Signal::KILL);
    let _ = sys::kill_process(pid, Signal::KILL);
    let written = bytes_written(pid);
    let mut status: c_int = 0;
    // SAFETY: `rusage` is plain numbers.
    let mut used: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals.
    while unsafe { libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut used) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    while let Ok(Some(_)) = sys::waitpgid(pid, WaitOptions::empty()) {}
    let peak_memory = u64::try_from(used.ru_maxrss).ok().map(|kib| kib * 1024);
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((
        ExitStatus::from_raw(status),
        Usage {
            peak_memory,
            cpu_time: Some(duration(used.ru_utime) + duration(used.ru_stime)),
            written,
        },
    ))
}

fn bytes_written(pid: Pid) -> Option<u64> {
    let counts = fs::read_to_string(format!("/proc/{pid}/io")).ok()?;
    counts
        .lines()
        .find_map(|line| line.strip_prefix("wchar: "))?
        .parse()
        .ok()
}

/// A running fork server, and the socket that is its standard input.
#[derive(Debug)]
pub(in crate::process) struct Channel {
    server: Child,
    pub socket: UnixStream,
}

impl Channel {
    pub(in crate::process) fn open(
        mut command: Command,
        spawn: impl FnOnce(Command) -> io::Result<Child>,
        timeout: Duration,
    ) -> io::Result<Channel> {
        let (socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(timeout))?;
        command.process_group(0).stdin(OwnedFd::from(far_end));
        let server = spawn(command)?;
        FORK_SERVERS.lock().push(server.id());
        Ok(Channel { server, socket })
    }

    /// By the server and by those of its forks that have ended.
    pub(in crate::process) fn bytes_written(&self) -> Option<u64> {
        bytes_written(Pid::from_child(&self.server))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
        FORK_SERVERS.lock().retain(|id| *id != self.server.id());
    }
}

/// Ends a server's fork and its group. The server reaps the fork, and this reaps its orphans.
pub(in crate::process) fn end_fork(id: u32, is_running: bool) {
    let Some(pid) = Pid::from_raw(id as i32) else {
        return;
    };
    if is_running {
        let _ = sys::kill_process_group(pid, Signal::KILL);
        let _ = sys::kill_process(pid, Signal::KILL);
    }
    while let Ok(Some(_)) = sys::waitpgid(pid, WaitOptions::empty()) {}
}

pub(in crate::process) fn exit_status(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw)
}
