//! Notices the calls that cannot be caught: those that hang, abort, exit or exhaust memory.
//!
//! All the crate's `unsafe` blocks are here. Only a harness runs them.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use mantic_core::engine::value::Call;

const MAX_MEMORY: usize = 1 << 30;
const CALL_TIMEOUT: Duration = Duration::from_millis(700);
const NO_OPERATION: usize = usize::MAX;
/// Tells the command that the harness has written down an incident.
const FATAL_EXIT_CODE: i32 = 75;

// Only one thread writes each of these at a time, so none needs a locked instruction.
static OPERATION: AtomicUsize = AtomicUsize::new(NO_OPERATION);
/// Whether the latest operation is still running.
static IS_INSIDE: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);
static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static IN_USE: AtomicUsize = AtomicUsize::new(0);
static IS_OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);
static HAS_CRASHED: AtomicBool = AtomicBool::new(false);
static HAS_EXITED: AtomicBool = AtomicBool::new(false);
static CASE: Mutex<Vec<Call>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FatalError {
    Hang,
    Memory,
    Abort,
    Exit,
}

fn add(counter: &AtomicUsize, amount: usize) {
    counter.store(counter.load(Relaxed).wrapping_add(amount), Relaxed);
}

/// Says which operation runs now.
pub fn enter(operation: usize) {
    OPERATION.store(operation, Relaxed);
    IS_INSIDE.store(true, Relaxed);
    IS_OUT_OF_MEMORY.store(false, Relaxed);
    add(&CALLS, 1);
}

pub(crate) fn leave() {
    IS_INSIDE.store(false, Relaxed);
}

/// Changes the calls that an incident is blamed on.
pub(crate) fn note_case(change: impl FnOnce(&mut Vec<Call>)) {
    change(&mut CASE.lock().unwrap_or_else(PoisonError::into_inner));
}

/// The bytes that have ever been allocated.
pub(crate) fn allocated() -> usize {
    ALLOCATED.load(Relaxed)
}

/// Measures work by calls and allocations, which unlike time are the same in each run. Only work
/// that is far slower than they suggest is measured by its time.
#[derive(Clone, Copy)]
pub(crate) struct CostCounter(usize, Instant, Duration);

impl CostCounter {
    fn count() -> usize {
        CALLS
            .load(Relaxed)
            .wrapping_mul(256)
            .wrapping_add(allocated())
    }

    pub(crate) fn start() -> CostCounter {
        CostCounter(CostCounter::count(), Instant::now(), cpu_time())
    }

    pub(crate) fn cost(&self) -> usize {
        let counted = CostCounter::count().wrapping_sub(self.0);
        if self.1.elapsed() < Duration::from_millis(1) {
            return counted;
        }
        counted.max((cpu_time() - self.2).as_micros() as usize * 50)
    }
}

/// The system's allocator, with a count and a limit.
#[derive(Debug)]
pub struct Allocator;

impl Allocator {
    fn grants(bytes: usize) -> bool {
        // Threads of the type's own can race on the count, and take it below zero.
        let in_use = (IN_USE.load(Relaxed) as isize).max(0) as usize;
        let is_granted = in_use.saturating_add(bytes) <= MAX_MEMORY;

        if is_granted {
            add(&ALLOCATED, bytes);
            add(&IN_USE, bytes);
        } else {
            IS_OUT_OF_MEMORY.store(true, Relaxed);
        }
        is_granted
    }
}

// SAFETY: each call goes to `System` as it came, or is refused with a null pointer.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Allocator::grants(layout.size()) {
            true => unsafe { System.alloc(layout) },
            false => ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        add(&IN_USE, layout.size().wrapping_neg());
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Starts the thread that calls `report` on an incident, and then ends the process.
pub(crate) fn watch(report: impl FnOnce(FatalError, usize, &[Call]) + Send + 'static) {
    system::catch_crashes();
    thread::spawn(move || {
        let (mut calls, mut since) = (0, cpu_time());
        let error = loop {
            thread::sleep(Duration::from_millis(20));
            if HAS_EXITED.load(Relaxed) {
                break FatalError::Exit;
            }
            if HAS_CRASHED.load(Relaxed) {
                let is_memory = IS_OUT_OF_MEMORY.load(Relaxed);
                break if is_memory {
                    FatalError::Memory
                } else {
                    FatalError::Abort
                };
            }
            if CALLS.load(Relaxed) != calls || !IS_INSIDE.load(Relaxed) {
                (calls, since) = (CALLS.load(Relaxed), cpu_time());
                continue;
            }
            // A call that is blocked uses no processor, so each look counts for a little.
            since = since.saturating_sub(Duration::from_millis(2));
            if cpu_time() - since > CALL_TIMEOUT {
                break FatalError::Hang;
            }
        };
        let operation = OPERATION.load(Relaxed);
        if operation == NO_OPERATION {
            system::exit_at_once(1);
        }
        IN_USE.store(0, Relaxed);
        note_case(|calls| report(error, operation, calls));
        system::exit_at_once(FATAL_EXIT_CODE);
    });
}

pub(crate) use system::cpu_time;

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod system {
    use std::ffi::{c_int, c_long};
    use std::ptr;
    use std::sync::atomic::Ordering::Relaxed;
    use std::time::Duration;

    /// Has room for a `struct sigaction`, whose first field is the handler.
    type Action = [usize; 32];

    unsafe extern "C" {
        safe fn clock() -> c_long;
        safe fn pause() -> c_int;
        safe fn atexit(handler: extern "C" fn()) -> c_int;
        /// Unlike `exit`, it does not wait for a thread that is exiting already.
        #[link_name = "_exit"]
        pub(super) safe fn exit_at_once(code: c_int) -> !;
        fn sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int;
    }

    /// Unlike the time on the wall, it gives a busy machine as many cases as an idle one.
    pub(crate) fn cpu_time() -> Duration {
        Duration::from_micros(clock().unsigned_abs())
    }

    extern "C" fn on_crash(_signal: c_int) {
        super::HAS_CRASHED.store(true, Relaxed);
        loop {
            pause();
        }
    }

    extern "C" fn on_exit() {
        while super::IS_INSIDE.load(Relaxed) {
            super::HAS_EXITED.store(true, Relaxed);
            pause();
        }
    }

    pub(super) fn catch_crashes() {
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
mod system {
    pub(super) use std::process::exit as exit_at_once;
    use std::sync::LazyLock;
    use std::time::{Duration, Instant};

    pub(crate) fn cpu_time() -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    pub(super) fn catch_crashes() {}
}
