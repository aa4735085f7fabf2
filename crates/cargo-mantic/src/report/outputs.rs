//! `outputs.json`: what each mutant's deciding run printed, for `show`.
//!
//! The file is internal. It stands apart so that `report.json` can be shared without the output of
//! tests, and it is never needed to read a report.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::files;

const FILE_NAME: &str = "outputs.json";

/// By the mutant's id.
pub(crate) type Outputs = BTreeMap<String, RunOutput>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunOutput {
    pub test: String,
    pub text: String,
}

pub(super) fn save(outputs: &Outputs, folder: &Utf8Path) -> Result<()> {
    files::write_json(folder.join(FILE_NAME), outputs)
}

pub(super) fn load(folder: &Utf8Path) -> Outputs {
    files::read_json(folder.join(FILE_NAME)).unwrap_or_default()
}
