//! What the audit tells the programs that Cargo runs for it.
//!
//! Every crate of the workspace lists the plan's file among its inputs, so Cargo rebuilds them
//! when the plan changes, and only them.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::mutate::{Rules, Selection};
use crate::project::{Layout, Tools};

/// The variable that holds the scratch folder.
pub(super) const SCRATCH_VARIABLE: &str = "MANTIC_SCRATCH";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    /// Differs between builds of this program.
    pub version: String,
    pub tools: Tools,
    /// The root of the workspace's copy.
    pub tree: Utf8PathBuf,
    /// False to build the source as it is.
    pub probes: bool,
    /// The root files of the crates to mutate, relative to the tree.
    pub roots: Vec<Utf8PathBuf>,
    pub rules: Rules,
    pub selection: Selection,
}

impl Plan {
    pub(super) fn path(layout: &Layout) -> Utf8PathBuf {
        layout.state("plan.json")
    }
}
