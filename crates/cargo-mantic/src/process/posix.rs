//! Starting and ending one child, on Linux, macOS and every other Unix.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::process::{
    self as sys, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, WaitOptions,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTTIN, SIGTTOU};

use super::os;
use super::usage::Usage;

/// The time between asking a running child to end and making it.
const GRACE: Duration = Duration::from_millis(200);

/// The bytes in one unit of `ru_maxrss`.
const UNIT_OF_PEAK_MEMORY: u64 = if cfg!(target_vendor = "apple") {
    1
} else {
    1024
};

/// The signals that ask this process to end. One that it was told to ignore, as by `nohup`, does not.
pub(super) fn ending_signals() -> Vec<c_int> {
    let is_ignored = |&signal: &c_int| {
        // SAFETY: `sigaction` is plain numbers, and with a null action the call only reads.
        unsafe {
            let mut present: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut present);
            present.sa_sigaction == libc::SIG_IGN
        }
    };
    let all = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter();
    all.filter(|signal| !is_ignored(signal)).collect()
}

/// Sets what every child is to inherit. These are comforts, so a refusal is no error.
pub(super) fn prepare_for_children() {
    // Unlike zero, a limit of one byte also stops the dumps that are piped to a crash reporter.
    let no_core_dumps = Rlimit {
        current: Some(1),
        ..sys::getrlimit(Resource::Core)
    };
    let _ = sys::setrlimit(Resource::Core, no_core_dumps);
    // A test is not in the terminal's foreground group, and would be stopped for using it.
    for signal in [SIGTTIN, SIGTTOU] {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

pub(super) fn put_in_own_group(command: &mut Command) {
    command.process_group(0);
}

pub(super) fn lower_priority(command: &mut Command) {
    // SAFETY: it is one system call, and the child does as well without it.
    unsafe {
        command.pre_exec(|| {
            let _ = sys::nice(10);
            Ok(())
        });
    }
}

/// Leaves an ended child unreaped, so that its id cannot be reused before its group is ended.
pub(super) fn has_ended_within(child: &mut Child, timeout: Duration) -> io::Result<bool> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let pid = Pid::from_child(child);
    os::wait_for_exit(child.id(), timeout, || {
        Ok(sys::waitid(WaitId::Pid(pid), peek)?.is_some())
    })
}

/// Ends the child and the group that it leads, if any, and reaps it. If it is still running, all
/// that it has started ends too.
pub(super) fn finish(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
    let pid = Pid::from_child(&child);
    let mut family = vec![child.id()];
    let signal_all = |family: &[u32], signal: Signal| {
        let _ = sys::kill_process_group(pid, signal);
        for member in family.iter().filter_map(|&id| Pid::from_raw(id as i32)) {
            let _ = sys::kill_process(member, signal);
        }
    };
    if !has_ended_within(&mut child, Duration::ZERO)? {
        family = os::in_session_below(child.id());
        signal_all(&family, Signal::TERM);
        has_ended_within(&mut child, GRACE)?;
    }
    signal_all(&family, Signal::KILL);
    let _ = sys::kill_process(pid, Signal::KILL);
    let written = os::bytes_written(child.id());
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
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let usage = Usage {
        peak_memory: (u64::try_from(used.ru_maxrss).ok()).map(|it| it * UNIT_OF_PEAK_MEMORY),
        cpu_time: Some(duration(used.ru_utime) + duration(used.ru_stime)),
        written,
    };
    Ok((ExitStatus::from_raw(status), usage))
}

/// Ends this process by the signal that has ended a child, if one has.
pub(super) fn end_like(status: ExitStatus) {
    if let Some(signal) = status.signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// A session whose leader is outside this container has the id 0, which `rustix` takes for
/// impossible.
pub(super) fn is_in_this_session(process: u32) -> bool {
    // SAFETY: it takes and returns a number.
    unsafe { libc::getsid(process as i32) == libc::getsid(0) }
}

#[cfg(test)]
mod tests {
    use super::is_in_this_session;

    #[test]
    fn a_session_without_an_id_can_be_asked_about() {
        // Such a session is that of a kernel thread, or in a container often this test's own.
        let this_process = std::process::id();
        let members: Vec<u32> = (1..10)
            .chain([this_process])
            .filter(|&process| is_in_this_session(process))
            .collect();
        assert!(members.contains(&this_process));
    }
}
