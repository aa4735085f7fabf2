//! Feedback from LLVM's SanitizerCoverage: the branches that a case takes, and what it compares.
//!
//! Instrumented code calls the functions with the reserved names. Without it, they report nothing.

#![expect(
    unsafe_code,
    reason = "LLVM finds the functions by name, and passes raw pointers"
)]

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Relaxed};

use crate::protocol::{Ending, Record};
use crate::stop::stop;

const OPERAND_SLOTS: usize = 128;
/// A `match` with more arms than this reports only its first ones.
const MAX_ARMS: u64 = 32;
/// std's checks of a copy compare the distance between two addresses. One that is this large may span
/// two mappings, and so differ from run to run.
const LEAST_RANDOM_DISTANCE: u64 = 1 << 16;

/// The start and the end of the counters, of which each branch has one.
static COUNTERS: [AtomicPtr<u8>; 2] = [const { AtomicPtr::new(ptr::null_mut()) }; 2];
static OPERANDS: [[AtomicU64; 2]; OPERAND_SLOTS] =
    [const { [const { AtomicU64::new(0) }; 2] }; OPERAND_SLOTS];
static STEPS_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);

#[derive(Debug)]
pub(crate) struct Coverage {
    max_steps: u64,
    /// For each counter, a bit for each order of magnitude that it has had.
    seen: Vec<u8>,
}

impl Coverage {
    pub(crate) fn new(max_steps: u64) -> Coverage {
        let seen = vec![0; with_counters(|counters| counters.len())];
        Coverage { max_steps, seen }
    }

    pub(crate) fn begin_case(&self) {
        with_counters(|counters| counters.fill(0));
        OPERANDS
            .iter()
            .flatten()
            .for_each(|it| it.store(0, Relaxed));
        STEPS_LEFT.store(self.max_steps, Relaxed);
    }

    pub(crate) fn end_case(&mut self, record: &mut Record) {
        const BLOCK: usize = 32;
        record.steps += self.max_steps - STEPS_LEFT.swap(u64::MAX, Relaxed);
        with_counters(|counters| {
            let blocks = counters.chunks(BLOCK).enumerate();
            for (number, block) in blocks.filter(|(_, block)| *block != [0; BLOCK]) {
                let counts = (number * BLOCK..).zip(block);
                for (index, &count) in counts.filter(|(_, count)| **count != 0) {
                    let magnitude = if count < 4 {
                        u32::from(count) - 1
                    } else {
                        count.ilog2().min(5) + 1
                    };
                    if self.seen[index] & 1 << magnitude == 0 {
                        self.seen[index] |= 1 << magnitude;
                        record.features.push(index as u32 * 8 + magnitude);
                    }
                }
            }
        });
        if !record.features.is_empty() {
            let pairs = OPERANDS
                .iter()
                .map(|[a, b]| (a.load(Relaxed), b.load(Relaxed)));
            record.operands.extend(pairs.filter(|(a, b)| a != b));
        }
    }
}

fn with_counters<T>(work: impl FnOnce(&mut [u8]) -> T) -> T {
    let [start, end] = COUNTERS.each_ref().map(|it| it.load(Relaxed));
    if start.is_null() {
        return work(&mut []);
    }
    // SAFETY: the two are the ends of a writable section, and no instrumented code runs meanwhile.
    work(unsafe { std::slice::from_raw_parts_mut(start, end.addr() - start.addr()) })
}

#[inline(always)]
fn compared(left: u64, right: u64) {
    match STEPS_LEFT.load(Relaxed).checked_sub(1) {
        Some(steps) => STEPS_LEFT.store(steps, Relaxed),
        None => stop(Ending::Hang),
    }
    // An address differs from run to run, and would make the search do so too.
    let is_address = |number: u64| (1 << 40..1 << 48).contains(&number);
    if left != right && !is_address(left) && !is_address(right) {
        let hash = (left ^ right.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [a, b] = &OPERANDS[(hash >> 32) as usize % OPERAND_SLOTS];
        a.store(left, Relaxed);
        b.store(right, Relaxed);
    }
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8) {
    COUNTERS[0].store(start, Relaxed);
    COUNTERS[1].store(end, Relaxed);
}

macro_rules! comparisons {
    ($($name:ident $constant_name:ident $ty:ty;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(left: $ty, right: $ty) {
            let (left, right): (u64, u64) = (left.into(), right.into());
            let may_be_distance = size_of::<$ty>() == size_of::<usize>()
                && left.max(right) >= LEAST_RANDOM_DISTANCE;
            compared(left, if may_be_distance { left } else { right });
        }

        #[unsafe(no_mangle)]
        extern "C" fn $constant_name(constant: $ty, value: $ty) {
            compared(value.into(), constant.into());
        }
    )*};
}

comparisons! {
    __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1 u8;
    __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2 u16;
    __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4 u32;
    __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8 u64;
}

/// # Safety
/// `arms` must hold their number, their width in bits, and then their values.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, arms: *const u64) {
    // SAFETY: the caller's promise.
    let arms = unsafe { std::slice::from_raw_parts(arms.add(2), (*arms).min(MAX_ARMS) as usize) };
    arms.iter().for_each(|&arm| compared(value, arm));
}
