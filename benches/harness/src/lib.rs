//! What the benchmarks of the command share: projects to measure, and running it on them.

mod mantic;
mod subject;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

pub use crate::mantic::Mantic;
pub use crate::subject::Subject;

/// A file or a folder of this workspace.
pub fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let cannot = || format!("cannot read {}", path.display());
    let bytes = fs::read(path).with_context(cannot)?;
    serde_json::from_slice(&bytes).with_context(cannot)
}
