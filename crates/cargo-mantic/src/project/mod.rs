//! The user's project: its packages, its settings, and the scratch copy that an audit works in.

mod cargo;
mod config;
mod options;
mod scratch;
mod snapshot;
mod tree;
mod workspace;

pub(crate) use cargo::{Cargo, Tools};
pub(crate) use config::Settings;
pub(crate) use options::Options;
pub(crate) use scratch::{Layout, Scratch};
pub(crate) use snapshot::Snapshot;
pub(crate) use workspace::{Packages, Workspace};
