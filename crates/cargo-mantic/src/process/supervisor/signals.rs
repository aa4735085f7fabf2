//! Whom a signal would reach.

use rustix::process::{self as sys, Pid};

use super::request::Target;
use crate::process::os::{all_processes, owner_of};
use crate::process::owner::Owner;

/// Whether a signal would reach a process that `owner` has not started. One that the kernel would
/// fail by itself reaches none.
pub(super) fn reaches_others(target: Target, owner: Owner) -> bool {
    let pid = |id: u32| i32::try_from(id).ok().and_then(Pid::from_raw);
    let is_other = |process: u32| {
        owner_of(process) != Some(owner)
            && pid(process).is_some_and(|pid| sys::test_kill_process(pid).is_ok())
    };
    match target {
        Target::Everyone => true,
        Target::Process(process) => is_other(process),
        // Only its own descendants have a reason to join the group of a test.
        Target::Group(leader) if owner_of(leader) == Some(owner) => false,
        Target::Group(leader) => {
            // SAFETY: it takes and returns a number.
            let is_member =
                |&process: &u32| unsafe { libc::getpgid(process as i32) } == leader as i32;
            all_processes().filter(is_member).any(is_other)
        }
    }
}

/// Makes `thread` abort as soon as its stopped call returns.
pub(super) fn abort(thread: u32) {
    // SAFETY: it takes two numbers. The thread cannot end and lose its id while its call is stopped.
    unsafe { libc::syscall(libc::SYS_tkill, thread, libc::SIGABRT) };
}

/// Changes the flags of the `sigaction` that `thread` is stopped in. The C library has put them on
/// the stack. If they cannot be written, the handler stays as it was asked for.
pub(super) fn add_restart_flag(thread: u32, flags_address: u64, flags: u64) {
    let mut flags = flags | libc::SA_RESTART as u64;
    let span = |start: *mut libc::c_void| libc::iovec {
        iov_base: start,
        iov_len: size_of::<u64>(),
    };
    let (here, there) = (span((&raw mut flags).cast()), span(flags_address as *mut _));
    // SAFETY: `here` is a live local, and the kernel checks `there`.
    unsafe { libc::process_vm_writev(thread as i32, &here, 1, &there, 1, 0) };
}
