//! Process groups, limits and file watches on Linux.

use std::ffi::c_int;
use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::Errno;
use rustix::process::{
    self as sys, Pid, PidfdFlags, Resource, Rlimit, Signal, WaitId, WaitIdOptions, WaitOptions,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::{Tracer, Usage};

pub(super) const ENDING_SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// The time between asking a running child to end and making it.
const GRACE: Duration = Duration::from_millis(200);

/// Both settings are comforts, so a system that refuses them is no error.
pub(super) fn prepare() {
    // Orphans then become this process's children, and can be found.
    let _ = sys::set_child_subreaper(Some(sys::getpid()));
    let no_core_dumps = Rlimit {
        current: Some(0),
        ..sys::getrlimit(Resource::Core)
    };
    let _ = sys::setrlimit(Resource::Core, no_core_dumps);
}

pub(super) fn isolate(command: &mut Command) {
    command.process_group(0);
}

pub(super) fn give_way(command: &mut Command) {
    // SAFETY: it is one system call, and the child does as well without it.
    unsafe {
        command.pre_exec(|| {
            let _ = sys::nice(10);
            Ok(())
        });
    }
}

pub(super) fn limit_memory(id: u32, bytes: u64) {
    let inherited = sys::getrlimit(Resource::Data);
    let limit = Rlimit {
        current: Some(bytes.min(inherited.current.unwrap_or(u64::MAX))),
        ..inherited
    };
    // It fails if the child has ended already.
    if let Some(pid) = Pid::from_raw(id as i32) {
        let _ = sys::prlimit(Some(pid), Resource::Data, limit);
    }
}

/// Leaves an ended child unreaped, so that its id cannot be reused before its group is ended.
pub(super) fn has_ended_within(child: &mut Child, patience: Duration) -> io::Result<bool> {
    let pid = Pid::from_child(child);
    match sys::pidfd_open(pid, PidfdFlags::empty()) {
        Ok(handle) => {
            let timeout = Timespec::try_from(patience).map_err(io::Error::other)?;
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
pub(super) fn finish(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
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
    spared().retain(|id| *id != child.id());
    let peak_memory = u64::try_from(used.ru_maxrss).ok().map(|kib| kib * 1024);
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((
        ExitStatus::from_raw(status),
        Usage {
            peak_memory,
            processor_time: Some(duration(used.ru_utime) + duration(used.ru_stime)),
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

/// Ends every child that is left, which can only be one that a test detached from its group.
/// Call it when no test is running.
pub(crate) fn end_strays() {
    // Ending one may hand its own children to this process.
    loop {
        let is_stray = |child: &Pid| !spared().contains(&(child.as_raw_pid() as u32));
        let killed = |&child: &Pid| sys::kill_process(child, Signal::KILL).is_ok();
        let strays: Vec<Pid> = children_of(std::process::id())
            .into_iter()
            .filter(is_stray)
            .filter(killed)
            .collect();
        if strays.is_empty() {
            return;
        }
        for stray in strays {
            let _ = sys::waitpid(Some(stray), WaitOptions::empty());
        }
    }
}

pub(super) fn children_of(process: u32) -> Vec<Pid> {
    let entries = |folder: &str| fs::read_dir(folder).into_iter().flatten().flatten();
    let parse = |number: &str| Pid::from_raw(number.parse().ok()?);
    let lists = entries(&format!("/proc/{process}/task"))
        .filter_map(|task| fs::read_to_string(task.path().join("children")).ok());
    let lists: Vec<String> = lists.collect();
    if !lists.is_empty() {
        return lists
            .iter()
            .flat_map(|list| list.split_whitespace())
            .filter_map(parse)
            .collect();
    }
    // Not every kernel keeps those lists.
    let own = process.to_string();
    let if_child = |entry: fs::DirEntry| -> Option<Pid> {
        let pid = parse(entry.file_name().to_str()?)?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        // After the program's name, in parentheses, come its state and its parent.
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == own).then_some(pid)
    };
    entries("/proc").filter_map(if_child).collect()
}

/// The living children that are no strays.
pub(super) fn spared() -> MutexGuard<'static, Vec<u32>> {
    static SPARED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    SPARED.lock()
}

/// A running server, and the socket that is its standard input.
#[derive(Debug)]
pub(super) struct Channel {
    server: Child,
    pub socket: UnixStream,
}

impl Channel {
    pub(super) fn open(
        mut command: Command,
        tracer: Option<&Tracer>,
        patience: Duration,
    ) -> io::Result<Channel> {
        let (socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(patience))?;
        command.process_group(0).stdin(OwnedFd::from(far_end));
        let server = super::start(command, tracer)?;
        spared().push(server.id());
        Ok(Channel { server, socket })
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
        spared().retain(|id| *id != self.server.id());
    }
}

/// Ends a server's fork and its group. The server reaps the fork, and this reaps its orphans.
pub(super) fn end_fork(id: u32, is_running: bool) {
    let Some(pid) = Pid::from_raw(id as i32) else {
        return;
    };
    if is_running {
        let _ = sys::kill_process_group(pid, Signal::KILL);
        let _ = sys::kill_process(pid, Signal::KILL);
    }
    while let Ok(Some(_)) = sys::waitpgid(pid, WaitOptions::empty()) {}
}

pub(super) fn exit_status(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw)
}

pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Tells cheaply that nothing in some folders has changed.
#[derive(Debug)]
pub(crate) struct Watcher(OwnedFd);

impl Watcher {
    pub(crate) fn new() -> Option<Watcher> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
            .ok()
            .map(Watcher)
    }

    /// Forgets what has changed so far. Returns false if the system will not watch every folder.
    pub(crate) fn watch_afresh(&self, folders: &[&Path]) -> bool {
        let changes = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::MOVE;
        let mut events = [0u8; 4096];
        while rustix::io::read(&self.0, &mut events).is_ok() {}
        folders
            .iter()
            .all(|&folder| inotify::add_watch(&self.0, folder, changes).is_ok())
    }

    /// Whether anything has changed since the watch began.
    pub(crate) fn saw_change(&self) -> bool {
        let now = Timespec::default();
        poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&now)) != Ok(0)
    }
}
