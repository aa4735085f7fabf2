//! Detects the calls that `catch_unwind` cannot: those that hang, abort, exit or exhaust memory.
//! Also measures the cost of calls.

mod allocator;
mod cost;
mod system;

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use mantic_core::engine::Call;

pub use allocator::Allocator;
use allocator::{IN_USE, IS_OUT_OF_MEMORY};
pub(crate) use cost::{CostCounter, count_digits};
pub(crate) use system::{CALL_LOG, cpu_time};
use system::{HAS_CRASHED, HAS_EXITED};

const CALL_TIMEOUT: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(20);
/// A blocked call uses no CPU time, so each tick is charged this much on top.
const MIN_CHARGE: Duration = Duration::from_millis(2);
/// Tells the command that the harness has written `fatal.json`.
const FATAL_EXIT_CODE: i32 = 75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FatalError {
    Hang,
    Memory,
    Abort,
    Exit,
}

/// Records that `operation` starts now.
pub fn enter(operation: usize) {
    IS_OUT_OF_MEMORY.store(false, Relaxed);
    cost::begin_call();
    CALL_LOG.enter(Some(operation));
}

/// Starts the thread that waits for a fatal error, calls `report` with the running operation and
/// the logged calls, and ends the process.
pub(crate) fn watch(report: impl FnOnce(FatalError, usize, &[Call]) + Send + 'static) {
    // A thread allocates as it starts, which must not add to the cost of whatever runs just then.
    static STARTED: Barrier = Barrier::new(2);
    system::catch_crashes();
    cost::watch_panics();
    thread::spawn(move || {
        STARTED.wait();
        let outcome = CALL_LOG.wait_for_hang(CALL_TIMEOUT, || {
            let before = cpu_time();
            thread::sleep(TICK);
            match HAS_CRASHED.load(Relaxed) {
                _ if HAS_EXITED.load(Relaxed) => Break(FatalError::Exit),
                true if IS_OUT_OF_MEMORY.load(Relaxed) => Break(FatalError::Memory),
                true => Break(FatalError::Abort),
                false => Continue(cpu_time() - before + MIN_CHARGE),
            }
        });
        let Some(operation) = CALL_LOG.operation() else {
            system::exit_at_once(1);
        };
        // The report needs memory of its own.
        IN_USE.store(0, Relaxed);
        let error = outcome.break_value().unwrap_or(FatalError::Hang);
        report(error, operation, &CALL_LOG.calls());
        system::exit_at_once(FATAL_EXIT_CODE);
    });
    STARTED.wait();
}
