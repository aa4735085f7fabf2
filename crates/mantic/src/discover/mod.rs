//! The part of `cargo mantic discover` that runs beside the type, in a generated harness.
//!
//! The command describes each operation as a `Spec`, which holds its code both compiled and as
//! text. So whatever is found by running operations can be written out as Rust.

mod api;
mod guard;
mod lab;
mod limits;
mod mine;
mod names;
mod observed;
mod panics;
mod report;
mod search;
mod shape;
mod states;

/// All that a harness uses.
pub mod harness {
    pub use super::api::{Api, Role, Spec};
    pub use super::guard::{Allocator, enter};
    pub use super::observed::{attempt, clone, plain, show, variant};
    pub use super::search::run;
    pub use super::shape::{Form, Shape};
    pub use crate::engine::frame::Frame;
    pub use crate::engine::table::Takes;
    pub use crate::engine::value::Value;
}
