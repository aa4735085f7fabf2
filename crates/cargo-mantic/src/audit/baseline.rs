//! The instrumented build, and the runs of its tests with no mutant active.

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
use crate::model::{Baseline, FailingTest, TestId, TestReach};
use crate::process::Policy;
use crate::schedule::Measurements;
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

/// Builds the tests and runs them, while the doctests compile. Then runs the doctests. The tests
/// in `broken` have been measured already.
pub(super) fn measure<'b>(
    session: &Session<'_>,
    builder: &'b mut Builder<'_>,
    filter: &TestFilter,
    broken: BrokenByProbes,
    warnings: &mut Warnings,
) -> Result<Measured<'b>> {
    let (options, scratch) = (session.options(), &session.scratch);
    let (mut build, programs) = session.build(builder, BuildKind::Instrumented, warnings)?;
    let (policy, jobs) = (scratch.policies.for_unmutated_code(), session.jobs());
    let mut measurements = Measurements {
        // Few tests have to do with a diff, but any may catch a mutant that has a build of its own.
        spares_unrelated_tests: session.selection.lines.is_some() && !options.compile_time,
        ..session.measurements()
    };
    let mut run_unmutated = |suite: &Suite<'_>, doctests: bool| -> Result<()> {
        let tests = suite.tests.keys().filter(|id| id.is_doctest() == doctests);
        let tests: Vec<TestId> = tests
            .filter(|id| !broken.ids.contains(id))
            .cloned()
            .collect();
        if tests.is_empty() {
            return Ok(());
        }
        let what = count(tests.len(), if doctests { "doctest" } else { "test" });
        let stage = Stage::counted("Running", &format!("{what} without mutants"), tests.len());
        measurements.take(&suite.start(&policy, jobs)?, &tests, &stage)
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
    suite.add_doctests(&mut build, filter)?;
    run_unmutated(&suite, true)?;

    let Measurements {
        mut passing,
        mut failing,
        ..
    } = measurements;
    failing.extend(
        suite
            .broken
            .drain(..)
            .filter(|test| !broken.ids.contains(&test.id)),
    );
    passing.extend(
        broken
            .baselines
            .into_iter()
            .map(|test| (test, TestReach::new(&[]))),
    );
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
