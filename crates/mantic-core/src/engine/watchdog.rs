//! Detects a call that hangs, and tells another thread which calls led to it.
//!
//! Nothing can stop the thread that makes the calls. So that thread writes each call to a
//! [`CallLog`], and a watchdog thread waits in [`CallLog::wait_for_hang`].

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::value::{Arguments, Call, Value};

const PACKED_CALLS: usize = 128;
/// A packed call has four fields: the operation, the number of arguments, and two arguments.
const FIELD_BITS: u32 = 16;
const NOT_PACKED: u64 = u64::MAX;
const NO_OPERATION: usize = usize::MAX;

/// The current sequence of calls. One thread writes it, and the watchdog reads it long after the
/// last write, so relaxed loads and stores are enough.
#[derive(Debug)]
pub struct CallLog {
    /// A lock and a copy would add a fifth to the cost of a call, so a call whose arguments are
    /// small numbers is stored as one word.
    packed: [AtomicU64; PACKED_CALLS],
    /// The calls that are not packed, by position.
    unpacked: Mutex<Vec<Call>>,
    len: AtomicUsize,
    entered: AtomicUsize,
    operation: AtomicUsize,
    is_running: AtomicBool,
}

impl CallLog {
    #[expect(clippy::new_without_default, reason = "a `static` needs a `const fn`")]
    pub const fn new() -> CallLog {
        CallLog {
            packed: [const { AtomicU64::new(NOT_PACKED) }; PACKED_CALLS],
            unpacked: Mutex::new(Vec::new()),
            len: AtomicUsize::new(0),
            entered: AtomicUsize::new(0),
            operation: AtomicUsize::new(NO_OPERATION),
            is_running: AtomicBool::new(false),
        }
    }

    /// Stores a call at `position`, as the last of the sequence.
    #[inline]
    pub fn put(&self, position: usize, call: &Call) {
        let (word, slot) = (pack(call), self.packed.get(position));
        if let Some(slot) = slot {
            slot.store(word.unwrap_or(NOT_PACKED), Relaxed);
        }
        if word.is_none() || slot.is_none() {
            let mut unpacked = self.unpacked();
            unpacked.resize(position, Call::of(0));
            unpacked.push(call.clone());
        }
        self.len.store(position + 1, Relaxed);
    }

    /// Makes the sequence `earlier` and then `last`.
    pub fn set(&self, earlier: &[Call], last: &Call) {
        self.truncate(0);
        self.extend(earlier, last);
    }

    /// A faster [`set`](Self::set), for when the log and `earlier` agree as far as both go.
    pub fn extend(&self, earlier: &[Call], last: &Call) {
        for (position, call) in earlier.iter().enumerate().skip(self.len.load(Relaxed)) {
            self.put(position, call);
        }
        self.put(earlier.len(), last);
    }

    pub fn truncate(&self, len: usize) {
        self.len.store(len.min(self.len.load(Relaxed)), Relaxed);
    }

    pub fn calls(&self) -> Vec<Call> {
        let word_at = |position: usize| self.packed.get(position).map(|slot| slot.load(Relaxed));
        let call_at = |position: usize| match word_at(position) {
            None | Some(NOT_PACKED) => self.unpacked().get(position).cloned(),
            Some(word) => Some(unpack(word)),
        };
        (0..self.len.load(Relaxed)).filter_map(call_at).collect()
    }

    /// Restarts the timeout, for a call of `operation` or for other code under test.
    #[inline]
    pub fn enter(&self, operation: Option<usize>) {
        self.operation
            .store(operation.unwrap_or(NO_OPERATION), Relaxed);
        self.is_running.store(true, Relaxed);
        self.entered.store(self.entered().wrapping_add(1), Relaxed);
    }

    /// Suspends the timeout until the next [`enter`](Self::enter).
    #[inline]
    pub fn leave(&self) {
        self.is_running.store(false, Relaxed);
    }

    /// How often [`enter`](Self::enter) has been called.
    #[inline]
    pub fn entered(&self) -> usize {
        self.entered.load(Relaxed)
    }

    /// The operation that was entered last.
    pub fn operation(&self) -> Option<usize> {
        Some(self.operation.load(Relaxed)).filter(|operation| *operation != NO_OPERATION)
    }

    pub fn is_running(&self) -> bool {
        self.is_running.load(Relaxed)
    }

    /// Returns `Continue` once one call has run for `timeout`. `tick` sleeps and returns the time
    /// to charge to the running call, or breaks off the wait.
    pub fn wait_for_hang<T>(
        &self,
        timeout: Duration,
        mut tick: impl FnMut() -> ControlFlow<T, Duration>,
    ) -> ControlFlow<T> {
        let mut charged = Duration::ZERO;
        while charged < timeout {
            let before = self.entered();
            charged += tick()?;
            if self.entered() != before || !self.is_running() {
                charged = Duration::ZERO;
            }
        }
        ControlFlow::Continue(())
    }

    fn unpacked(&self) -> MutexGuard<'_, Vec<Call>> {
        self.unpacked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[inline]
fn pack(call: &Call) -> Option<u64> {
    let (count, first, second) = match call.arguments {
        _ if call.replaces_self => return None,
        Arguments::None => (0, 0, 0),
        Arguments::One([Value::Int(only)]) => (1, only, 0),
        Arguments::Two([Value::Int(first), Value::Int(second)]) => (2, first, second),
        _ => return None,
    };
    let mut word = 0;
    for field in [call.operation as i128, count, first, second] {
        word = word << FIELD_BITS | u64::from(u16::try_from(field).ok()?);
    }
    Some(word)
}

fn unpack(word: u64) -> Call {
    let [operation, count, first, second] = [3, 2, 1, 0].map(|n| (word >> (n * FIELD_BITS)) as u16);
    let values = [first, second].map(|number| Value::Int(number.into()));
    Call::new(operation.into(), &values[..count.into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_read_as_they_were_put() {
        let call = |position: usize| {
            let numbers = [position as i128, 65_535, -1].map(Value::Int);
            Call::new(position % 7, &numbers[..position % 4]).replacing_self(position % 5 == 4)
        };
        let calls = Vec::from_iter((0..PACKED_CALLS + 9).map(call));
        let log = CallLog::new();
        log.set(&calls[..PACKED_CALLS + 8], &calls[PACKED_CALLS + 8]);
        assert_eq!(log.calls(), calls);

        log.extend(&calls[..7], &calls[3]);
        assert_eq!(log.calls(), [&calls[..7], &calls[3..4]].concat());
        log.put(0, &calls[3]);
        assert_eq!(log.calls(), calls[3..4]);
    }
}
