//! The running sequence, where the watchdog's thread can read it.
//!
//! A lock and a copy would add a fifth to the cost of a call, so a call with only small numbers is
//! packed into one word. The reader comes seconds after the last write, so no order is needed.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mantic_core::engine::value::{Arguments, Call, Value};

const PACKED_CALLS: usize = 128;
/// A word has the operation, the number of arguments, and two arguments.
const FIELD_BITS: u32 = 16;
const NOT_PACKED: u64 = u64::MAX;

pub(super) struct Trail {
    packed: [AtomicU64; PACKED_CALLS],
    /// The other calls, by position.
    others: Mutex<BTreeMap<usize, Call>>,
    len: AtomicUsize,
    count: AtomicU64,
    pub(super) is_dropping: AtomicBool,
}

impl Trail {
    pub(super) fn new() -> Trail {
        Trail {
            packed: [const { AtomicU64::new(NOT_PACKED) }; PACKED_CALLS],
            others: Mutex::default(),
            len: AtomicUsize::new(0),
            count: AtomicU64::new(0),
            is_dropping: AtomicBool::new(false),
        }
    }

    /// Makes this the last call of the sequence. Tells whether it has only small numbers.
    #[inline]
    pub(super) fn put(&self, position: usize, call: &Call) -> bool {
        let (word, slot) = (pack(call), self.packed.get(position));
        if let Some(slot) = slot {
            slot.store(word.unwrap_or(NOT_PACKED), Relaxed);
        }
        if word.is_none() || slot.is_none() {
            self.others().insert(position, call.clone());
        }
        self.len.store(position + 1, Relaxed);
        // Only one thread writes.
        self.count.store(self.count() + 1, Relaxed);
        word.is_some()
    }

    /// How many calls the run has started.
    #[inline]
    pub(super) fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    pub(super) fn calls(&self) -> Vec<Call> {
        let call_at =
            |position: usize| match self.packed.get(position).map(|slot| slot.load(Relaxed)) {
                None | Some(NOT_PACKED) => self.others().get(&position).cloned(),
                Some(word) => Some(unpack(word)),
            };
        (0..self.len.load(Relaxed)).filter_map(call_at).collect()
    }

    fn others(&self) -> MutexGuard<'_, BTreeMap<usize, Call>> {
        self.others.lock().unwrap_or_else(PoisonError::into_inner)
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
    Call {
        operation: operation.into(),
        arguments: Arguments::copied_from(&values[..count.into()]),
        replaces_self: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_read_as_they_were_put() {
        let call = |position: usize| {
            let numbers = [position as i128, 65_535, -1].map(Value::Int);
            Call {
                operation: position % 7,
                arguments: Arguments::copied_from(&numbers[..position % 4]),
                replaces_self: position % 5 == 4,
            }
        };
        let calls = Vec::from_iter((0..PACKED_CALLS + 9).map(call));
        let trail = Trail::new();
        for (position, call) in calls.iter().enumerate() {
            let is_small = call.arguments.len() < 3 && !call.replaces_self;
            assert_eq!(trail.put(position, call), is_small);
        }
        assert_eq!(trail.calls(), calls);

        trail.put(0, &calls[3]);
        assert_eq!(trail.calls(), calls[3..4]);
        assert_eq!(trail.count(), calls.len() as u64 + 1);
    }
}
