//! The instrumented build, and the runs of its tests with no mutant active.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;

use super::optimise;
use super::session::Session;
use super::unprobed::BrokenByProbes;
use super::warnings::{self, Warnings};
use crate::build::{self, BuildInfo, BuildKind, Builder};
use crate::events::Stage;
use crate::exec::{Suite, TestFilter};
use crate::model::{Baseline, FailingTest, Slot, TestId, TestReach};
use crate::process::Policy;
use crate::schedule::{Measurements, Spared};
use crate::text::count;

#[derive(Debug)]
pub(super) struct Measured<'b> {
    pub build: BuildInfo,
    pub suite: Suite<'b>,
    pub baseline: Baseline,
    pub failing: Vec<FailingTest>,
    /// What mutants may do, given what the tests have done without them.
    pub policy: Policy,
}

/// Builds the tests and runs them, while the doctests compile. Then runs the doctests. A test that
/// fails is taken from `broken`, if it is there. Otherwise it is in the baseline only if the session
/// expects failures.
pub(super) fn measure<'b>(
    session: &Session<'_>,
    builder: &'b mut Builder<'_>,
    filter: &TestFilter,
    mut broken: BrokenByProbes,
    warnings: &mut Warnings,
) -> Result<Measured<'b>> {
    let (options, scratch) = (session.options(), &session.scratch);
    let (mut build, programs) = session.build(builder, BuildKind::Instrumented, warnings)?;
    let (policy, jobs) = (scratch.policies.for_unmutated_code(), session.jobs());
    let spared = Spared {
        // Few tests have to do with a diff, but any may catch a mutant that has a build of its own.
        unrelated_tests: session.selection.lines.is_some()
            && !options.compile_time
            && !session.has_own_macros(),
        // Only a second run shows that a test is steady, which `reduce` needs to know.
        long_tests: !options.matrix,
    };
    let mut measurements = Measurements {
        spared,
        ..session.measurements()
    };
    let mut run_unmutated = |suite: &Suite<'_>, doctests: bool| -> Result<()> {
        let tests = suite.tests.keys().filter(|id| id.is_doctest() == doctests);
        let (mut groups, tests): (Vec<TestId>, Vec<TestId>) =
            tests.cloned().partition(TestId::is_group);
        if tests.is_empty() {
            return Ok(());
        }
        let what = count(tests.len(), if doctests { "doctest" } else { "test" });
        let stage = Stage::counted("Running", &format!("{what} without mutants"), tests.len());
        let pool = suite.start(&policy, jobs)?;
        measurements.take(&pool, &tests, &stage)?;
        // Tests that run one after another are steadier, so that group is tried first.
        groups.reverse();
        let mended = measurements.try_groups(&pool, &groups, &stage)?;
        warnings.extend(mended.iter().map(warnings::about_test_that_needs_others));
        // Tests that pass alone may still fail in one process, as `cargo test` runs them.
        if session.expects_failures && measurements.failing.is_empty() {
            measurements.find_failing_groups(&pool, &groups, &stage)?;
        }
        Ok(())
    };
    let mut suite = thread::scope(|scope| -> Result<Suite<'b>> {
        let compiling = scope.spawn(|| build::compile_doctests(scratch));
        let suite = Suite::list(programs, filter, &policy, jobs)?;
        run_unmutated(&suite, false)?;
        let _stage = (!compiling.is_finished()).then(|| Stage::begin("Building", "the doctests"));
        compiling
            .join()
            .unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok(suite)
    })?;
    suite.add_doctests(&mut build)?;
    run_unmutated(&suite, true)?;

    let Measurements {
        mut passing,
        mut failing,
        ..
    } = measurements;
    failing.append(&mut suite.broken);
    for FailingTest { id, .. } in failing.extract_if(.., |test| broken.ids.contains(&test.id)) {
        warnings.extend([warnings::about_test_broken_by_probes(&id)]);
        let plain = broken.baselines.extract_if(.., |test| test.id == id);
        passing.extend(plain.map(|test| (test, TestReach::new(&[]))));
    }
    if session.expects_failures {
        passing.extend(
            failing
                .iter_mut()
                .filter_map(|test| Some(*test.measured.take()?)),
        );
    }
    if options.foreign.only_own_tests {
        let mutants = build.catalog.mutants.iter();
        let packages: HashMap<Slot, &str> =
            mutants.map(|(slot, it)| (*slot, &*it.package)).collect();
        for (test, reach) in &mut passing {
            reach.retain(|slot| packages.get(&slot) == Some(&&*test.id.package));
        }
    }
    optimise::set_slowdowns(&build, &suite, &[]);
    warnings.extend(warnings::about_skips(&options.skip, &suite.used_skips));
    if passing.is_empty() && failing.is_empty() {
        warnings.extend([warnings::NO_TESTS.to_owned()]);
    }
    Ok(Measured {
        build,
        baseline: Baseline::new(passing, suite.programs.slot_count),
        failing,
        policy: scratch.policies.for_mutants(&suite.changed_paths()),
        suite,
    })
}

impl<'b> Measured<'b> {
    /// Gives up the build, so that another can start.
    pub(super) fn into_failing(self) -> Vec<FailingTest> {
        self.failing
    }

    pub(super) fn unless_failing(self) -> Result<Measured<'b>> {
        match self.failing.as_slice() {
            [] => Ok(self),
            failing => Err(warnings::failing_tests(failing)),
        }
    }
}
