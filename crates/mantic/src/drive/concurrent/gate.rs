//! Makes threads of the system start their calls at nearly the same instant.
//!
//! A race is open for nanoseconds, and a thread takes microseconds to wake from a `Barrier`.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// After this many spins a thread yields, since the one that it waits for may need its core.
const SPINS: u32 = 400;

/// A barrier for one use, which spins.
pub(super) struct Gate {
    missing: AtomicUsize,
}

impl Gate {
    pub(super) fn new(threads: usize) -> Gate {
        Gate {
            missing: AtomicUsize::new(threads),
        }
    }

    /// Waits for the other threads, and then for `delay` steps, so that runs try many offsets.
    pub(super) fn pass(&self, delay: u64) {
        self.missing.fetch_sub(1, Relaxed);
        let mut spins = 0;
        while self.missing.load(Relaxed) > 0 {
            spins += 1;
            if spins % SPINS == 0 {
                thread::yield_now();
            }
            spin_loop();
        }
        for step in 0..delay {
            black_box(step);
        }
    }
}
