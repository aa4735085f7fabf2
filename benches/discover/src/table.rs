//! The lists of real bugs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// A bug's fields, by the names of their columns.
pub(crate) type Row = BTreeMap<String, String>;

pub(crate) fn read(folder: &Path) -> Result<Vec<Row>> {
    let table = fs::read_to_string(folder.join("bugs.tsv")).context("cannot read bugs.tsv")?;
    let fields = |line: &str| Vec::from_iter(line.split('\t').map(str::to_owned));
    let mut lines = table.lines().filter(|line| !line.trim().is_empty());
    let columns = fields(lines.next().context("bugs.tsv is empty")?);
    Ok(lines
        .map(|line| columns.iter().cloned().zip(fields(line)).collect())
        .collect())
}
