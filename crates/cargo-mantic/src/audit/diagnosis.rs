//! The stages that gather the evidence about failing tests, in order.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;

use super::baseline::{self, Measured};
use super::mutant_runs::MutantRuns;
use super::plain_failures::PlainFailures;
use super::rebuilds::PlainBaseline;
use super::repairs;
use super::session::Session;
use super::stateful::stateful_functions;
use super::unprobed::BrokenByProbes;
use super::warnings::{self, Warnings};
use crate::build::{BuildInfo, Builder, Catalog};
use crate::events::Stage;
use crate::exec::{Suite, TestFilter};
use crate::exit::Exit;
use crate::model::{Baseline, FailingTest, Slot, Termination, TestId, TestIdx};
use crate::mutate::Mutant;
use crate::schedule::{self, FailingRuns, Failure, Harm, TestRunner};
use crate::syntax::SourceText;
use crate::verdict::SourceLine;

/// The time for the runs of failing tests with mutants, and again for those of passing tests.
const TIME_FOR_MUTANTS: Duration = Duration::from_secs(30);

/// All that is known about the failing tests.
#[derive(Debug)]
pub(crate) struct Diagnosis {
    pub catalog: Catalog,
    /// It has the failing tests too.
    pub baseline: Baseline,
    /// The first line of code in each function, by the hash bucket that the function marks.
    pub entries: BTreeMap<u16, SourceLine>,
    pub findings: Findings,
}

/// What the runs after the baseline have shown.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub passing: BTreeSet<TestIdx>,
    pub failures: Vec<Failure>,
    /// The lines of production code on each panic's stack, the innermost first.
    pub stacks: BTreeMap<TestIdx, Vec<SourceLine>>,
    /// For each mutant that changes a failure.
    pub harms: BTreeMap<Slot, Harm>,
    /// The mutants with which the tests pass in a build without probes.
    pub repairs: Vec<Mutant>,
    pub left_out: BTreeMap<TestId, Unusable>,
}

/// Why a test that has failed says nothing about a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unusable {
    Flaky,
    FailsByProbes,
    DoesNotCompile,
}

/// Studies the failing tests whose names contain `part`. The session must expect failures.
pub(crate) fn diagnose(session: &Session<'_>, part: &str) -> Result<Diagnosis> {
    let builder = &mut session.builder()?;
    let filter = session.test_filter(builder);

    // 1. Build every mutant into the tests, and run the tests with no mutant active.
    let (broken, warnings) = (BrokenByProbes::default(), &mut Warnings::default());
    let Measured {
        build,
        suite,
        baseline,
        mut failing,
        policy,
    } = baseline::measure(session, builder, &filter, broken, warnings)?;
    let runner = TestRunner::new(&baseline, &build.catalog.code, false);
    let mut passing: BTreeSet<TestIdx> = runner.sound_tests().collect();
    for test in indices_of(&baseline, failing.iter()) {
        passing.remove(&test);
    }
    check_filter(part, &baseline, &failing)?;
    failing.retain(|test| test.id.name().contains(part));
    let runs = MutantRuns {
        session,
        build: &build,
        runner: &runner,
        policy: &policy,
        stateful: &stateful_functions(&build),
    };

    // 2. Run the failing tests with the mutants, and then the passing tests with those that matter.
    let mut findings = run_with_mutants(&runs, suite, &failing, passing, warnings)?;

    // 3. Without probes, see that the tests still fail, and try the mutants that may be repairs.
    if findings.has_failure() {
        confirm_without_probes(&runs, builder, &filter, &failing, &mut findings)?;
    }
    Ok(Diagnosis {
        entries: entries(session, &build),
        catalog: build.catalog,
        baseline,
        findings,
    })
}

/// A filter that matches no test at all is a mistake, and no sign that the tests pass.
fn check_filter(part: &str, baseline: &Baseline, failing: &[FailingTest]) -> Result<()> {
    let measured = baseline.tests.values().map(|test| &test.id);
    let mut ids = measured.chain(failing.iter().map(|test| &test.id));
    if part.is_empty() || ids.any(|id| id.name().contains(part)) {
        return Ok(());
    }
    Err(Exit::BadInput.error(format!("no test's name contains `{part}`")))
}

fn run_with_mutants(
    runs: &MutantRuns<'_>,
    suite: Suite<'_>,
    failing: &[FailingTest],
    mut passing: BTreeSet<TestIdx>,
    warnings: &mut Warnings,
) -> Result<Findings> {
    let (runner, baseline) = (runs.runner, runs.runner.baseline);
    let tests = indices_of(baseline, failing.iter());
    // A mutant that few passing tests can notice is the likeliest to be at the fault.
    let mutants = runs.build.catalog.mutants.iter();
    let probed = mutants.filter(|(_, mutant)| mutant.exclusion.is_none());
    let mut slots: Vec<Slot> = probed.map(|(slot, _)| *slot).collect();
    slots.sort_by_cached_key(|&slot| {
        let infected = baseline.reach.infected(slot);
        infected.filter(|(test, _)| passing.contains(test)).count()
    });
    let pool = suite.start(runs.policy, runs.session.jobs())?;
    let made = FailingRuns::make(&pool, runner, &tests, &slots, TIME_FOR_MUTANTS)?;
    if made.untried_count > 0 {
        warnings.extend([warnings::about_untried_mutants(made.untried_count)]);
    }
    let harms = schedule::sample_harms(&pool, runner, &made.failures, &passing, TIME_FOR_MUTANTS)?;

    let mut left_out: BTreeMap<TestId, Unusable> = BTreeMap::new();
    for test in runner.unsound_tests().into_keys().chain(made.flaky) {
        passing.remove(&test);
        left_out.insert(baseline.tests[test].id.clone(), Unusable::Flaky);
    }
    let uncompiled = failing
        .iter()
        .filter(|it| !suite.tests.contains_key(&it.id));
    left_out.extend(uncompiled.map(|it| (it.id.clone(), Unusable::DoesNotCompile)));
    Ok(Findings {
        passing,
        failures: made.failures,
        harms,
        left_out,
        ..Findings::default()
    })
}

fn confirm_without_probes(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    failing: &[FailingTest],
    findings: &mut Findings,
) -> Result<()> {
    let baseline = runs.runner.baseline;
    let steady: BTreeSet<TestIdx> = findings.failures.iter().map(|it| it.test).collect();
    let judges: BTreeSet<TestIdx> = &findings.passing | &steady;
    // A run that provably never ends would only use up its time again.
    let unproven = failing
        .iter()
        .filter(|it| it.termination != Termination::Hung);
    let mut repeated = indices_of(baseline, unproven);
    repeated.retain(|test| steady.contains(test));
    let has_doctests = failing.iter().any(|test| test.id.is_doctest());

    builder.keep_debug_information();
    let stage = Stage::begin("Checking", "the failures in a build without probes");
    let mut plain = PlainFailures::default();
    let unmutated = PlainBaseline::build(runs, builder, filter, has_doctests, |suite, pool| {
        plain = PlainFailures::run(runs, suite, pool, &repeated)?;
        for (id, why) in &mut findings.left_out {
            if *why == Unusable::DoesNotCompile && !suite.broken.iter().any(|it| it.id == *id) {
                *why = Unusable::FailsByProbes;
            }
        }
        Ok(judges.clone())
    })?;
    drop(stage);
    let by_probes = plain
        .passing
        .iter()
        .map(|&test| baseline.tests[test].id.clone());
    findings
        .left_out
        .extend(by_probes.map(|id| (id, Unusable::FailsByProbes)));
    findings
        .failures
        .retain(|it| !plain.passing.contains(&it.test));
    for failure in &mut findings.failures {
        if let Some(symptom) = plain.symptoms.remove(&failure.test) {
            failure.symptom = symptom;
        }
    }
    findings.stacks = plain.stacks;

    // No mutant makes an example compile.
    if !findings.has_uncompiled_doctest() {
        let catalog = &runs.build.catalog;
        let candidates = repairs::candidates(catalog, &findings.failures, &findings.harms);
        findings.repairs = repairs::confirm(&unmutated, builder, &candidates, &judges)?;
    }
    Ok(())
}

fn indices_of<'t>(
    baseline: &Baseline,
    tests: impl Iterator<Item = &'t FailingTest>,
) -> Vec<TestIdx> {
    let ids: BTreeSet<&TestId> = tests.map(|test| &test.id).collect();
    let found = baseline
        .tests
        .iter()
        .filter(|(_, test)| ids.contains(&test.id));
    found.map(|(index, _)| index).collect()
}

/// Functions that share a bucket are left out, since a mark could be from either.
fn entries(session: &Session<'_>, build: &BuildInfo) -> BTreeMap<u16, SourceLine> {
    let mut sharing: BTreeMap<u16, BTreeSet<SourceLine>> = BTreeMap::new();
    for (name, file) in &build.catalog.code.files {
        let source = SourceText::new(&file.text);
        for probe in build.entry_probes(&session.scratch.tree.join(name)) {
            let body = file.text.get(probe.start..).unwrap_or_default();
            let is_code = |line: &str| !line.is_empty() && !line.starts_with("//");
            let skipped = body.lines().map(str::trim).position(is_code).unwrap_or(0);
            let first = SourceLine::new(name, source.line(probe.start) + skipped);
            sharing.entry(probe.bucket).or_default().insert(first);
        }
    }
    let single = sharing.into_iter().filter(|(_, lines)| lines.len() == 1);
    single
        .filter_map(|(bucket, mut lines)| Some((bucket, lines.pop_first()?)))
        .collect()
}

impl Findings {
    pub(crate) fn has_failure(&self) -> bool {
        !self.failures.is_empty() || self.has_uncompiled_doctest()
    }

    fn has_uncompiled_doctest(&self) -> bool {
        self.left_out
            .values()
            .any(|why| *why == Unusable::DoesNotCompile)
    }
}

impl Unusable {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Unusable::Flaky => "it is flaky: it both passes and fails without a mutant",
            Unusable::FailsByProbes => "it fails only in the instrumented build",
            Unusable::DoesNotCompile => "it fails to compile; `cargo test --doc` shows the error",
        }
    }
}
