//! Limits the memory that cases allocate.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::protocol::Ending;
use crate::stop::stop;

/// The most that one case may allocate in all.
const MAX_BYTES: usize = 256 << 20;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, with a count and a limit.
#[derive(Debug)]
pub struct Allocator;

/// The bytes that have been allocated since the last call, whether or not they were freed.
pub(crate) fn take_count() -> usize {
    ALLOCATED.swap(0, Relaxed)
}

fn count(bytes: usize) {
    // A locked addition would slow each allocation, and the count need not be exact.
    let total = ALLOCATED.load(Relaxed).saturating_add(bytes);
    ALLOCATED.store(total, Relaxed);
    if total > MAX_BYTES {
        stop(Ending::OutOfMemory);
    }
}

// SAFETY: each call goes to `System` as it came.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.saturating_sub(layout.size()));
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}
