//! Ctrl-C and its like, which must not end this process before it has ended its children.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use anyhow::Result;

use super::system;
use crate::exit::Exit;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static DEADLINE: OnceLock<Instant> = OnceLock::new();

/// From now on a signal only makes [`check_interrupt`] fail.
pub(crate) fn catch_interrupts() -> Result<()> {
    for signal in system::ending_signals() {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

/// Has the work stop at `deadline`, as it would on a signal.
pub(crate) fn set_deadline(deadline: Instant) {
    DEADLINE.get_or_init(|| deadline);
}

pub(crate) fn has_deadline() -> bool {
    DEADLINE.get().is_some()
}

pub(crate) fn is_signalled() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Fails once the user has asked this process to stop, or its deadline has passed.
pub(crate) fn check_interrupt() -> Result<()> {
    if is_signalled() || DEADLINE.get().is_some_and(|it| Instant::now() >= *it) {
        return Err(Exit::Interrupted.error("interrupted"));
    }
    Ok(())
}
