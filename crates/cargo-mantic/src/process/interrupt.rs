//! Ctrl-C and its like, which must not end this process before it has ended its children.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::Result;

use super::system;
use crate::exit::Exit;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal only makes [`check_interrupt`] fail.
pub(crate) fn catch_interrupts() -> Result<()> {
    for signal in system::ending_signals() {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

/// Fails once the user has asked this process to stop.
pub(crate) fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Exit::Interrupted.error("interrupted"));
    }
    Ok(())
}
