//! Builds without probes: the slow way to test a mutant, for those that have no other.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::mutant_runs::MutantRuns;
use super::session::Session;
use super::warnings;
use crate::build::{BuildFailure, BuildKind, BuildResult, Builder, Confined};
use crate::events::Stage;
use crate::exec::{Suite, TestFilter};
use crate::model::{FailingTest, MutantResult, TestId, TestIdx};
use crate::mutate::Mutant;
use crate::process::{Concurrency, Launcher, Policy, ResourceLimits};
use crate::schedule;
use crate::text::count;
use crate::verdict::{MutantFacts, OwnBuild, catch_by_compiling};

/// No file that a compiler writes comes near this.
const LARGEST_BUILT_FILE: u64 = 8 << 30;

/// What a mutant's own build is compared with: a build without probes, and without a mutant.
#[derive(Debug)]
struct PlainBaseline<'a> {
    runs: &'a MutantRuns<'a>,
    filter: &'a TestFilter,
    /// The tests that pass there, and in the instrumented build.
    trusted: BTreeMap<&'a TestId, TestIdx>,
    /// What a mutant's build may do.
    build_policy: Policy,
}

/// Returns the tests in `failing` if they all pass without probes. Any other ends the audit.
pub(super) fn broken_by_instrumentation(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    mut failing: Vec<FailingTest>,
) -> Result<Vec<TestId>> {
    let _stage = Stage::begin("Checking", "whether the failing tests pass without probes");
    let built = builder.build(BuildKind::Plain { doctests: true }, None)?;
    let tests = failing.iter().map(|test| test.id.clone()).collect();
    let passing = passing(session, built, filter, tests, session.options().timeout)?;
    failing.retain(|test| !passing.contains(&test.id));
    if !failing.is_empty() {
        return Err(warnings::failing_tests(&failing));
    }
    Ok(passing)
}

/// Adds to `facts` what a build of its own shows of each mutant that needs one.
pub(super) fn run(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let mutants = runs.build.catalog.mutants.iter().zip(facts);
    let mutants: Vec<_> = mutants
        .filter(|(_, facts)| facts.needs_own_build())
        .collect();
    let text = format!("for {}", count(mutants.len(), "mutant"));
    let stage = Stage::counted("Rebuilding", &text, mutants.len());
    let plain = PlainBaseline::measure(runs, builder, filter)?;
    for ((_, mutant), facts) in mutants {
        stage.describe(&mutant.name());
        // A file that is a link to one of the user's own must not be changed.
        if runs.session.scratch.holds(&mutant.file) {
            facts.own_build = Some(plain.test_mutant(builder, mutant)?);
        }
        stage.advance();
    }
    Ok(())
}

impl<'a> PlainBaseline<'a> {
    fn measure(
        runs: &'a MutantRuns<'a>,
        builder: &mut Builder<'_>,
        filter: &'a TestFilter,
    ) -> Result<PlainBaseline<'a>> {
        let (session, confirmer) = (runs.session, runs.confirmer);
        let policies = &session.scratch.policies;
        let tests = || {
            confirmer
                .baseline
                .tests
                .iter()
                .filter(|(index, _)| !confirmer.is_flaky(*index))
        };
        // The sandbox learns from this build what macros and build scripts change.
        let launcher = launcher(session, policies.for_unmutated_code())?;
        let confined = Confined {
            launcher: &launcher,
            timeout: None,
            limits: ResourceLimits::default(),
        };
        let built = builder.build_confined(true, confined)?;
        let ids = tests().map(|(_, test)| test.id.clone()).collect();
        let timeout = tests().filter_map(|(_, test)| test.limits.time).max();
        let passing = passing(session, built, filter, ids, timeout)?;
        let changed = launcher.end_run()?.unwrap_or_default().changed;
        let trusted = tests().filter(|(_, test)| passing.binary_search(&test.id).is_ok());
        Ok(PlainBaseline {
            runs,
            filter,
            trusted: trusted.map(|(index, test)| (&test.id, index)).collect(),
            build_policy: policies.for_mutated_build(&changed),
        })
    }

    /// Puts `mutant` into the copy, builds it, and runs the tests.
    fn test_mutant(&self, builder: &mut Builder<'_>, mutant: &Mutant) -> Result<OwnBuild> {
        let session = self.runs.session;
        let text = &self.runs.build.catalog.code.files[&mutant.file].text;
        // Doctests are named after their lines, so every line stays where it is.
        let line_breaks = "\n".repeat(mutant.end.line - mutant.start.line);
        let in_place = Mutant {
            replacement: format!("{}{line_breaks}", mutant.replacement),
            ..mutant.clone()
        };
        let mutated = in_place.apply(text);
        session
            .scratch
            .with_texts(&[(&mutant.file, text, &mutated)], || {
                // What the build has changed is undone only after the tests, which may read it.
                let launcher = launcher(session, self.build_policy.clone())?;
                let own_build = self.build_and_test(builder, &launcher)?;
                launcher.end_run()?;
                Ok(own_build)
            })
    }

    fn build_and_test(&self, builder: &mut Builder<'_>, launcher: &Launcher) -> Result<OwnBuild> {
        let MutantRuns {
            session,
            build,
            confirmer,
            policy,
        } = *self.runs;
        let (matrix, jobs) = (session.options().matrix, session.options().job_count());
        let confined = Confined {
            launcher,
            timeout: Some(Duration::from_secs(30) + 5 * build.duration),
            limits: ResourceLimits {
                memory: None,
                file_size: Some(LARGEST_BUILT_FILE),
            },
        };
        let has_doctests = self.trusted.keys().any(|id| id.is_doctest());
        let mut result = MutantResult::default();
        // Doctests are slow to build, and so are built only for a mutant that is still alive.
        for doctests in [false, true] {
            if doctests && (!has_doctests || !matrix && result.is_decided()) {
                break;
            }
            let built = builder.build_confined(doctests, confined)?;
            if let Some(Some(refusal)) = launcher.inspect(|log| log.refusals.first().cloned()) {
                result.refusal.get_or_insert((refusal, None));
                break;
            }
            let suite = match built {
                Ok((_, programs)) => Suite::list(programs, self.filter, policy, jobs)?,
                Err(BuildFailure::Rejected { .. }) => return Ok(OwnBuild::Unviable),
                Err(BuildFailure::TimedOut) => return Ok(OwnBuild::TimedOut),
            };
            for FailingTest { id, output } in &suite.broken {
                let catch = self
                    .trusted
                    .get(id)
                    .map(|&test| catch_by_compiling(test, output));
                result.catches.extend(catch);
            }
            let tests = suite.tests.keys().filter(|id| id.is_doctest() == doctests);
            let tests = tests
                .filter_map(|id| self.trusted.get(id).copied())
                .collect();
            let pool = suite.start(policy, jobs)?;
            for verdict in schedule::run_against_own_build(&pool, confirmer, tests, matrix)? {
                result.add(verdict);
            }
        }
        if !matrix {
            result.catches.truncate(1);
        }
        Ok(OwnBuild::Tested(result))
    }
}

/// The `tests` that do not fail in `built`, a build with no mutant, in the order of their names.
fn passing(
    session: &Session<'_>,
    built: BuildResult<'_>,
    filter: &TestFilter,
    mut tests: Vec<TestId>,
    timeout: Option<Duration>,
) -> Result<Vec<TestId>> {
    let (_, programs) = built.map_err(BuildFailure::into_error)?;
    let policy = session.scratch.policies.for_unmutated_code();
    let jobs = session.options().job_count();
    let suite = Suite::list(programs, filter, &policy, jobs)?;
    tests.retain(|id| suite.broken.iter().all(|broken| broken.id != *id));
    // A doctest that only has to compile, or to fail to, has no program.
    let (runnable, mut passing): (Vec<TestId>, Vec<TestId>) = tests
        .into_iter()
        .partition(|id| suite.tests.contains_key(id));
    passing.extend(schedule::passing(
        &suite.start(&policy, jobs)?,
        runnable,
        timeout,
    )?);
    passing.sort();
    Ok(passing)
}

/// A launcher for one build, with its run begun.
fn launcher(session: &Session<'_>, policy: Policy) -> Result<Launcher> {
    let launcher = Launcher::new(&session.scratch.sandbox, Arc::new(policy), &[])?;
    launcher.begin_run(Concurrency::Alone);
    Ok(launcher)
}
