//! `cargo mantic merge`.

use std::time::Instant;

use anyhow::Result;

use super::finish::Ending;
use crate::cli::{GlobalArgs, MergeArgs};
use crate::exit::Exit;
use crate::report::{Merger, Report};

pub(super) fn run(global: &GlobalArgs, arguments: &MergeArgs) -> Result<Exit> {
    let started = Instant::now();
    let refused = |cause: String| Exit::BadInput.error(format!("cannot merge: {cause}"));
    let mut merger = Merger::default();
    for folder in &arguments.folders {
        merger.add(folder, Report::load(folder)?).map_err(refused)?;
    }
    let whole = merger.finish().map_err(refused)?;
    // With `-o`, there need be no project.
    let folder = match &global.output {
        Some(folder) => folder.clone(),
        None => global.workspace()?.report_folder(),
    };
    let folder = GlobalArgs::prepare(folder)?;
    Ending::prepare(global, &arguments.gate, &folder, started)?.write_and_summarise(whole)
}
