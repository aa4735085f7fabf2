//! One `cargo test` that builds every mutant, and hands over the tests instead of running them.
//!
//! Cargo does the work, with this program standing in for three of its tools: see [`wrappers`].
//! This file is the audit's own side, which writes the [`plan`] and reads the [`record`]s.

mod builder;
mod capture;
mod catalog;
mod collect;
mod declared;
mod doctests;
mod environment;
mod expansions;
mod kind;
mod messages;
mod plan;
mod plan_inputs;
mod record;
mod result;
mod roots;
mod runtime;
mod runtime_flags;
mod shared_files;
mod slots;
mod stamps;
mod targets;
mod unit;
mod variables;
mod version;
mod wrappers;

pub(crate) use builder::{BuildResult, Builder, Confined, Optimised, Programs};
pub(crate) use capture::TestInvocation;
pub(crate) use catalog::Catalog;
pub(crate) use collect::compile_doctests;
pub(crate) use expansions::{ENDLESS_MACRO, Expansions, Product};
pub(crate) use kind::{BuildFailure, BuildKind, BuildSubset, Effort};
pub(crate) use result::BuildInfo;
pub(crate) use unit::Unit;
pub(crate) use wrappers::run_wrapper;
