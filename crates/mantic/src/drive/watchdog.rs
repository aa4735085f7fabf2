//! Names the call that hangs, or that takes the process down.
//!
//! Neither can be caught. The calls run on the test's own thread, which nothing can stop, so a
//! second thread reports a hang and ends the process.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::time::Duration;
use std::io::Write;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::sentinel::Sentinel;
use crate::engine::encoding::{encode, encode_call};
use crate::engine::table::Table;
use crate::engine::value::{Call, Value};

const DEFAULT_SECONDS: u64 = 10;
const TICKS_IN_A_SECOND: u64 = 4;
/// Telling the sentinel costs more than a call does. It hears of this many calls, and after them
/// only of those with a number that could be a huge size.
const FIRST_CALLS: u64 = 2_000;
const HUGE: u128 = 1 << 24;

pub(super) struct Watchdog {
    progress: Arc<Mutex<Progress>>,
    wrapper: &'static str,
    names: Vec<&'static str>,
    sentinel: RefCell<Option<Sentinel>>,
    /// Whether the sentinel's last words name a call.
    is_armed: Cell<bool>,
    traces: bool,
    /// Dropping it ends the thread.
    _alive: Option<Sender<()>>,
}

#[derive(Default)]
struct Progress {
    /// The sequence so far. The last call is the one that is running.
    calls: Vec<Call>,
    is_dropping: bool,
    count: u64,
}

impl Watchdog {
    pub(super) fn asleep() -> Watchdog {
        Watchdog {
            progress: Arc::default(),
            wrapper: "",
            names: Vec::new(),
            sentinel: RefCell::new(None),
            is_armed: Cell::new(true),
            traces: false,
            _alive: None,
        }
    }

    pub(super) fn start(table: &Table) -> Result<Watchdog, String> {
        let seconds = seconds_from_environment()?;
        let (alive, stopped) = mpsc::channel();
        let watchdog = Watchdog {
            wrapper: table.name,
            names: table.names(),
            sentinel: RefCell::new(Sentinel::start()),
            traces: std::env::var_os("MANTIC_TRACE").is_some_and(|it| !it.is_empty() && it != "0"),
            _alive: Some(alive),
            ..Watchdog::asleep()
        };
        let (progress, names) = (Arc::clone(&watchdog.progress), table.names());
        let wrapper = table.path.replacen("::<", "<", 1);
        let watch = move || {
            if is_stuck(&progress, &stopped, seconds) {
                report_hang(&lock(&progress), &wrapper, &names, seconds);
            }
        };
        if seconds > 0 {
            // Where there are no threads, the run goes unwatched.
            let _ = thread::Builder::new().spawn(watch);
        }
        Ok(watchdog)
    }

    pub(super) fn start_sequence(&self) {
        lock(&self.progress).is_dropping = false;
    }

    /// `position` is the number of calls that the object has had.
    pub(super) fn calling(&self, position: usize, call: &Call) {
        let mut progress = lock(&self.progress);
        progress.calls.truncate(position);
        progress.calls.push(call.clone());
        progress.count += 1;

        if self.traces {
            let call = encode_call(&self.names, call);
            let _ = writeln!(std::io::stderr(), "mantic: {}::{call}", self.wrapper);
        }
        let is_huge = |value: &Value| matches!(value, Value::Int(n) if n.unsigned_abs() >= HUGE);
        if progress.count <= FIRST_CALLS || call.any(&is_huge) {
            self.arm(position, call);
        } else if self.is_armed.get() {
            self.disarm();
        }
    }

    pub(super) fn dropping(&self) {
        lock(&self.progress).is_dropping = true;
        if self.is_armed.get() {
            self.disarm();
        }
    }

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

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

fn seconds_from_environment() -> Result<u64, String> {
    let text = std::env::var_os("MANTIC_CALL_TIMEOUT").unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(DEFAULT_SECONDS),
        text => text.parse().map_err(|_| {
            format!("MANTIC_CALL_TIMEOUT must be whole seconds, or 0 for none, but it is `{text}`")
        }),
    }
}

/// Waits until the run ends or one call has taken too long. It counts ticks, not time, so that a
/// suspended process is not taken for a hung one.
fn is_stuck(progress: &Mutex<Progress>, stopped: &Receiver<()>, seconds: u64) -> bool {
    let tick = Duration::from_millis(1000 / TICKS_IN_A_SECOND);
    let (mut seen, mut idle_ticks) = (0, 0);
    while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
        let count = lock(progress).count;
        idle_ticks = if count == seen { idle_ticks + 1 } else { 0 };
        seen = count;
        if idle_ticks >= seconds.saturating_mul(TICKS_IN_A_SECOND) {
            return true;
        }
    }
    false
}

fn report_hang(progress: &Progress, wrapper: &str, names: &[&str], seconds: u64) -> ! {
    let culprit = match progress.calls.last() {
        Some(call) if !progress.is_dropping => encode_call(names, call),
        _ => "drop".into(),
    };
    let calls = encode(names, &progress.calls);
    // The test harness would lose captured output, so this goes past it.
    let _ = writeln!(
        std::io::stderr(),
        "\nmantic: `{culprit}` on `{wrapper}` hangs: it has not returned after {seconds} s \
         (MANTIC_CALL_TIMEOUT sets the limit)\n\nAs a test:\n\n#[test]\nfn hang_regression() {{\n    \
         mantic::drive::<{wrapper}>().replay(\"{calls}\");\n}}\n"
    );
    std::process::exit(101);
}
