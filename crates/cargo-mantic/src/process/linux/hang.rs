//! Proves that a run can never end. Each of its threads waits, with no time limit, for something
//! that only another of them could bring about; or all but one do, and that one loops for ever.

use std::collections::HashSet;
use std::ffi::{c_int, c_long};
use std::fs;
use std::os::unix::fs::FileTypeExt;

use procfs::process::{FDInfo, FDTarget, Process, Syscall};

use super::ownership::{orphans_of, with_descendants};
use super::sockets::sockets_in;
use crate::process::owner::Owner;

/// The signals that a timer or a file can raise. A handler for one could end any wait.
const UNPROMPTED_SIGNALS: [c_int; 4] = [libc::SIGALRM, libc::SIGVTALRM, libc::SIGPROF, libc::SIGIO];

/// The threads of some processes, at one look.
#[derive(Default, PartialEq)]
struct Threads {
    /// Those that wait with no time limit, with how often each has had a CPU.
    waiting: Vec<(i32, Option<u64>, Option<u64>)>,
    /// Those that can go on by themselves.
    active: Vec<i32>,
}

/// `are_sockets_its_own` says that the run is known to have neither connected to anything outside
/// itself nor given a socket a time limit.
pub(in crate::process) fn is_deadlocked(
    root: u32,
    owner: Owner,
    are_sockets_its_own: bool,
) -> bool {
    // The root alone rules out nearly every run, and cheaply.
    threads_of(root, &[root]).is_some_and(|threads| threads.active.is_empty())
        && never_ends(root, owner, are_sockets_its_own, <[i32]>::is_empty)
}

/// As [`is_deadlocked`], for a run that keeps a CPU busy. It must not go on afterwards.
pub(in crate::process) fn loops_for_ever(
    root: u32,
    owner: Owner,
    are_sockets_its_own: bool,
) -> bool {
    never_ends(root, owner, are_sockets_its_own, |active| match *active {
        #[cfg(target_arch = "x86_64")]
        [thread] => super::cycle::is_in_cycle(thread),
        _ => false,
    })
}

/// `wake_nobody` proves that the active threads neither end nor wake the others.
fn never_ends(
    root: u32,
    owner: Owner,
    are_sockets_its_own: bool,
    wake_nobody: impl FnOnce(&[i32]) -> bool,
) -> bool {
    let processes = || with_descendants([vec![root], orphans_of(owner)].concat());
    let ids = processes();
    let Some(before) = threads_of(root, &ids) else {
        return false;
    };
    let mut sockets = HashSet::new();
    let is_cut_off = |&id: &u32| is_cut_off(id, &mut sockets).unwrap_or(false);
    wake_nobody(&before.active)
        && ids.iter().all(is_cut_off)
        && (sockets.is_empty() || are_sockets_its_own && are_silent(&sockets))
        // The threads are read one by one, so one may have woken another in between.
        && threads_of(root, &processes()) == Some(before)
}

/// `None` if `root` has ended, and the run with it.
fn threads_of(root: u32, processes: &[u32]) -> Option<Threads> {
    let mut threads = Threads::default();
    for &id in processes {
        for thread in Process::new(id as i32).ok()?.tasks().ok()? {
            let thread = thread.ok()?;
            let status = thread.status().ok()?;
            let is_waiting = match status.state.chars().next()? {
                'Z' if thread.tid as u32 == root => return None,
                'Z' => true,
                'S' => waits_without_limit(&thread.syscall().ok()?),
                _ => false,
            };
            if is_waiting {
                threads.waiting.push((
                    thread.tid,
                    status.voluntary_ctxt_switches,
                    status.nonvoluntary_ctxt_switches,
                ));
            } else {
                threads.active.push(thread.tid);
            }
        }
    }
    Some(threads)
}

fn waits_without_limit(call: &Syscall) -> bool {
    let Syscall::Blocked {
        syscall_number,
        argument_registers,
        ..
    } = call
    else {
        return false;
    };
    let [_, second, third, fourth, fifth, _] = *argument_registers;
    match *syscall_number as c_long {
        libc::SYS_futex => {
            let command = second as c_int & libc::FUTEX_CMD_MASK;
            matches!(command, libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET) && fourth == 0
        }
        libc::SYS_epoll_pwait => (fourth as c_int) < 0,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => (fourth as c_int) < 0,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => (third as c_int) < 0,
        libc::SYS_ppoll => third == 0,
        libc::SYS_pselect6 => fifth == 0,
        libc::SYS_read
        | libc::SYS_readv
        | libc::SYS_recvfrom
        | libc::SYS_recvmsg
        | libc::SYS_write
        | libc::SYS_writev
        | libc::SYS_sendto
        | libc::SYS_sendmsg
        | libc::SYS_accept
        | libc::SYS_accept4
        | libc::SYS_wait4
        | libc::SYS_waitid => true,
        _ => false,
    }
}

/// Whether nothing from outside the run can wake a process, except through its sockets. Those are
/// added to `sockets`.
fn is_cut_off(id: u32, sockets: &mut HashSet<u64>) -> Option<bool> {
    let process = Process::new(id as i32).ok()?;
    let status = process.status().ok()?;
    if status.state.starts_with('Z') {
        return Some(true);
    }
    let is_handled = |signal: &c_int| status.sigcgt >> (signal - 1) & 1 == 1;
    let timers = fs::read_to_string(format!("/proc/{id}/timers")).unwrap_or_default();
    if UNPROMPTED_SIGNALS.iter().any(is_handled) || !timers.is_empty() {
        return Some(false);
    }
    for file in process.fd().ok()? {
        let FDInfo { fd, target, .. } = file.ok()?;
        let is_silent = match target {
            FDTarget::Socket(inode) => {
                sockets.insert(inode);
                true
            }
            // A run is handed no pipes, so it has made these itself.
            FDTarget::Pipe(_) | FDTarget::MemFD(_) => true,
            FDTarget::AnonInode(kind) if kind == "[timerfd]" => {
                let details = fs::read_to_string(format!("/proc/{id}/fdinfo/{fd}")).ok()?;
                details.contains("it_value: (0, 0)")
            }
            FDTarget::AnonInode(kind) => ["[eventfd]", "[eventpoll]", "[pidfd]"].contains(&&*kind),
            FDTarget::Path(path) => {
                let kind = fs::metadata(format!("/proc/{id}/fd/{fd}"))
                    .ok()?
                    .file_type();
                let never_waits = ["/dev/null", "/dev/zero", "/dev/urandom", "/dev/random"];
                !kind.is_fifo() && !kind.is_char_device() || never_waits.contains(&path.to_str()?)
            }
            _ => false,
        };
        if !is_silent {
            return Some(false);
        }
    }
    Some(true)
}

/// Whether nothing is on its way to any of a run's own sockets.
fn are_silent(sockets: &HashSet<u64>) -> bool {
    let own = |tables: [&'static str; 2]| {
        let all = tables.into_iter().flat_map(sockets_in);
        all.filter(|socket| sockets.contains(&socket.inode))
    };
    // A datagram can be sent without connecting. A run that talks to itself has both ends.
    let datagram: Vec<_> = own(["udp", "udp6"]).collect();
    datagram.len() != 1
        && datagram.iter().all(|socket| socket.is_on_loopback)
        && own(["tcp", "tcp6"]).all(|socket| !socket.has_data_in_flight)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    use super::*;

    #[test]
    fn a_run_that_has_just_ended_is_no_deadlock() {
        let mut child = Command::new("true").spawn().unwrap();
        let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&child)), without_reaping).unwrap();
        assert!(!is_deadlocked(child.id(), Owner::of_new_launcher(), true));
        child.wait().unwrap();
    }
}
