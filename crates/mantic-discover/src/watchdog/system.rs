//! CPU time, and the handlers that keep a crashing or exiting process alive for its report.

#![allow(unsafe_code, reason = "std has no signal handlers and no CPU clock")]

use std::sync::atomic::AtomicBool;

use mantic_core::engine::CallLog;

pub(crate) use platform::{catch_crashes, cpu_time, exit_at_once};

/// A `static`, so that generated code and the exit handler can reach it.
pub(crate) static CALL_LOG: CallLog = CallLog::new();
pub(super) static HAS_CRASHED: AtomicBool = AtomicBool::new(false);
pub(super) static HAS_EXITED: AtomicBool = AtomicBool::new(false);

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod platform {
    use std::ffi::{c_int, c_long};
    use std::ptr;
    use std::sync::atomic::Ordering::Relaxed;
    use std::time::Duration;

    use super::{CALL_LOG, HAS_CRASHED, HAS_EXITED};

    /// Has room for a `struct sigaction`, whose first field is the handler.
    type Action = [usize; 32];

    unsafe extern "C" {
        safe fn clock() -> c_long;
        safe fn pause() -> c_int;
        safe fn atexit(handler: extern "C" fn()) -> c_int;
        /// Unlike `exit`, this does not wait for a thread that is exiting already.
        #[link_name = "_exit"]
        pub(crate) safe fn exit_at_once(code: c_int) -> !;
        fn sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int;
    }

    /// A limit in CPU time allows a busy machine as much as an idle one.
    pub(crate) fn cpu_time() -> Duration {
        Duration::from_micros(clock().unsigned_abs())
    }

    extern "C" fn on_crash(_signal: c_int) {
        HAS_CRASHED.store(true, Relaxed);
        loop {
            pause();
        }
    }

    extern "C" fn on_exit() {
        while CALL_LOG.is_running() {
            HAS_EXITED.store(true, Relaxed);
            pause();
        }
    }

    pub(crate) fn catch_crashes() {
        atexit(on_exit);
        // SIGILL, SIGABRT, SIGBUS and SIGSEGV.
        for signal in [4, 6, 7, 11] {
            let mut action: Action = [0; 32];
            // SAFETY: the action is large enough. It keeps the flags that std has set, so that the
            // handler has a stack after an overflow.
            unsafe {
                sigaction(signal, ptr::null(), &mut action);
                action[0] = on_crash as extern "C" fn(c_int) as usize;
                sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod platform {
    pub(crate) use std::process::exit as exit_at_once;
    use std::sync::LazyLock;
    use std::time::{Duration, Instant};

    pub(crate) fn cpu_time() -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    pub(crate) fn catch_crashes() {}
}
