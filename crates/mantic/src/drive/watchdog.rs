//! Names the call that hangs, or that takes the process down.
//!
//! Neither can be caught. The calls run on the test's own thread, which nothing can stop, so a
//! second thread reports a hang and ends the process.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::encoding::{encode, encode_call};
use super::environment::Environment;
use super::sentinel::Sentinel;
use super::trail::Trail;
use mantic_core::engine::table::OperationTable;
use mantic_core::engine::value::{Call, Value};

const TICKS_IN_A_SECOND: u64 = 4;
/// Telling the sentinel costs more than a call does. It hears of this many calls, and after them
/// only of those with a number that could be a huge size.
const FIRST_CALLS: u64 = 2_000;
const HUGE: u128 = 1 << 24;

pub(super) struct Watchdog {
    trail: Arc<Trail>,
    wrapper: &'static str,
    names: Vec<&'static str>,
    sentinel: RefCell<Option<Sentinel>>,
    /// Whether the sentinel's last words name a call.
    is_armed: Cell<bool>,
    traces: bool,
    /// Dropping it ends the thread.
    _alive: Option<Sender<()>>,
}

impl Watchdog {
    pub(super) fn asleep() -> Watchdog {
        Watchdog {
            trail: Arc::new(Trail::new()),
            wrapper: "",
            names: Vec::new(),
            sentinel: RefCell::new(None),
            is_armed: Cell::new(true),
            traces: false,
            _alive: None,
        }
    }

    pub(super) fn start(table: &OperationTable, environment: &Environment) -> Watchdog {
        let seconds = environment.call_timeout;
        let (alive, stopped) = mpsc::channel();
        let watchdog = Watchdog {
            wrapper: table.name,
            names: table.names(),
            sentinel: RefCell::new(Sentinel::start()),
            traces: environment.traces,
            _alive: Some(alive),
            ..Watchdog::asleep()
        };
        let (trail, names) = (Arc::clone(&watchdog.trail), table.names());
        let wrapper = table.path.replacen("::<", "<", 1);
        let watch = move || {
            if is_stuck(&trail, &stopped, seconds) {
                report_hang(&trail, &wrapper, &names, seconds);
            }
        };
        if seconds > 0 {
            // Where there are no threads, the run goes unwatched.
            let _ = thread::Builder::new().spawn(watch);
        }
        watchdog
    }

    pub(super) fn start_sequence(&self) {
        self.trail.is_dropping.store(false, Relaxed);
    }

    /// `position` is the number of calls that the object has had.
    #[inline]
    pub(super) fn calling(&self, position: usize, call: &Call) {
        let is_small = self.trail.put(position, call);
        if self.traces {
            let call = encode_call(&self.names, call);
            let _ = writeln!(std::io::stderr(), "mantic: {}::{call}", self.wrapper);
        }
        let is_huge = |value: &Value| matches!(value, Value::Int(n) if n.unsigned_abs() >= HUGE);
        if self.trail.count() <= FIRST_CALLS || !is_small && call.any(&is_huge) {
            self.arm(position, call);
        } else if self.is_armed.get() {
            self.disarm();
        }
    }

    pub(super) fn dropping(&self) {
        self.trail.is_dropping.store(true, Relaxed);
        if self.is_armed.get() {
            self.disarm();
        }
    }

    #[cold]
    fn arm(&self, position: usize, call: &Call) {
        if let Some(sentinel) = &mut *self.sentinel.borrow_mut() {
            let (wrapper, call) = (self.wrapper, encode_call(&self.names, call));
            sentinel.set_last_words(&format!(
                "mantic: the process died during `{wrapper}::{call:.400}`, call {} of its \
                 sequence; if an argument is a size, narrow it with `#[draw(..)]`\n",
                position + 1
            ));
            self.is_armed.set(true);
        }
    }

    #[cold]
    fn disarm(&self) {
        self.is_armed.set(false);
        if let Some(sentinel) = &mut *self.sentinel.borrow_mut() {
            sentinel.set_last_words(&format!(
                "mantic: the process died while driving `{}`; run the test again with \
                 MANTIC_TRACE=1 to see each call before it is made\n",
                self.wrapper
            ));
        }
    }
}

/// Waits until the run ends or one call has taken too long. It counts ticks, not time, so that a
/// suspended process is not taken for a hung one.
fn is_stuck(trail: &Trail, stopped: &Receiver<()>, seconds: u64) -> bool {
    let tick = Duration::from_millis(1000 / TICKS_IN_A_SECOND);
    let (mut seen, mut idle_ticks) = (0, 0);
    while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
        let count = trail.count();
        idle_ticks = if count == seen { idle_ticks + 1 } else { 0 };
        seen = count;
        if idle_ticks >= seconds.saturating_mul(TICKS_IN_A_SECOND) {
            return true;
        }
    }
    false
}

fn report_hang(trail: &Trail, wrapper: &str, names: &[&str], seconds: u64) -> ! {
    let calls = trail.calls();
    let culprit = match calls.last() {
        Some(call) if !trail.is_dropping.load(Relaxed) => encode_call(names, call),
        _ => "drop".into(),
    };
    let calls = encode(names, &calls);
    // The test harness would lose captured output, so this goes past it.
    let _ = writeln!(
        std::io::stderr(),
        "\nmantic: `{culprit}` on `{wrapper}` hangs: it has not returned after {seconds} s \
         (MANTIC_CALL_TIMEOUT sets the limit)\n\nAs a test:\n\n#[test]\nfn hang_regression() {{\n    \
         mantic::drive::<{wrapper}>().replay(\"{calls}\");\n}}\n"
    );
    std::process::exit(101);
}
