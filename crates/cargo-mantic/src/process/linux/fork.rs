//! The command's side of a fork server's process.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use procfs::process::Process;
use rustix::process::{self as sys, Pid, Signal, WaitOptions};

use super::activity::bytes_written;
use super::ownership::FORK_SERVERS;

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
        command.stdin(OwnedFd::from(far_end));
        let server = spawn(command)?;
        FORK_SERVERS.lock().push(server.id());
        Ok(Channel { server, socket })
    }

    /// By the server and by those of its forks that have ended.
    pub(in crate::process) fn bytes_written(&self) -> Option<u64> {
        bytes_written(self.server.id())
    }

    /// Whether a library has started a thread before `main`. A fork would lack that thread.
    pub(in crate::process) fn has_other_threads(&self) -> bool {
        let stat = Process::new(self.server.id() as i32).and_then(|server| server.stat());
        stat.is_ok_and(|stat| stat.num_threads > 1)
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
