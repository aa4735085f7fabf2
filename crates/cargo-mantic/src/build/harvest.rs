//! Reads what a build has left: its programs and mutants, or the reason that it failed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::Artifact;

use super::capture;
use super::catalog::Catalog;
use super::doctests::Doctests;
use super::goal::{BuildFailure, Built};
use super::messages::{Heard, from_first_error};
use super::plan::FAILURE;
use super::slots::Slots;
use super::unit::{Unit, is_library};
use crate::exit::Exit;
use crate::project::{Layout, Scratch};
use crate::table::Table;
use crate::{files, secrets};

pub(super) fn collect(scratch: &Scratch, heard: Heard, duration: Duration) -> Result<Built> {
    let layout = &scratch.layout;
    let records = heard
        .records
        .iter()
        .map(files::read_json)
        .collect::<Result<_>>()?;
    let is_macro = |artifact: &Artifact| artifact.target.is_proc_macro();
    let mut built = Built {
        catalog: Catalog::gather(records, &scratch.tree)?,
        captures: capture::read_all(&layout.temporary("captures"), "capture")?,
        units: units_of(&heard),
        has_macros: heard.others.iter().any(is_macro),
        artifacts: heard.artifacts,
        slot_count: Slots::load(layout)?.used,
        duration,
        doctests: Doctests::default(),
        ran_while_building: BTreeMap::new(),
        entered_while_building: BTreeSet::new(),
    };
    add_doctests(layout, &mut built)?;
    Ok(built)
}

/// Reads all that compiling the doctests can change.
pub(super) fn add_doctests(layout: &Layout, built: &mut Built) -> Result<()> {
    let table = Table::open(&layout.state("table"))?;
    built.doctests = Doctests::read(layout)?;
    built.ran_while_building = table.marks(0..built.slot_count)?.into_iter().collect();
    built.entered_while_building = table.entered()?;
    Ok(())
}

/// The error is for a failure that is not the code's.
pub(super) fn explain_failure(
    scratch: &Scratch,
    heard: Heard,
    log: &str,
    has_started: bool,
) -> Result<BuildFailure> {
    if let Ok(cause) = files::read(scratch.layout.temporary(FAILURE)) {
        return Err(Exit::Internal.error(cause));
    }

    let output = format!("{}{}", heard.errors, from_first_error(log).trim_end());
    let output = secrets::mask(&output.replace(scratch.tree.as_str(), scratch.original.as_str()));
    let signs_of_want = ["No space left on device", "Disk quota exceeded", "SIGKILL"];
    if signs_of_want.iter().any(|sign| output.contains(sign)) {
        return Err(Exit::Internal.error(format!(
            "the build ran out of disk space or memory:\n\n{output}"
        )));
    }
    if !has_started {
        return Err(Exit::BadInput.error(format!("Cargo cannot start the build:\n\n{output}")));
    }
    Ok(BuildFailure::Rejected {
        output,
        places: heard.error_places,
    })
}

fn units_of(heard: &Heard) -> Option<Vec<Unit>> {
    let is_local = |artifact: &&Artifact| artifact.package_id.repr.starts_with("path+");
    let libraries = heard
        .others
        .iter()
        .filter(is_local)
        .filter(|artifact| is_library(&artifact.target));
    let mut units: Vec<Unit> = libraries
        .chain(&heard.artifacts)
        .map(Unit::of)
        .collect::<Option<_>>()?;
    units.sort_by(|a, b| a.name.cmp(&b.name));
    Some(units)
}
