//! The user's project: its packages, its settings, and the scratch copy that an audit works in.

mod cargo;
mod cargo_config;
mod cargo_line;
mod config;
mod config_paths;
mod git;
mod layout;
mod leftovers;
mod mutants_config;
mod options;
mod policies;
mod rewrite;
mod scratch;
mod shard;
mod snapshot;
mod test_arguments;
mod tools;
mod tree;
mod workspace;

pub(crate) use cargo::Cargo;
pub(crate) use cargo_config::CargoConfig;
pub(crate) use cargo_line::TestTool;
pub(crate) use config::{MUTANTS_FILE, Settings, read_mutants_config};
pub(crate) use config_paths::ConfigPaths;
pub(crate) use layout::Layout;
pub(crate) use leftovers::note_clean_state;
pub(crate) use mutants_config::MutantsConfig;
pub(crate) use options::{Accepted, Options, parse_percent, parse_seconds};
pub(crate) use rewrite::replace_all;
pub(crate) use scratch::Scratch;
pub(crate) use shard::Shard;
pub(crate) use snapshot::Snapshot;
pub(crate) use test_arguments::{Ignored, TestArguments};
pub(crate) use tools::Tools;
pub(crate) use tree::MUTANTS_FOLDERS;
pub(crate) use workspace::{Packages, Workspace};
