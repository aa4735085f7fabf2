//! Reads what a build has left: its programs and mutants, or the reason that it failed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use cargo_metadata::Artifact;

use super::capture;
use super::catalog::Catalog;
use super::doctests::{DeferredRustdoc, Doctests};
use super::kind::BuildFailure;
use super::messages::{CargoOutput, from_first_error};
use super::plan::FAILURE;
use super::result::{Binaries, BuildInfo};
use super::shared_files;
use super::slots::Slots;
use super::unit::{Unit, is_library};
use crate::exit::Exit;
use crate::project::{Layout, Scratch};
use crate::table::Table;
use crate::{files, secrets};

/// Marks an error that a build from nothing would not have.
#[derive(Debug)]
pub(super) struct DamagedState;

impl fmt::Display for DamagedState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("what an earlier build has left is damaged")
    }
}

pub(super) fn collect(
    scratch: &Scratch,
    output: CargoOutput,
    duration: Duration,
) -> Result<(BuildInfo, Binaries)> {
    let layout = &scratch.layout;
    let records = output.records.iter().map(files::read_json);
    let catalog = Catalog::gather(
        records.collect::<Result<_>>().context(DamagedState)?,
        &scratch.tree,
    )?;
    let runnable = (catalog.mutants.iter()).filter(|(_, mutant)| mutant.exclusion.is_none());
    let mutants = runnable.map(|(slot, _)| *slot).collect();
    let is_freestanding = |artifact: &&Artifact| {
        shared_files::freestanding_mark(layout, &artifact.target.name.replace('-', "_")).exists()
    };
    let freestanding = output.others.iter().filter(is_freestanding);
    let mut info = BuildInfo {
        freestanding: freestanding
            .filter_map(|it| it.executable.clone())
            .collect(),
        catalog,
        units: units_of(&output),
        has_macros: output.others.iter().any(|it| it.target.is_proc_macro()),
        duration,
        ran_while_building: BTreeMap::new(),
        entered_while_building: BTreeSet::new(),
    };
    let mut binaries = Binaries {
        invocations: capture::read_all(&shared_files::captures(layout), "capture")?,
        artifacts: output.artifacts,
        libraries: output.others,
        doctests: Doctests::default(),
        slot_count: Slots::load(layout)?.used,
        mutants,
        is_partial: false,
    };
    read_doctests(layout, &mut info, &mut binaries)?;
    Ok((info, binaries))
}

/// Reads all that compiling the doctests can change.
pub(super) fn read_doctests(
    layout: &Layout,
    info: &mut BuildInfo,
    binaries: &mut Binaries,
) -> Result<()> {
    let table = Table::open(&layout.state("table"))?;
    binaries.doctests = Doctests::read(layout)?;
    info.ran_while_building = table.levels(0..binaries.slot_count)?.into_iter().collect();
    info.entered_while_building = table.entered()?;
    Ok(())
}

/// Compiles the doctests that the last build has left, giving way to any tests that run meanwhile.
pub(crate) fn compile_doctests(scratch: &Scratch) -> Result<()> {
    match DeferredRustdoc::run_all(&scratch.layout)? {
        Some(log) => {
            Err(explain_failure(scratch, CargoOutput::default(), &log, true)?.into_error())
        }
        None => Ok(()),
    }
}

/// The error is for a failure that is not the code's.
pub(super) fn explain_failure(
    scratch: &Scratch,
    cargo: CargoOutput,
    log: &str,
    has_started: bool,
) -> Result<BuildFailure> {
    if let Ok(cause) = files::read(scratch.layout.temporary(FAILURE)) {
        return Err(Exit::Internal.error(cause));
    }

    let output = format!("{}{}", cargo.errors, from_first_error(log).trim_end());
    let output = secrets::mask(&output.replace(scratch.tree.as_str(), scratch.original.as_str()));
    let exhaustion_signs = ["No space left on device", "Disk quota exceeded", "SIGKILL"];
    if exhaustion_signs.iter().any(|sign| output.contains(sign)) {
        return Err(Exit::Internal.error(format!(
            "the build ran out of disk space or memory:\n\n{output}"
        )));
    }
    if !has_started {
        return Err(Exit::BadInput.error(format!("Cargo cannot start the build:\n\n{output}")));
    }
    Ok(BuildFailure::Rejected {
        output,
        places: cargo.error_places,
        crates: cargo.failed_crates,
    })
}

fn units_of(cargo: &CargoOutput) -> Option<Vec<Unit>> {
    let is_local = |artifact: &&Artifact| artifact.package_id.repr.starts_with("path+");
    let libraries = cargo
        .others
        .iter()
        .filter(is_local)
        .filter(|artifact| is_library(&artifact.target));
    let mut units: Vec<Unit> = libraries
        .chain(&cargo.artifacts)
        .map(Unit::of)
        .collect::<Option<_>>()?;
    units.sort_by(|a, b| a.name.cmp(&b.name));
    // Links are known by name, and in Cargo's newer layout a program's name has no hash.
    let is_ambiguous = units.windows(2).any(|pair| pair[0].name == pair[1].name);
    (!is_ambiguous).then_some(units)
}
