//! One `cargo test` that builds every mutant, and hands over the tests instead of running them.
//!
//! Cargo does the work, with this program standing in for three of its tools: see [`wrappers`].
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
mod runtime;
mod shared_files;
mod slots;
mod unit;
mod variables;
mod version;
mod wrappers;

pub(crate) use builder::{Builder, Confined};
pub(crate) use capture::{Doctest, TestInvocation};
pub(crate) use catalog::Catalog;
pub(crate) use doctests::Doctests;
pub(crate) use goal::{BuildFailure, BuildKind, BuildSubset, Built};
pub(crate) use unit::Unit;
pub(crate) use wrappers::run_wrapper;
