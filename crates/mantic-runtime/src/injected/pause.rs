//! Keeps the calls that a condition or an observation makes from counting as hits.

use core::cell::Cell;

std::thread_local! {
    static PAUSED: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug)]
pub(super) struct Pause(());

impl Pause {
    /// `None` if this thread is paused already.
    pub(super) fn begin() -> Option<Pause> {
        (!PAUSED.replace(true)).then(|| Pause(()))
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        PAUSED.set(false);
    }
}
