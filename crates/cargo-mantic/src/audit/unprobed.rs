//! The tests that cannot judge a mutant through probes: those that fail whenever probes are there,
//! those that compile the code themselves, and those that run a program in which probes do nothing.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::mutant_runs::MutantRuns;
use super::session::Session;
use super::warnings;
use crate::build::{BuildFailure, BuildKind, Builder};
use crate::events::Stage;
use crate::exec::{Suite, TestFilter};
use crate::model::{Executor, FailingTest, PathAccess, RunSpec, TestBaseline, TestId, TestIdx};
use crate::mutate::Mutant;
use crate::schedule::Health;
use crate::verdict::MutantFacts;

/// What became of the tests that failed in the instrumented build, and pass without probes.
#[derive(Debug, Default)]
pub(super) struct BrokenByProbes {
    pub ids: BTreeSet<TestId>,
    /// For all but the doctests that are only compiled.
    pub baselines: Vec<TestBaseline>,
}

/// Measures `failing` in a build without probes. A test that fails there too ends the audit.
pub(super) fn measure(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    mut failing: Vec<FailingTest>,
) -> Result<BrokenByProbes> {
    let stage = Stage::begin("Checking", "whether the failing tests pass without probes");
    let built = builder.build(BuildKind::Plain { doctests: true }, None)?;
    let (_, programs) = built.map_err(BuildFailure::into_error)?;
    let policy = session.scratch.policies.for_unmutated_code();
    let suite = Suite::list(programs, filter, &policy, session.jobs())?;
    let ids: BTreeSet<TestId> = failing.iter().map(|test| test.id.clone()).collect();
    let runnable: Vec<TestId> = ids
        .iter()
        .filter(|id| suite.tests.contains_key(id))
        .cloned()
        .collect();
    let mut plain = session.measurements();
    plain.take(&suite.start(&policy, session.jobs())?, &runnable, &stage)?;
    failing.retain(|test| {
        plain
            .failing
            .iter()
            .chain(&suite.broken)
            .any(|it| it.id == test.id)
    });
    if !failing.is_empty() {
        return Err(warnings::failing_tests(&failing));
    }
    let baselines = plain.passing.into_iter().map(|(test, _)| TestBaseline {
        fails_with_probes: true,
        ..test
    });
    Ok(BrokenByProbes {
        ids,
        baselines: baselines.collect(),
    })
}

/// Adds each such test to the unsure tests of the mutants that it may run, unless they are caught.
pub(super) fn note_unsure_tests(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let (baseline, tree) = (runs.runner.baseline, &runs.session.scratch.tree);
    let mutants = runs
        .build
        .catalog
        .mutants
        .iter()
        .map(|(_, mutant)| mutant)
        .zip(facts);
    let mut open: Vec<(&Mutant, &mut MutantFacts)> = mutants.collect();
    open.retain(|(_, facts)| facts.exclusion.is_none() && !facts.result.is_caught());
    let tests = || {
        baseline
            .tests
            .iter()
            .filter(|(test, _)| runs.runner.health(*test) == Health::Sound)
    };

    for (index, test) in tests().filter(|(_, test)| test.deps.runs_a_build()) {
        // Cargo names a member's files from the root, and through `..` from a project of the test's.
        let sources = test
            .deps
            .paths
            .iter()
            .filter(|it| it.path.extension().is_some_and(|it| it == "rs"));
        let sources: HashSet<_> = sources
            .filter_map(|it| it.path.canonicalize().ok())
            .collect();
        for (mutant, facts) in &mut open {
            let is_compiled = tree
                .join(&mutant.file)
                .canonicalize()
                .is_ok_and(|it| sources.contains(&it));
            facts
                .result
                .unsure_tests
                .extend(is_compiled.then_some(index));
        }
    }

    let is_freestanding =
        |it: &PathAccess| runs.build.freestanding.iter().any(|path| *path == it.path);
    for (index, _) in tests().filter(|(_, test)| test.deps.paths.iter().any(is_freestanding)) {
        for (_, facts) in &mut open {
            facts.result.unsure_tests.push(index);
        }
    }

    let broken: Vec<(TestIdx, &TestBaseline)> =
        tests().filter(|(_, test)| test.fails_with_probes).collect();
    if broken.is_empty() || open.is_empty() {
        return Ok(());
    }
    let entered = entered_functions(runs, builder, filter, &broken)?;
    for (mutant, facts) in open {
        let bucket = runs
            .build
            .function_bucket(&tree.join(&mutant.file), mutant.range.start);
        for ((index, _), entered) in broken.iter().zip(&entered) {
            let may_run = entered
                .as_ref()
                .zip(bucket)
                .is_none_or(|(entered, it)| entered.contains(&it));
            facts.result.unsure_tests.extend(may_run.then_some(*index));
        }
    }
    Ok(())
}

/// The hash buckets of the functions that each of `tests` enters, in a build that has no mutants
/// and so far fewer probes. `None` for a test that does not pass even there.
fn entered_functions(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    tests: &[(TestIdx, &TestBaseline)],
) -> Result<Vec<Option<BTreeSet<u16>>>> {
    let stage = Stage::begin("Checking", "what the tests that fail with probes can reach");
    // An empty set of ids would choose every mutant.
    let ids = &[String::new()].into();
    let Ok((_, programs)) = builder.build(
        BuildKind::Focused {
            ids,
            observing: None,
        },
        Some(&stage),
    )?
    else {
        return Ok(vec![None; tests.len()]);
    };
    let policy = runs.session.scratch.policies.for_unmutated_code();
    let suite = Suite::list(programs, filter, &policy, runs.session.jobs())?;
    let pool = suite.start(&policy, runs.session.jobs())?;
    pool.map(tests, |worker, (_, test)| {
        if !suite.tests.contains_key(&test.id) {
            return Ok(None);
        }
        let mut spec = RunSpec::within(test.limits).alone();
        (spec.records_deps, spec.has_large_stack, spec.limits.steps) = (true, true, None);
        let outcome = pool.run(worker, &test.id, spec)?;
        Ok(outcome.passed.then_some(outcome.deps.functions))
    })
}
