//! Detects the calls that `catch_unwind` cannot: those that hang, abort, exit or exhaust memory.
//! Also measures the cost of calls.

mod allocator;
mod system;

use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use mantic_core::engine::Call;

pub use allocator::Allocator;
pub(crate) use allocator::allocated;
use allocator::{IN_USE, IS_OUT_OF_MEMORY};
pub(crate) use system::{CALL_LOG, cpu_time};
use system::{HAS_CRASHED, HAS_EXITED};

const CALL_TIMEOUT: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(20);
/// A blocked call uses no CPU time, so each tick is charged this much on top.
const MIN_CHARGE: Duration = Duration::from_millis(2);
/// Tells the command that the harness has written `fatal.json`.
const FATAL_EXIT_CODE: i32 = 75;
/// The unit of cost is one allocated byte.
const COST_OF_CALL: usize = 256;
const COST_OF_MICROSECOND: usize = 50;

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
    CALL_LOG.enter(Some(operation));
}

/// Starts the thread that waits for a fatal error, calls `report` with the running operation and
/// the logged calls, and ends the process.
pub(crate) fn watch(report: impl FnOnce(FatalError, usize, &[Call]) + Send + 'static) {
    system::catch_crashes();
    thread::spawn(move || {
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
}

/// Measures cost by calls and allocations, which unlike time are the same in each run. CPU time
/// counts only for code that is far slower than its calls and allocations suggest.
#[derive(Clone, Copy)]
pub(crate) struct CostCounter {
    count: usize,
    wall_time: Instant,
    cpu_time: Duration,
}

impl CostCounter {
    fn count() -> usize {
        let calls = CALL_LOG.entered().wrapping_mul(COST_OF_CALL);
        calls.wrapping_add(allocated())
    }

    pub(crate) fn start() -> CostCounter {
        CostCounter {
            count: CostCounter::count(),
            wall_time: Instant::now(),
            cpu_time: cpu_time(),
        }
    }

    pub(crate) fn cost(&self) -> usize {
        let counted = CostCounter::count().wrapping_sub(self.count);
        if self.wall_time.elapsed() < Duration::from_millis(1) {
            return counted;
        }
        counted.max((cpu_time() - self.cpu_time).as_micros() as usize * COST_OF_MICROSECOND)
    }
}
