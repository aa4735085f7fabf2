//! The part of the search for inputs that runs in a generated harness, linked to the crate under
//! test. This crate is not public API: the command pins its exact version.
//!
//! The harness decides nothing. It reads a [`Batch`] of cases, makes their calls, and writes a
//! [`Record`] of each.

#![deny(unsafe_code)]

mod allocator;
mod coverage;
mod marks;
mod plain;
mod protocol;
mod run;
mod stack;
mod stop;
mod value;

pub use allocator::Allocator;
pub use plain::Plain;
pub use protocol::{Batch, Ending, MarkTable, RESTART_CODE, Record, Step};
pub use run::{Function, absent, run};
pub use stack::{Stack, collected, leak};
pub use value::Value;

/// This crate's files, as (name, text). The first is the root.
#[cfg(feature = "sources")]
pub const SOURCES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("lib.rs")),
    ("allocator.rs", include_str!("allocator.rs")),
    ("coverage.rs", include_str!("coverage.rs")),
    ("marks.rs", include_str!("marks.rs")),
    ("plain.rs", include_str!("plain.rs")),
    ("protocol.rs", include_str!("protocol.rs")),
    ("run.rs", include_str!("run.rs")),
    ("stack.rs", include_str!("stack.rs")),
    ("stop.rs", include_str!("stop.rs")),
    ("value.rs", include_str!("value.rs")),
];
