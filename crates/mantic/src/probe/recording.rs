//! Collects hits while a test watches.

use core::cell::RefCell;
use core::fmt::Debug;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mantic_core::check::switch::Pause;

use super::mark::{Hit, Mark};
use super::seen::Seen;

/// How many watches all threads are in. While it is zero, a mark does no more than load it.
static WATCHES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The logs of the watches that this thread is in, outermost first.
    static LOGS: RefCell<Vec<Log>> = const { RefCell::new(Vec::new()) };
}

/// Runs `action`, and returns its result with the marks that it hit on this thread.
///
/// Tests that run in parallel do not see each other's hits. Watches may nest, and then both see
/// the inner one's hits. Another thread joins through a [`Handle`].
///
/// ```
/// fn halve(mut n: u32) -> u32 {
///     while n > 1 {
///         mantic::probe!(step, n);
///         n /= 2;
///     }
///     n
/// }
///
/// let (ret, seen) = mantic::watch(|| halve(8));
/// assert_eq!(ret, 1);
/// assert_eq!(seen.at("step").values::<u32>("n"), [8, 4, 2]);
/// ```
pub fn watch<R>(action: impl FnOnce() -> R) -> (R, Seen) {
    let log = Log(Arc::new(Mutex::new(Some(Vec::new()))));
    let result = {
        let _membership = Membership::begin(core::slice::from_ref(&log));
        action()
    };
    let hits = log.lock().take().unwrap_or_default();
    (result, Seen::new(hits))
}

/// Lets another thread record into a [`watch`].
///
/// ```
/// use mantic::probe::Handle;
///
/// fn work(id: u8) {
///     mantic::probe!(worked, id);
/// }
///
/// let ((), seen) = mantic::watch(|| {
///     let handle = Handle::current();
///     std::thread::scope(|scope| {
///         scope.spawn(|| handle.watch(|| work(7)));
///     });
/// });
/// seen.at("worked").once().eq("id", 7);
/// ```
#[derive(Clone, Debug)]
pub struct Handle {
    logs: Vec<Log>,
}

impl Handle {
    /// A handle on the watches that this thread is in.
    ///
    /// # Panics
    ///
    /// If this thread is in none.
    #[must_use]
    #[track_caller]
    pub fn current() -> Handle {
        let logs = LOGS.with_borrow(Vec::clone);
        assert!(
            !logs.is_empty(),
            "this thread is not being watched; call `Handle::current()` inside `mantic::watch`, \
             and send the handle to the other thread"
        );
        Handle { logs }
    }

    /// Runs `action`, and adds the marks that it hits on this thread to the handle's watch.
    ///
    /// # Panics
    ///
    /// If the watch has returned before `action` does, since its test has then missed hits.
    #[track_caller]
    pub fn watch<R>(&self, action: impl FnOnce() -> R) -> R {
        let _membership = Membership::begin(&self.logs);
        let result = action();
        assert!(
            self.logs.iter().all(|log| log.lock().is_some()),
            "`mantic::watch` returned before this thread was done; wait for the thread inside it"
        );
        result
    }
}

/// The hits of one watch, or `None` once it has returned.
#[derive(Clone, Debug)]
struct Log(Arc<Mutex<Option<Vec<Arc<Hit>>>>>);

impl Log {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<Arc<Hit>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps this thread in some watches until it is dropped, by a return or by a panic.
struct Membership {
    logs_before: usize,
}

impl Membership {
    fn begin(joined: &[Log]) -> Membership {
        WATCHES.fetch_add(1, Ordering::Relaxed);
        LOGS.with_borrow_mut(|logs| {
            let logs_before = logs.len();
            for log in joined {
                // A pool may run a job on the watching thread itself, which must not count twice.
                if !logs.iter().any(|known| Arc::ptr_eq(&known.0, &log.0)) {
                    logs.push(log.clone());
                }
            }
            Membership { logs_before }
        })
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        LOGS.with_borrow_mut(|logs| logs.truncate(self.logs_before));
        WATCHES.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Records one hit. Meanwhile checks and marks are off, so that looking changes nothing.
#[derive(Debug)]
pub struct Recorder {
    logs: Vec<Log>,
    _pause: Pause,
}

impl Recorder {
    /// A recorder, if this thread is watched and is not evaluating a clause or another mark.
    #[inline(always)]
    pub fn current() -> Option<Recorder> {
        if WATCHES.load(Ordering::Relaxed) == 0 {
            return None;
        }
        Recorder::for_this_thread()
    }

    #[cold]
    fn for_this_thread() -> Option<Recorder> {
        let _pause = Pause::begin()?;
        let logs = LOGS.try_with(|logs| logs.borrow().clone()).ok()?;
        (!logs.is_empty()).then_some(Recorder { logs, _pause })
    }

    /// Adds a hit to each watch, with one value for each of the mark's fields.
    pub fn record(self, mark: &'static Mark, values: &[&dyn Debug]) {
        let texts = values.iter().map(|value| format!("{value:?}")).collect();
        let hit = Arc::new(Hit { mark, texts });
        for log in &self.logs {
            if let Some(hits) = log.lock().as_mut() {
                hits.push(Arc::clone(&hit));
            }
        }
    }
}
