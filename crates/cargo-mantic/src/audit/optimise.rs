//! A second, optimised build for the slow tests.
//!
//! A survivor runs every test that it infects, so a few busy tests can take most of an audit's
//! time. If they would, they are built again, optimised and with only the mutants that wait for them.
//! So are the tests that seem to hang, since a hang is sure far sooner in optimised code.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;

use crate::build::{BuildFailure, BuildInfo, BuildSubset, Effort, Unit};
use crate::events::Stage;
use crate::exec::{Jobs, Suite};
use crate::model::{Slot, TestId};
use crate::process::Policy;
use crate::schedule::{DeferredRuns, TestLoad};

/// An optimised build takes about this many times as long as one that is not.
const OPTIMISING_COST: u32 = 2;
const TIME_FOR_A_DOCTEST: Duration = Duration::from_millis(400);

/// A thorough build pays if a quick one would save this many times its own time in busy runs.
const THOROUGH_GAIN: u32 = 6;

/// At most how many times slower than a build without probes the first build and the second run,
/// for a profile that does not optimise and for one that does. In unoptimised code, probes were
/// measured to slow a loop of nothing but operators 25 to 60 times. Optimising makes up for that.
const SLOWDOWNS: [u32; 2] = [60, 1];
const SLOWDOWNS_IF_OPTIMISED: [u32; 2] = [40, 8];

fn slowdowns(build: &BuildInfo) -> [u32; 2] {
    match build.units.iter().flatten().any(|unit| unit.is_optimised) {
        true => SLOWDOWNS_IF_OPTIMISED,
        false => SLOWDOWNS,
    }
}

/// Tells each program its slowdown. Those at `optimised` are from the second build.
pub(super) fn set_slowdowns(build: &BuildInfo, suite: &Suite<'_>, optimised: &[PathBuf]) {
    let [first, second] = slowdowns(build);
    for program in suite.tests.values().map(|test| &test.program) {
        let is_optimised = optimised.contains(&program.path);
        program
            .slowdown
            .store(if is_optimised { second } else { first }, Ordering::Relaxed);
    }
}

/// What to optimise for the deferred runs: the programs that repay their own builds. `None` unless
/// together they also repay those of the libraries.
pub(super) fn worthwhile_subset(
    build: &BuildInfo,
    suite: &Suite<'_>,
    deferred: &DeferredRuns<'_>,
) -> Option<BuildSubset> {
    let [first, second] = slowdowns(build);
    let mut programs: BTreeMap<&Path, (Vec<&TestId>, Duration)> = BTreeMap::new();
    for load in &deferred.tests {
        let (tests, saved) = programs
            .entry(&suite.tests[&load.test.id].program.path)
            .or_default();
        tests.push(&load.test.id);
        *saved += load.saved_in_busy_runs() + load.saved_in_hangs(first - second);
    }
    let units = || build.units.iter().flatten();
    let (mut tests, mut gain, mut linked) = (Vec::new(), Duration::ZERO, HashSet::new());
    let mut program_time = Duration::ZERO;
    for (path, (own, saved)) in programs {
        let unit = units().find(|it| path.file_stem() == Some(it.name.as_ref()));
        let cost = if own[0].is_doctest() {
            Some(TIME_FOR_A_DOCTEST)
        } else {
            unit.and_then(time_to_optimise)
        };
        if let Some(cost) = cost.filter(|it| *it <= saved) {
            gain += saved - cost;
            program_time += cost;
            tests.extend(own);
            match unit {
                Some(unit) => linked.extend(&unit.links),
                None => linked.extend(units().filter(|it| it.is_library).map(|it| &it.name)),
            }
        }
    }
    let libraries = units().filter(|unit| linked.contains(&unit.name));
    let library_time: Duration = libraries.filter_map(time_to_optimise).sum();
    if gain <= library_time {
        return None;
    }
    let busy_time: Duration = deferred
        .tests
        .iter()
        .map(TestLoad::saved_in_busy_runs)
        .sum();
    let effort = match busy_time > THOROUGH_GAIN * (library_time + program_time) {
        true => Effort::Thorough,
        false => Effort::Quick,
    };
    let slots: BTreeSet<Slot> = deferred.mutants.iter().copied().collect();
    let mutants = build
        .catalog
        .mutants
        .iter()
        .filter(|(slot, _)| slots.contains(slot));
    let (doctests, others): (Vec<&TestId>, Vec<&TestId>) =
        tests.iter().partition(|it| it.is_doctest());
    Some(BuildSubset {
        ids: mutants.map(|(_, mutant)| mutant.id.clone()).collect(),
        packages: tests.iter().map(|id| id.package.clone()).collect(),
        targets: others
            .iter()
            .map(|id| id.target.cargo_arguments())
            .collect(),
        doctests: doctests
            .iter()
            .map(|id| id.case_name().to_owned())
            .collect(),
        slots,
        effort,
    })
}

/// A crate that is optimised already still gains from the probes of the second build.
fn time_to_optimise(unit: &Unit) -> Option<Duration> {
    Some(
        unit.time?
            * if unit.is_optimised {
                1
            } else {
                OPTIMISING_COST
            },
    )
}

/// Puts the first build back in place, unless the new one can stand in for it.
pub(super) fn optimise(
    first: &BuildInfo,
    suite: &mut Suite<'_>,
    subset: &BuildSubset,
    deferred: &mut DeferredRuns<'_>,
    policy: &Policy,
    jobs: Jobs,
) -> Result<()> {
    let stage = Stage::begin("Optimising", "the slow tests");
    if let Ok(made) = suite.optimise(subset, &stage)?
        && deferred
            .mutants
            .iter()
            .all(|it| suite.programs.mutants.contains(it))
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
            .undo_optimising(&stage)?
            .map_err(BuildFailure::into_error)?;
        set_slowdowns(first, suite, &[]);
    }
    Ok(())
}
