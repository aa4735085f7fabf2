//! A second, optimised build for the slow tests.
//!
//! A survivor runs every test that it infects, so a few busy tests can take most of an audit's
//! time. If they would, they are built again, optimised and with only the mutants that wait for them.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::time::Duration;

use anyhow::Result;

use crate::build::{BuildFailure, BuildInfo, BuildSubset, Unit};
use crate::events::Stage;
use crate::exec::Suite;
use crate::model::{Slot, TestId};
use crate::process::Policy;
use crate::schedule::DeferredRuns;

/// An optimised build takes about this many times as long as one that is not.
const OPTIMISING_COST: u32 = 4;

#[derive(Debug)]
pub(super) struct Optimised {
    pub subset: BuildSubset,
    pub build: BuildInfo,
}

/// About how long it would take to optimise the programs of the deferred tests.
pub(super) fn build_time(
    build: &BuildInfo,
    suite: &Suite<'_>,
    deferred: &DeferredRuns<'_>,
) -> Duration {
    let programs = deferred
        .tests
        .iter()
        .map(|load| &suite.tests[&load.test.id].program);
    let programs: HashSet<&OsStr> = programs.filter_map(|it| it.path.file_stem()).collect();
    let units = || build.units.iter().flatten();
    let tested = || units().filter(|unit| programs.contains(OsStr::new(&unit.name)));
    let linked: HashSet<&String> = tested().flat_map(|unit| &unit.links).collect();
    let needed = tested().chain(units().filter(|unit| linked.contains(&unit.name)));
    // A crate that is optimised already still gains from the probes of the second build.
    let cost = |unit: &Unit| {
        if unit.is_optimised {
            1
        } else {
            OPTIMISING_COST
        }
    };
    needed
        .filter_map(|unit| Some(unit.time? * cost(unit)))
        .sum()
}

/// `None`, with the first build back in place, unless the new one can stand in for it.
pub(super) fn optimise(
    first: &BuildInfo,
    suite: &mut Suite<'_>,
    deferred: &mut DeferredRuns<'_>,
    policy: &Policy,
    workers: usize,
) -> Result<Option<Optimised>> {
    // A doctest keeps its program.
    let tests = deferred.tests.iter().map(|load| &load.test.id);
    let tests: Vec<&TestId> = tests.filter(|id| !id.is_doctest()).collect();
    let waiting: HashSet<Slot> = deferred.mutants.iter().copied().collect();
    let mutants = first
        .catalog
        .mutants
        .iter()
        .filter(|(slot, _)| waiting.contains(slot));
    let subset = BuildSubset {
        ids: mutants.map(|(_, mutant)| mutant.id.clone()).collect(),
        packages: tests.iter().map(|id| id.package.clone()).collect(),
        targets: tests.iter().map(|id| id.target.cargo_arguments()).collect(),
    };
    let stage = Stage::begin("Optimising", "the slow tests");
    if let Ok((build, made)) = suite.programs.rebuild(Some(&subset), &stage)?
        && waiting.is_subset(&suite.programs.mutants)
        && tests.iter().all(|id| {
            made.iter()
                .any(|path| *path == suite.tests[id].program.path)
        })
        && deferred.time_again(&suite.start(policy, workers)?)?
    {
        return Ok(Some(Optimised { subset, build }));
    }
    tracing::debug!("the optimised build cannot stand in for the first one");
    drop(stage);
    undo(suite)?;
    Ok(None)
}

/// Puts the first build back.
pub(super) fn undo(suite: &mut Suite<'_>) -> Result<()> {
    let stage = Stage::begin("Building", "the tests, with every mutant in them");
    let rebuilt = suite.programs.rebuild(None, &stage)?;
    rebuilt.map(drop).map_err(BuildFailure::into_error)
}
