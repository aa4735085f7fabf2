//! The stages of an audit, in order.

use std::collections::BTreeMap;

use anyhow::Result;

use super::baseline::{self, Measured};
use super::mutant_runs::{self, MutantRuns};
use super::session::Session;
use super::stateful::stateful_functions;
use super::unprobed::{self, BrokenByProbes};
use super::warnings::{self, Warnings};
use super::{constant_readers, facts, macro_builds, own_builds, shard, to_report, together};
use crate::build::Builder;
use crate::events;
use crate::exec::TestFilter;
use crate::exit::Exit;
use crate::model::{Baseline, Slot, TestIdx};
use crate::mutate::Mutant;
use crate::process::{self, Policy};
use crate::project::Shard;
use crate::report::Report;
use crate::schedule::{Health, TestRunner};
use crate::timings;
use crate::verdict::MutantFacts;

/// What an audit has found, with more detail than its report keeps.
#[derive(Debug)]
pub(crate) struct AuditResult {
    pub report: Report,
    /// In the order of the report.
    pub mutants: Vec<(Slot, Mutant)>,
    pub baseline: Baseline,
    /// The tests that have failed without a mutant.
    pub unsound_tests: BTreeMap<TestIdx, Health>,
    /// What mutants may do, given what the tests have done without them.
    pub policy: Policy,
}

/// The report of an audit, for which there may be nothing to run. After an interrupt it has open mutants.
pub(crate) fn report(session: &Session<'_>, shard: Option<Shard>) -> Result<Report> {
    if !session.has_empty_diff() {
        return Ok(run_until_stopped(session, &mut session.builder()?, shard)?.report);
    }
    let why = "the build, since the diff touches no Rust code in the workspace";
    events::status("Skipping", why);
    let mut report = session.described(Report::default());
    let part = |shard: Shard| shard::shard_info(shard, session, &mut Vec::new(), []);
    report.shard = shard.map(part).transpose()?;
    Ok(report)
}

/// A whole audit, for the commands that have no use for a part of one.
pub(crate) fn run(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    shard: Option<Shard>,
) -> Result<AuditResult> {
    let result = run_until_stopped(session, builder, shard)?;
    process::check_interrupt()?;
    Ok(result)
}

fn run_until_stopped(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    shard: Option<Shard>,
) -> Result<AuditResult> {
    let mut warnings = Warnings::default();
    let filter = session.test_filter(builder);

    // 1. Build every mutant into the tests, and run the tests with no mutant active.
    let mut measured = baseline::measure(
        session,
        builder,
        &filter,
        BrokenByProbes::default(),
        &mut warnings,
    )?;
    if !measured.failing.is_empty() {
        let failing = measured.into_failing();
        builder.spare_exported_macros("");
        builder.keep_debug_information();
        let broken = unprobed::measure(session, builder, &filter, failing)?;
        measured = baseline::measure(session, builder, &filter, broken, &mut warnings)?;
    }
    let Measured {
        mut build,
        mut suite,
        baseline,
        policy,
        ..
    } = measured.unless_failing()?;
    let ignored_count = suite.ignored_count;

    // 2. Keep this shard's mutants.
    let (mutants, tests) = (&mut build.catalog.mutants, baseline.tests.values());
    let part = shard
        .map(|shard| shard::shard_info(shard, session, mutants, tests))
        .transpose()?;

    // 3. Run each mutant against the tests that it infects, unless the cache has the result.
    let cache = mutant_runs::open_cache(session, &build, &baseline, &suite)?;
    let runner = TestRunner::new(&baseline, &build.catalog.code, cache.is_some());
    let runs = MutantRuns {
        session,
        build: &build,
        runner: &runner,
        policy: &policy,
        stateful: &stateful_functions(&build),
    };
    let mut facts = facts::before_runs(&build, &baseline);
    runs.run_all(&mut suite, cache.as_ref(), &mut facts)?;
    drop(cache);

    // 4. Let the survivors that touch shared state meet their tests in one process.
    let met = together::run(&runs, &mut suite, &mut facts);

    // 5. Use further builds where probes cannot tell.
    match met.and_then(|()| rebuild(&runs, builder, &filter, &mut facts)) {
        Err(error) if Exit::of(&error) == Exit::Interrupted => {
            constant_readers::withdraw_catches(&runs, &mut facts)?;
            facts.iter_mut().for_each(MutantFacts::reopen_if_rebuilt);
        }
        finished => finished?,
    }
    timings::add_tests(runner.spent());

    // 6. Give each mutant its verdict.
    let unsound_tests = runner.unsound_tests();
    warnings.extend(warnings::about_tests(&baseline, &unsound_tests));
    let matrix = session.options().matrix;
    let mut report = session.described(to_report::report(
        &build.catalog,
        facts,
        &baseline,
        &unsound_tests,
        matrix,
    ));
    report.shard = part;
    report.tests.ignored = ignored_count;
    report.tests.other_packages = session.untested_dependents();
    let mutants = build.catalog.mutants;
    Ok(AuditResult {
        report,
        mutants,
        baseline,
        unsound_tests,
        policy,
    })
}

/// Compiles the tests again with each mutant that runs inside a macro, and then builds into the source
/// each mutant that is still in doubt.
fn rebuild(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    macro_builds::run(runs, builder, filter, facts)?;
    unprobed::note_unsure_tests(runs, builder, filter, facts)?;
    constant_readers::withdraw_catches(runs, facts)?;
    own_builds::run(runs, builder, filter, facts)
}
