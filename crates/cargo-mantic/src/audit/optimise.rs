//! A second, optimised build for the slow tests.
//!
//! A survivor runs every test that it infects, so a few busy tests can take most of an audit's
//! time. If they would, they are built again, optimised and with only the mutants that wait for them.
//! So are the tests that seem to hang, since a hang is sure far sooner in optimised code.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::build::{BuildFailure, BuildInfo, BuildSubset, Unit};
use crate::events::Stage;
use crate::exec::{Jobs, Suite};
use crate::model::{Slot, TestId};
use crate::process::Policy;
use crate::schedule::DeferredRuns;

/// An optimised build takes about this many times as long as one that is not.
const OPTIMISING_COST: u32 = 4;

/// At most how many times slower than a build without probes the first build and the second run,
/// for a profile that does not optimise and for one that does. In unoptimised code, probes were
/// measured to slow a tight loop 2 to 17 times. Optimising more than makes up for that.
const SLOWDOWNS: [u32; 2] = [20, 1];
const SLOWDOWNS_IF_OPTIMISED: [u32; 2] = [40, 8];

fn slowdowns(build: &BuildInfo) -> [u32; 2] {
    match build.units.iter().flatten().any(|unit| unit.is_optimised) {
        true => SLOWDOWNS_IF_OPTIMISED,
        false => SLOWDOWNS,
    }
}

/// Tells each program its slowdown. Those at `optimised` are from the second build.
pub(super) fn set_slowdowns(build: &BuildInfo, suite: &Suite<'_>, optimised: &[Utf8PathBuf]) {
    let [first, second] = slowdowns(build);
    for program in suite.tests.values().map(|test| &test.program) {
        let is_optimised = optimised.iter().any(|path| *path == program.path);
        program
            .slowdown
            .store(if is_optimised { second } else { first }, Ordering::Relaxed);
    }
}

pub(super) fn is_worthwhile(
    build: &BuildInfo,
    suite: &Suite<'_>,
    deferred: &DeferredRuns<'_>,
) -> bool {
    let [first, second] = slowdowns(build);
    deferred.repay_optimising(build_time(build, suite, deferred), first - second)
}

/// About how long it would take to optimise the programs of the deferred tests.
fn build_time(build: &BuildInfo, suite: &Suite<'_>, deferred: &DeferredRuns<'_>) -> Duration {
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

/// Puts the first build back in place, unless the new one can stand in for it.
pub(super) fn optimise(
    first: &BuildInfo,
    suite: &mut Suite<'_>,
    deferred: &mut DeferredRuns<'_>,
    policy: &Policy,
    jobs: Jobs,
) -> Result<()> {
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
    if let Ok(made) = suite.programs.rebuild(Some(&subset), &stage)?
        && waiting.is_subset(&suite.programs.mutants)
        && tests.iter().all(|id| {
            made.iter()
                .any(|path| *path == suite.tests[id].program.path)
        })
        && deferred.time_again(&suite.start(policy, jobs)?)?
    {
        set_slowdowns(first, suite, &made);
        return Ok(());
    }
    tracing::debug!("the optimised build cannot stand in for the first one");
    drop(stage);
    undo(first, suite)
}

/// Puts the first build back, if it has been replaced.
pub(super) fn undo(first: &BuildInfo, suite: &mut Suite<'_>) -> Result<()> {
    if suite.programs.is_partial {
        let stage = Stage::begin("Building", "the tests, with every mutant in them");
        suite
            .programs
            .rebuild(None, &stage)?
            .map_err(BuildFailure::into_error)?;
        set_slowdowns(first, suite, &[]);
    }
    Ok(())
}
