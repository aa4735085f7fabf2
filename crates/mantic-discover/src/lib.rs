//! The part of `cargo mantic discover` that runs in a generated harness, linked to the type under
//! test. This crate is not public API: the command pins its exact version.
//!
//! The command describes each operation as a [`Spec`], which holds the operation's code both
//! compiled and as text. Whatever the search finds by running operations can therefore be printed
//! as Rust. The search starts at [`run`].

#![deny(unsafe_code)]

mod api;
mod budget;
mod executor;
mod limits;
mod mine;
mod names;
mod objects;
mod observed;
mod panics;
mod randomness;
mod report;
mod search;
mod shape;
mod watchdog;

pub use api::{Api, Role, Spec};
pub use mantic_core::engine::script::{fill, tuple};
pub use mantic_core::engine::{Frame, Receiver, Value, skip_call};
pub use observed::{attempt, clone, plain, show, variant};
pub use randomness::fill_repeatably;
pub use report::SORTED_HELPER;
pub use search::run;
pub use shape::{BOUNDS, Shape, Template};
pub use watchdog::{Allocator, enter};

/// The source files of this crate and of `mantic-core`, as (`PACKAGE/src/PATH`, text). The command
/// builds each harness from these, so that it needs no registry.
#[cfg(feature = "sources")]
pub const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
