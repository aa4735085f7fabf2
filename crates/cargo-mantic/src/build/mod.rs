//! One `cargo test` that builds every mutant, and hands over the tests instead of running them.
//!
//! Cargo does the work, with this program standing in for three of its tools: see [`roles`].
//! This file is the audit's own side, which writes the [`plan`] and reads the [`record`]s.

mod builder;
mod capture;
mod catalog;
mod declared;
mod doctests;
mod environment;
mod goal;
mod harvest;
mod messages;
mod plan;
mod record;
mod roles;
mod runtime;
mod slots;
mod unit;
mod variables;
mod version;

pub(crate) use builder::{Builder, Confined};
pub(crate) use capture::{Capture, Doctest};
pub(crate) use catalog::Catalog;
pub(crate) use doctests::Doctests;
pub(crate) use goal::{Built, Focus, Goal, Unbuilt};
pub(crate) use roles::play_role;
pub(crate) use unit::Unit;
