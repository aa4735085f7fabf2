//! `cargo mantic merge`.

use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;

use super::ending;
use crate::cli::{MergeArgs, Place};
use crate::exit::Exit;
use crate::report::{self, Report};

pub(super) fn run(place: &Place, arguments: &MergeArgs) -> Result<Exit> {
    let started = Instant::now();
    let mut shards: Vec<(&Utf8Path, Report)> = Vec::new();
    for folder in &arguments.folders {
        shards.push((folder, Report::load(folder)?));
    }
    let whole = report::merge(shards)
        .map_err(|cause| Exit::BadInput.error(format!("cannot merge: {cause}")))?;
    // With `-o`, there need be no project.
    let folder = match &place.output {
        Some(folder) => folder.clone(),
        None => place.workspace()?.report_folder(),
    };
    let folder = Place::prepare(folder)?;
    ending::conclude(whole, &folder, &arguments.gate, started)
}
