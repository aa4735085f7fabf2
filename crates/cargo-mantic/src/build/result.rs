//! What comes of a build.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use mantic_runtime::table::InfectionLevel;

use super::capture::TestInvocation;
use super::catalog::Catalog;
use super::doctests::Doctests;
use super::unit::Unit;
use crate::model::Slot;
use crate::mutate::EntryProbe;

/// The facts about a build, which stay true after the next one.
#[derive(Debug)]
pub(crate) struct BuildInfo {
    pub catalog: Catalog,
    /// The mutants whose code ran inside the compiler or a build script.
    pub ran_while_building: BTreeMap<Slot, InfectionLevel>,
    /// The hash buckets of the functions that ran there.
    pub entered_while_building: BTreeSet<u16>,
    /// The local libraries and test programs, by name. `None` if one of them is not accounted for.
    pub units: Option<Vec<Unit>>,
    /// Whether the build has procedural macros.
    pub has_macros: bool,
    /// The programs that run no constructors, so that their probes do nothing.
    pub freestanding: Vec<Utf8PathBuf>,
    pub duration: Duration,
}

impl BuildInfo {
    /// The bodies in `file` that have an entry probe, once for each crate that compiles them.
    pub(crate) fn entry_probes(&self, file: &Utf8Path) -> impl Iterator<Item = &EntryProbe> {
        let units = self.units.iter().flatten();
        units.filter_map(move |unit| unit.files.get(file)).flatten()
    }

    /// The hash bucket of the innermost function with an entry probe around byte `offset` of `file`.
    pub(crate) fn function_bucket(&self, file: &Utf8Path, offset: usize) -> Option<u16> {
        let bodies = self.entry_probes(file);
        let around = bodies.filter(|body| body.braces.contains(&offset));
        Some(around.min_by_key(|body| body.braces.len())?.bucket)
    }
}

/// The test programs that a build has left on disk, until the next one overwrites them.
#[derive(Debug)]
pub(crate) struct Binaries {
    pub invocations: Vec<TestInvocation>,
    pub artifacts: Vec<Artifact>,
    /// What the build has made that is no test program.
    pub libraries: Vec<Artifact>,
    pub doctests: Doctests,
    pub slot_count: u32,
    /// The mutants that can be activated.
    pub mutants: HashSet<Slot>,
    /// Whether some programs have been built again, with only some mutants.
    pub is_partial: bool,
}
