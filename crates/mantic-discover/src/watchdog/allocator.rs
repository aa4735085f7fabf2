//! Counts and limits the memory that the type under test allocates.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::cost::{add, count_allocation};

const MAX_MEMORY: usize = 1 << 30;

pub(super) static IN_USE: AtomicUsize = AtomicUsize::new(0);
/// Whether an allocation has been refused during the running call.
pub(super) static IS_OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);

/// The system's allocator, with a count and a limit.
#[derive(Debug)]
pub struct Allocator;

impl Allocator {
    fn grants(bytes: usize) -> bool {
        // Threads of the type's own can race on the count, and take it below zero.
        let in_use = (IN_USE.load(Relaxed) as isize).max(0) as usize;
        let is_granted = in_use.saturating_add(bytes) <= MAX_MEMORY;

        if is_granted {
            count_allocation(bytes);
            add(&IN_USE, bytes);
        } else {
            IS_OUT_OF_MEMORY.store(true, Relaxed);
        }
        is_granted
    }
}

// SAFETY: each call goes to `System` as it came, or is refused with a null pointer.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Allocator::grants(layout.size()) {
            true => unsafe { System.alloc(layout) },
            false => ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        add(&IN_USE, layout.size().wrapping_neg());
        unsafe { System.dealloc(pointer, layout) }
    }
}
