//! Tells calls that the engine generates from real use, which alone is recorded in a profile.

use std::cell::Cell;

thread_local! {
    static IS_DRIVEN: Cell<bool> = const { Cell::new(false) };
}

/// Whether the engine makes the calls on this thread.
#[inline]
pub fn is_driven() -> bool {
    IS_DRIVEN.get()
}

/// Returns the previous setting.
pub fn set_driven(is_driven: bool) -> bool {
    IS_DRIVEN.replace(is_driven)
}
