//! What earlier audits have shown, for as long as it must still hold.
//!
//! A run of a test depends on the functions that it entered, on the paths that it asked about, and
//! on all else that its program was built from. A result is stored under a hash of those, so one
//! that is out of date is never found.
//!
//! - [`Memory`] keeps each run of a test against a mutant.
//! - [`Replay`] keeps the last report, for when nothing at all has changed.

mod environment;
mod footprint;
mod inputs;
mod journal;
mod memory;
mod outline;
mod replay;
mod states;
mod tokens;

pub(crate) use footprint::Footprint;
pub(crate) use inputs::Examinee;
pub(crate) use memory::{Case, Memory, Recollection, TestKey};
pub(crate) use replay::Replay;
