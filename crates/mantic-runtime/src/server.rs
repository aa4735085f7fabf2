//! Starts runs of a test program by forking it before `main`, which saves loading it each time.
//!
//! Nothing of the program has run by then, so each fork is as good as a new process. The audit
//! is at the other end of standard input. The audit sends a request, and gets the fork's process
//! id. Later come its wait status, its peak memory in KiB and its processor time in milliseconds.
//! Each is an `i32`.

/// A request is three C strings, padded with zeros to this size: the working folder, the test's
/// name, and a `NAME=VALUE` to add to the environment. The last two may be empty.
pub const REQUEST_SIZE: usize = 2048;

/// Which argument the test's name replaces, counted from the end.
pub const NAME_FROM_END: usize = 2;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) use glibc::offer;

/// Only glibc hands the arguments to a function that runs before `main`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use core::ffi::{c_char, c_int, c_long, c_void};

    use super::{NAME_FROM_END, REQUEST_SIZE};
    use crate::table::Table;

    const CHANNEL: c_int = 0;
    const MSG_WAITALL: c_int = 0x100;
    const P_PID: c_int = 1;
    const EXITED_BUT_NOT_REAPED: c_int = 0x0100_0004;
    const SIGKILL: c_int = 9;

    /// `struct rusage`. Each time is seconds and microseconds.
    #[derive(Default)]
    #[repr(C)]
    struct Usage {
        times: [[c_long; 2]; 2],
        peak_memory: c_long,
        others: [c_long; 27],
    }

    unsafe extern "C" {
        fn recv(socket: c_int, buffer: *mut c_void, length: usize, flags: c_int) -> isize;
        fn write(file: c_int, buffer: *const c_void, length: usize) -> isize;
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn close(file: c_int) -> c_int;
        fn chdir(path: *const c_char) -> c_int;
        fn putenv(entry: *mut c_char) -> c_int;
        fn strlen(text: *const c_char) -> usize;
        fn fork() -> c_int;
        fn waitid(kind: c_int, id: c_int, details: *mut c_void, options: c_int) -> c_int;
        fn wait4(process: c_int, status: *mut c_int, options: c_int, usage: *mut Usage) -> c_int;
        fn kill(process: c_int, signal: c_int) -> c_int;
        safe fn setpgid(process: c_int, group: c_int) -> c_int;
        safe fn getppid() -> c_int;
        safe fn _exit(code: c_int) -> !;
    }

    /// Static, because a fork's arguments and environment keep pointing into this buffer.
    static mut REQUEST: [c_char; REQUEST_SIZE] = [0; REQUEST_SIZE];

    /// Runs the fork server, if the audit has asked for one. The call then returns only in each
    /// fork.
    ///
    /// # Safety
    /// This must be called before `main`, with the arguments that `main` will get.
    pub(crate) unsafe fn offer(table: Table, count: c_int, arguments: *mut *mut c_char) {
        if !table.offer_to_serve(getppid() as u64) {
            return;
        }
        let request: *mut c_char = (&raw mut REQUEST).cast();
        // SAFETY: there is one thread, the buffer has the stated size, and the audit ends each
        // string within it.
        unsafe {
            loop {
                if recv(CHANNEL, request.cast(), REQUEST_SIZE, MSG_WAITALL) != REQUEST_SIZE as isize
                {
                    _exit(0);
                }
                match fork() {
                    0 => return become_the_test(request, count as usize, arguments),
                    child @ 1.. => reap(child),
                    _ => _exit(1),
                }
            }
        }
    }

    /// # Safety
    /// `request` must hold three C strings, and `arguments` must have `count` entries.
    unsafe fn become_the_test(request: *mut c_char, count: usize, arguments: *mut *mut c_char) {
        setpgid(0, 0);
        // SAFETY: the caller's promise.
        unsafe {
            // The lowest free number is then that of standard input.
            close(CHANNEL);
            open(c"/dev/null".as_ptr(), 0);
            chdir(request);
            let name = request.add(strlen(request) + 1);
            let variable = name.add(strlen(name) + 1);
            if *name != 0 && count > NAME_FROM_END {
                *arguments.add(count - NAME_FROM_END) = name;
            }
            if *variable != 0 {
                putenv(variable);
            }
        }
    }

    /// Waits for a fork, and kills its process group before its id can be reused.
    fn reap(child: c_int) {
        setpgid(child, child);
        let mut details = [0u64; 16];
        let mut status: c_int = 0;
        let mut usage = Usage::default();
        // SAFETY: every pointer is to a local of the size that the call wants.
        unsafe {
            write(CHANNEL, (&raw const child).cast(), size_of::<c_int>());
            waitid(
                P_PID,
                child,
                details.as_mut_ptr().cast(),
                EXITED_BUT_NOT_REAPED,
            );
            kill(-child, SIGKILL);
            if wait4(child, &mut status, 0, &mut usage) != child {
                _exit(1);
            }
            let [user, system] = usage.times;
            let time = (user[0] + system[0]) * 1000 + (user[1] + system[1]) / 1000;
            let ending = [status, usage.peak_memory as c_int, time as c_int];
            write(CHANNEL, ending.as_ptr().cast(), size_of_val(&ending));
        }
    }
}
