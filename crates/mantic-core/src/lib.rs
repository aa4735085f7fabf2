//! The checks and the call engine that `mantic` and `mantic-discover` share.
//!
//! This crate is not public API: both users pin its exact version. It has no dependencies, because
//! `cargo mantic discover` builds a copy of it without a registry.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

pub mod check;
#[cfg(feature = "std")]
pub mod compare;
#[cfg(feature = "engine")]
pub mod engine;

/// The folder with this crate's `src`, for the build script that embeds the source files.
#[cfg(feature = "sources")]
pub const PACKAGE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
