//! The user's project: its packages, its settings, and the scratch copy that an audit works in.

mod cargo;
mod config;
mod config_paths;
mod git;
mod layout;
mod leftovers;
mod options;
mod policies;
mod rewrite;
mod scratch;
mod shard;
mod snapshot;
mod tree;
mod workspace;

pub(crate) use cargo::{Cargo, Tools};
pub(crate) use config::Settings;
pub(crate) use config_paths::ConfigPaths;
pub(crate) use layout::Layout;
pub(crate) use leftovers::note_clean_state;
pub(crate) use options::{Accepted, Options, parse_percent, parse_seconds};
pub(crate) use rewrite::replace_all;
pub(crate) use scratch::Scratch;
pub(crate) use shard::Shard;
pub(crate) use snapshot::Snapshot;
pub(crate) use workspace::{Packages, Workspace};
