//! A forked copy of the process, which can compute and read but cannot have an effect.
//!
//! This crate is not public API: `mantic` pins its exact version. It exists so that `mantic` has no
//! `unsafe` code of its own. It guards against accidents, not against hostile code.

use std::time::Duration;

cfg_select! {
    all(
        target_os = "linux",
        target_endian = "little",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        not(miri),
    ) => {
        mod filter;
        mod inherited;
        mod process;
        pub use process::{confine, exit, fork, is_child, send};
    }
    _ => {
        mod unsupported;
        pub use unsupported::{confine, exit, fork, is_child, send};
    }
}

/// How long a confined child may run. It may spin on a flag that only a lost thread would set.
pub const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The side of a [`fork`] on which the code goes on.
#[derive(Debug)]
pub enum Fork {
    /// The copy. It has the calling thread alone, and must end by [`exit`].
    Child,
    /// The original, after the copy has ended.
    Parent {
        /// What the child gave to [`send`].
        output: Vec<u8>,
        /// How the child ended.
        ending: Ending,
    },
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It ended by itself.
    Exited,
    /// It was stopped at a system call that could have had an effect.
    Refused,
    /// It began to wait for another thread. A later fork may find the lock free.
    Blocked,
    /// It ran for longer than [`TIME_LIMIT`].
    TimedOut,
    /// A signal ended it, as one does after a write to shared memory.
    Crashed,
}
