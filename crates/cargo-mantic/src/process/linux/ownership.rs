//! Tagging processes with their [`Owner`], and finding them again.
//!
//! The tag is kept as the process's limit on file locks. Linux has not enforced that limit since
//! 2.4, every child inherits it, and unlike a variable or a process group no program resets it.

use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, io};

use parking_lot::Mutex;
use procfs::process::Process;
use rustix::process::{self as sys, Pid, Resource, Rlimit, Signal, WaitOptions};

use crate::process::owner::Owner;
use crate::process::system::is_in_this_session;
use crate::process::usage::ResourceLimits;

/// A process that is stuck in the kernel does not die, and is not waited for beyond this.
const LONGEST_DYING: Duration = Duration::from_secs(5);
const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(200);

/// The children that outlive a run on purpose.
pub(super) static FORK_SERVERS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Makes orphans this process's children, so that they can be found. A refusal is no error.
pub(in crate::process) fn become_reaper() {
    let _ = sys::set_child_subreaper(Some(sys::getpid()));
}

/// A path that runs this program, even if its file has been replaced.
pub(in crate::process) fn this_program() -> PathBuf {
    "/proc/self/exe".into()
}

pub(in crate::process) fn spawn_owned(
    mut command: Command,
    owner: Owner,
    limits: ResourceLimits,
) -> io::Result<Child> {
    let child = command.spawn()?;
    adopt(child.id(), owner, limits);
    Ok(child)
}

/// Tags and limits a new child. Nothing happens if it has ended already.
pub(in crate::process) fn adopt(process: u32, owner: Owner, limits: ResourceLimits) {
    let wanted = [
        (Resource::Locks, Some(owner.0)),
        (Resource::Data, limits.memory),
        (Resource::Fsize, limits.file_size),
        (Resource::Stack, limits.stack),
    ];
    for (resource, value) in wanted {
        let (Some(value), Some(pid)) = (value, Pid::from_raw(process as i32)) else {
            continue;
        };
        let inherited = sys::getrlimit(resource);
        let most = match resource {
            Resource::Locks => None,
            Resource::Stack => inherited.maximum,
            _ => inherited.current,
        };
        let limit = Rlimit {
            current: Some(value.min(most.unwrap_or(u64::MAX))),
            ..inherited
        };
        let _ = sys::prlimit(Some(pid), resource, limit);
    }
}

/// `process` may also be a thread.
pub(in crate::process) fn owner_of(process: u32) -> Option<Owner> {
    // Unlike `prlimit`, this also works for a child that has become another user.
    let limits = fs::read_to_string(format!("/proc/{process}/limits")).ok()?;
    let (_, locks) = limits.split_once("Max file locks")?;
    locks.split_whitespace().next()?.parse().ok().map(Owner)
}

/// The processes that a launcher has started or that its runs have detached, but for fork servers.
/// An orphan becomes a child of this process.
pub(super) fn orphans_of(owner: Owner) -> Vec<u32> {
    let mut children = children_of(std::process::id());
    children.retain(|child| !FORK_SERVERS.lock().contains(child));
    children.retain(|&child| owner_of(child) == Some(owner));
    children
}

/// `roots` and all that they have started, each once.
pub(super) fn with_descendants(mut roots: Vec<u32>) -> Vec<u32> {
    let mut found = Vec::new();
    while let Some(process) = roots.pop() {
        if !found.contains(&process) {
            found.push(process);
            roots.extend(children_of(process));
        }
    }
    found
}

/// `root` and all that it has started, but for the daemons that have left this session.
pub(in crate::process) fn in_session_below(root: u32) -> Vec<u32> {
    let mut family = with_descendants(vec![root]);
    family.retain(|&process| is_in_this_session(process));
    family
}

/// Ends the processes that a launcher's runs have detached.
pub(in crate::process) fn end_children_of(owner: Owner) {
    // Ending one may hand its own children to this process.
    loop {
        let mut children = orphans_of(owner);
        children.retain(|&child| kill(child));
        if children.is_empty() {
            return;
        }
        for child in children {
            let _ = sys::waitpid(Pid::from_raw(child as i32), WaitOptions::empty());
        }
    }
}

/// Ends each tagged process that `is_wanted`, wherever it is, and waits until none is left.
pub(in crate::process) fn end_processes(is_wanted: impl Fn(u32, Owner) -> bool) {
    let started = Instant::now();
    let is_left = |&process: &u32| {
        owner_of(process).is_some_and(|owner| is_wanted(process, owner))
            && kill(process)
            && status_of(process).is_some_and(|status| !status.is_dead)
    };
    while all_processes().filter(is_left).count() > 0 && started.elapsed() < LONGEST_DYING {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// For the watchdog: once its parent is dead, ends the parent's forks that still hold the pipe on
/// standard input.
///
/// A child has all of its parent's files until it starts its program, the seccomp listener too. So if
/// the parent is killed just then, the child waits for ever for an answer to its own system call.
pub(in crate::process) fn end_forks_after_parent() {
    let (parent, own) = (parent_id(), std::process::id());
    let link = |process: u32, name: &str| fs::read_link(format!("/proc/{process}/{name}")).ok();
    let is_fork = move |&process: &u32| {
        let files = fs::read_dir(format!("/proc/{process}/fd"))
            .into_iter()
            .flatten()
            .flatten();
        let mut targets = files.filter_map(|it| fs::read_link(it.path()).ok());
        process != own
            && link(process, "exe") == link(own, "exe")
            && link(own, "fd/0").is_some_and(|pipe| targets.any(|it| it == pipe))
    };
    std::thread::spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(PARENT_CHECK_INTERVAL);
        }
        for process in all_processes().filter(is_fork) {
            kill(process);
        }
    });
}

pub(in crate::process) fn all_processes() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn children_of(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task"));
    let threads = threads.into_iter().flatten().flatten();
    let lists: Vec<String> = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    if lists.is_empty() {
        // Not every kernel keeps those lists.
        let is_child = |&other: &u32| status_of(other).is_some_and(|it| it.parent == process);
        return all_processes().filter(is_child).collect();
    }
    let numbers = lists.iter().flat_map(|list| list.split_whitespace());
    numbers.filter_map(|number| number.parse().ok()).collect()
}

struct Status {
    /// Whether the process only waits to be reaped.
    is_dead: bool,
    parent: u32,
}

fn status_of(process: u32) -> Option<Status> {
    let stat = Process::new(process as i32).ok()?.stat().ok()?;
    Some(Status {
        is_dead: stat.state == 'Z',
        parent: stat.ppid as u32,
    })
}

fn kill(process: u32) -> bool {
    Pid::from_raw(process as i32).is_some_and(|pid| sys::kill_process(pid, Signal::KILL).is_ok())
}
