//! Decides whether a check runs now: its kind must be on, and no other check may be running.

pub use imp::begin;
#[cfg(feature = "std")]
pub use {super::pause::Pause, imp::is_on};

use super::kind::Kind;

/// [`begin`], out of line, for a condition that asks only once it has failed.
#[cold]
#[inline(never)]
pub fn begin_report(kind: Kind) -> Option<impl Sized> {
    begin(kind)
}

#[cfg(feature = "std")]
mod imp {
    use core::sync::atomic::{AtomicU8, Ordering};

    use crate::check::kind::{self, Kind};
    use crate::check::pause::Pause;

    /// The kinds that are on, with `READ` added once the environment has been read.
    static KINDS: AtomicU8 = AtomicU8::new(0);
    const READ: u8 = 1 << 7;

    /// Starts a check of this kind, unless it must not run.
    #[inline(always)]
    pub fn begin(kind: Kind) -> Option<Pause> {
        if is_on(kind) { Pause::begin() } else { None }
    }

    /// Whether `MANTIC_ORACLES` allows this kind.
    #[inline(always)]
    pub fn is_on(kind: Kind) -> bool {
        KINDS.load(Ordering::Relaxed) & kind as u8 != 0 || read_kinds() & kind as u8 != 0
    }

    #[cold]
    fn read_kinds() -> u8 {
        let known = KINDS.load(Ordering::Relaxed);
        if known & READ != 0 {
            return known;
        }
        // Reading allocates, and the allocator may have contracts of its own.
        let Some(_pause) = Pause::begin() else {
            return 0;
        };
        let kinds = match std::env::var_os("MANTIC_ORACLES") {
            None => kind::ALL,
            Some(list) => match kind::parse(&list.to_string_lossy()) {
                Ok(kinds) => kinds,
                Err(word) => panic!("{}, but it has `{word}`", kind::BAD_LIST),
            },
        };
        KINDS.store(kinds | READ, Ordering::Relaxed);
        kinds
    }
}

/// A global flag would let one thread or interrupt hide the violations of another, so without
/// `std` nothing is paused.
#[cfg(not(feature = "std"))]
mod imp {
    use crate::check::kind::{self, Kind};

    const KINDS: u8 = match option_env!("MANTIC_ORACLES") {
        None => kind::ALL,
        Some(list) => match kind::parse(list) {
            Ok(kinds) => kinds,
            Err(_) => panic!("{}", kind::BAD_LIST),
        },
    };

    /// Starts a check of this kind, unless it must not run.
    #[inline(always)]
    pub fn begin(kind: Kind) -> Option<()> {
        (KINDS & kind as u8 != 0).then_some(())
    }
}
