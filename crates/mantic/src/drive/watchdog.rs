//! Names the call that hangs and, with `MANTIC_TRACE`, prints each call before it is made.
//!
//! An abort leaves safe code no chance to report, so the trace is the way to find its calls.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use mantic_core::engine::{Call, CallLog, OperationTable};

use super::encoding::{encode, encode_call, has_threads};

/// The watchdog counts ticks and not elapsed time, so that a suspended process is not taken for a
/// hung one.
const TICK: Duration = Duration::from_millis(250);

pub(super) struct Watchdog<'a> {
    log: Arc<CallLog>,
    /// The table whose calls are printed, if tracing is on.
    traced: Option<&'a OperationTable>,
    /// Dropping the sender ends the watchdog's thread.
    _alive: Sender<()>,
}

impl<'a> Watchdog<'a> {
    /// With a timeout of 0 `seconds`, no thread is started.
    pub(super) fn start(table: &'a OperationTable, seconds: u64, traces: bool) -> Self {
        let (log, (alive, stopped)) = (Arc::new(CallLog::new()), mpsc::channel());
        log.enter(None);
        if seconds > 0 {
            let (log, wrapper, names) = (Arc::clone(&log), table.type_name(), table.names());
            let tick = move || match stopped.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => ControlFlow::Continue(TICK),
                _ => ControlFlow::Break(()),
            };
            // On a platform without threads, the run goes unwatched.
            let _ = thread::Builder::new().spawn(move || {
                let timeout = Duration::from_secs(seconds);
                if log.wait_for_hang(timeout, tick).is_continue() {
                    report_hang(&log, &wrapper, &names, seconds);
                }
            });
        }
        Watchdog {
            log,
            traced: traces.then_some(table),
            _alive: alive,
        }
    }

    /// `position` is the number of calls that the object has had.
    #[inline]
    pub(super) fn calling(&self, position: usize, call: &Call) {
        self.log.put(position, call);
        self.log.enter(Some(call.operation));
        if let Some(table) = self.traced {
            let call = encode_call(&table.names(), call);
            let _ = writeln!(std::io::stderr(), "mantic: {}::{call}", table.name);
        }
    }

    /// Restarts the timeout for one batch of runs of a concurrent test.
    pub(super) fn running_threads(&self, calls: &[Call]) {
        if let Some((last, earlier)) = calls.split_last() {
            self.log.set(earlier, last);
        }
        self.log.enter(None);
        if let Some(table) = self.traced {
            let calls = encode(&table.names(), calls);
            let _ = writeln!(std::io::stderr(), "mantic: {} {calls}", table.name);
        }
    }

    /// Suspends the timeout. A scheduler takes as long as it needs, and reports deadlocks itself.
    pub(super) fn suspend(&self) {
        self.log.leave();
    }

    pub(super) fn dropping(&self) {
        self.log.enter(None);
    }
}

fn report_hang(log: &CallLog, wrapper: &str, names: &[&str], seconds: u64) -> ! {
    let calls = log.calls();
    let running = match (calls.last(), log.operation()) {
        _ if has_threads(&calls) => "a call from a thread".into(),
        (Some(call), Some(_)) => format!("`{}`", encode_call(names, call)),
        _ => "`drop`".into(),
    };
    let calls = encode(names, &calls);
    // `eprintln!` would be captured by the test harness, and lost at the exit.
    let _ = writeln!(
        std::io::stderr(),
        "\nmantic: {running} on `{wrapper}` hangs: it has not returned after {seconds} s \
         (MANTIC_CALL_TIMEOUT sets the limit)\n\nAs a test:\n\n#[test]\nfn hang_regression() {{\n    \
         mantic::drive::<{wrapper}>().replay(\"{calls}\");\n}}\n"
    );
    std::process::exit(101);
}
