//! Measures the work of the search by calls and allocations, which unlike time are the same in each
//! run.

use std::panic;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use mantic_core::engine::Value;

use super::CALL_LOG;

/// The unit of cost is one allocated byte.
const COST_OF_CALL: usize = 256;
/// A number costs the square of its digits, divided by this.
const SQUARE_DIGITS_PER_UNIT: usize = 4;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static COST_OF_DIGITS: AtomicUsize = AtomicUsize::new(0);
/// Set from a panic until the next call. What a panic allocates depends on the length of its file's
/// path, which differs between machines.
static IS_AFTER_PANIC: AtomicBool = AtomicBool::new(false);

/// Adds without a locked instruction, which would slow each allocation. Only threads of the type's
/// own can make the counts inexact.
pub(super) fn add(counter: &AtomicUsize, amount: usize) {
    counter.store(counter.load(Relaxed).wrapping_add(amount), Relaxed);
}

pub(super) fn count_allocation(bytes: usize) {
    if !IS_AFTER_PANIC.load(Relaxed) {
        add(&ALLOCATED, bytes);
    }
}

/// Arithmetic on a long number, and printing it, take quadratic time with few allocations.
pub(crate) fn count_digits(result: &Value) {
    if let Value::Text(text) = result {
        let number = text.trim_start_matches('-');
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        add(
            &COST_OF_DIGITS,
            digits.saturating_pow(2) / SQUARE_DIGITS_PER_UNIT,
        );
    }
}

pub(super) fn watch_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        IS_AFTER_PANIC.store(true, Relaxed);
        previous(info);
    }));
}

pub(super) fn begin_call() {
    IS_AFTER_PANIC.store(false, Relaxed);
}

fn total_cost() -> usize {
    let calls = CALL_LOG.entered().wrapping_mul(COST_OF_CALL);
    let others = [&ALLOCATED, &COST_OF_DIGITS].map(|it| it.load(Relaxed));
    others.into_iter().fold(calls, usize::wrapping_add)
}

/// The work since it was started.
#[derive(Clone, Copy)]
pub(crate) struct CostCounter {
    cost: usize,
    bytes: usize,
}

impl CostCounter {
    pub(crate) fn start() -> CostCounter {
        CostCounter {
            cost: total_cost(),
            bytes: ALLOCATED.load(Relaxed),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        ALLOCATED.load(Relaxed).wrapping_sub(self.bytes)
    }

    pub(crate) fn cost(&self) -> usize {
        total_cost().wrapping_sub(self.cost)
    }

    /// The cost as a number of the cheapest calls.
    pub(crate) fn calls(&self) -> usize {
        self.cost() / COST_OF_CALL
    }
}
