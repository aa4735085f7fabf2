//! Starts and ends a child, and collects its output.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::mem::{self, ManuallyDrop};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::filter::{self, BLOCKED_STATUS, REFUSED_STATUS};
use crate::{Ending, Fork, TIME_LIMIT, inherited};

const NO_OUTPUT: c_int = -1;

/// In a child, the descriptor of its output.
static OUTPUT: AtomicI32 = AtomicI32::new(NO_OUTPUT);

/// Copies the process, and in the original waits for the copy to end.
pub fn fork() -> io::Result<Fork> {
    // A pipe would stay open in the children that other threads fork meanwhile.
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    let mut file = unsafe {
        File::from_raw_fd(check(libc::memfd_create(c"mantic".as_ptr(), libc::MFD_CLOEXEC))?)
    };
    // SAFETY: the C library leaves its allocator usable in the child. Data that another thread was
    // changing stays behind that thread's lock, and the filter stops a child that waits for one.
    let child = check(unsafe { libc::fork() })?;
    if child == 0 {
        OUTPUT.store(file.into_raw_fd(), Relaxed);
        return Ok(Fork::Child);
    }

    let (ending, mut output) = (wait(child), Vec::new());
    file.rewind()?;
    file.read_to_end(&mut output)?;
    Ok(Fork::Parent { output, ending })
}

fn wait(child: libc::pid_t) -> Ending {
    let mut status = 0;
    // A program that reaps all its children may take the status. The output then tells the rest.
    // SAFETY: `status` is valid for a write.
    while check(unsafe { libc::waitpid(child, &raw mut status, 0) })
        .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
    {}
    match (libc::WIFEXITED(status), libc::WEXITSTATUS(status)) {
        (true, REFUSED_STATUS) => Ending::Refused,
        (true, BLOCKED_STATUS) => Ending::Blocked,
        (true, _) => Ending::Exited,
        _ if libc::WTERMSIG(status) == libc::SIGALRM => Ending::TimedOut,
        _ => Ending::Crashed,
    }
}

/// Whether this process is the child of a [`fork`].
pub fn is_child() -> bool {
    OUTPUT.load(Relaxed) != NO_OUTPUT
}

/// Takes from a child every way to have an effect outside itself, and starts its time limit.
pub fn confine() -> io::Result<()> {
    if !is_child() {
        return Err(io::Error::other("only a child can be confined"));
    }
    let no_core_file = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each pointer is to a live value, and all zeros are a valid set of signals.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&raw mut signals);
        libc::sigaddset(&raw mut signals, libc::SIGALRM);
        libc::sigaddset(&raw mut signals, libc::SIGSYS);
        libc::sigprocmask(libc::SIG_UNBLOCK, &raw const signals, ptr::null_mut());
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(TIME_LIMIT.as_secs() as u32);
        libc::setrlimit(libc::RLIMIT_CORE, &raw const no_core_file);
    }
    let output = OUTPUT.load(Relaxed);
    inherited::protect_shared_memory()?;
    filter::install(output, &inherited::detach_descriptors(output)?)
}

/// Adds to the output of a child.
pub fn send(bytes: &[u8]) {
    if is_child() {
        // SAFETY: the descriptor stays open for the life of the child, and is not closed here.
        let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(OUTPUT.load(Relaxed)) });
        // The parent treats output that is cut short as no answer.
        let _ = file.write_all(bytes);
    }
}

/// Ends a child, without destructors or the handlers of `atexit`.
pub fn exit() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}

fn check(result: c_int) -> io::Result<c_int> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
