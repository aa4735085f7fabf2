//! What lets `cargo mantic mutants` stand in for cargo-mutants 27: its command line on the way in,
//! and its `mutants.out` and its lines of text on the way out. The audit between is the usual one.

mod args;
mod folder;
mod outcome;
mod settings;
mod text;

pub(crate) use args::{Annotations, MutantsArgs};
pub(crate) use folder::Folder;
pub(crate) use outcome::{Described, Outcome, Summary};
pub(crate) use settings::{Translation, translate};
pub(crate) use text::{list_files, list_mutants, results};
