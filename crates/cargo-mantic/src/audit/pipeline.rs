//! The stages of an audit, in order.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::baseline::{self, Measured};
use super::session::Session;
use super::warnings::{self, Warnings};
use super::{facts, keys, mutant_runs, own_builds, shard, to_report};
use crate::build::{BuildKind, BuildSubset, Builder};
use crate::cache::ReportCache;
use crate::events;
use crate::model::{Baseline, Slot, TestIdx};
use crate::mutate::Mutant;
use crate::process::Policy;
use crate::project::Shard;
use crate::report::{Outputs, Report};
use crate::schedule::Confirmer;

/// What an audit has found, with more detail than its report keeps.
#[derive(Debug)]
pub(crate) struct AuditResult {
    pub report: Report,
    /// In the order of the report.
    pub mutants: Vec<(Slot, Mutant)>,
    pub baseline: Baseline,
    pub flaky_tests: BTreeSet<TestIdx>,
    /// What mutants may do, given what the tests have done without them.
    pub policy: Policy,
}

/// What is shown again if nothing has changed.
#[derive(Debug, Serialize, Deserialize)]
struct CachedReport<R, O> {
    report: R,
    outputs: O,
    warnings: Vec<String>,
    /// What was built last, if that was not everything.
    last_build: Option<BuildSubset>,
}

/// The report of an audit: the last one if that still stands, and otherwise a new one.
pub(crate) fn report(session: &Session<'_>, shard: Option<Shard>) -> Result<Report> {
    if session.has_empty_diff() {
        let why = "the build, since the diff touches no Rust code in the workspace";
        events::status("Skipping", why);
        let mut report = session.described(Report::default());
        let part = |shard: Shard| shard::shard_info(shard, session, &mut Vec::new(), []);
        report.shard = shard.map(part).transpose()?;
        return Ok(report);
    }
    let mut builder = session.builder()?;
    if session.options().no_cache {
        return Ok(run(session, &mut builder, shard, None)?.report);
    }
    let request = keys::of_report(session, builder.tools(), shard)?;
    let cache = ReportCache::new(
        &session.scratch,
        builder.tools(),
        &session.input_files(),
        &request,
    )?;
    let last = cache.find(|last: &CachedReport<Report, Outputs>| {
        let kind = last.last_build.as_ref();
        let kind = kind.map_or(BuildKind::Compiled, BuildKind::Optimised);
        Ok(session.build_unfiltered(&mut builder, kind)?.0)
    })?;
    let Some(mut last) = last else {
        return Ok(run(session, &mut builder, shard, Some(&cache))?.report);
    };
    events::status(
        "Reusing",
        "the last audit, since nothing that it used has changed",
    );
    Warnings::default().extend(last.warnings);
    last.report.outputs = last.outputs;
    Ok(session.described(last.report))
}

/// Runs an audit. Its report goes into `report_cache` if it is sure to stand.
pub(crate) fn run(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    shard: Option<Shard>,
    report_cache: Option<&ReportCache>,
) -> Result<AuditResult> {
    let options = session.options();
    let mut warnings = Warnings::default();
    let mut filter = session.test_filter(builder);
    let run_key = keys::of_runs(session, builder.tools())?;

    // 1. Build every mutant into the tests, and run the tests with no mutant active.
    let mut measured = baseline::measure(session, builder, &filter, &mut warnings)?;
    if !measured.failing.is_empty() {
        let failing = measured.into_failing();
        let broken = own_builds::broken_by_instrumentation(session, builder, &filter, failing)?;
        warnings.extend(warnings::about_tests_broken_by_instrumentation(&broken));
        filter.skip.extend(broken.iter().map(ToString::to_string));
        measured = baseline::measure(session, builder, &filter, &mut warnings)?;
    }
    let Measured {
        mut build,
        mut suite,
        baseline,
        policy,
        ..
    } = measured.unless_failing()?;

    // 2. Keep this shard's mutants.
    let (mutants, tests) = (&mut build.catalog.mutants, baseline.tests.values());
    let part = shard
        .map(|shard| shard::shard_info(shard, session, mutants, tests))
        .transpose()?;

    // 3. Run each mutant against the tests that it infects, unless the cache has the result.
    let cache = mutant_runs::open_cache(session, &build, &baseline, &suite, &run_key)?;
    let confirmer = Confirmer::new(&baseline, &build.catalog.code, cache.is_some());
    let mut facts = facts::before_runs(&build, &baseline);
    let runs = mutant_runs::MutantRuns {
        session,
        build: &build,
        confirmer: &confirmer,
        policy: &policy,
    };
    let optimised = runs.run(&mut suite, cache.as_ref(), &mut facts)?;

    // 4. Under `--compile-time`, build each mutant that no probe can test.
    let has_own_builds = options.compile_time && facts.iter().any(|it| it.needs_own_build());
    if has_own_builds {
        own_builds::run(&runs, builder, &filter, &mut facts)?;
    }

    // 5. Give each mutant its verdict.
    let flaky_tests = confirmer.flaky_tests();
    warnings.extend(warnings::about_tests(&baseline, &flaky_tests));
    let report = to_report::report(
        &build.catalog,
        &facts,
        &baseline,
        &flaky_tests,
        options.matrix,
    );
    let mut report = session.described(report);
    report.shard = part;

    // 6. Keep the report, unless it rests on luck, or on own builds, whose inputs are not traced.
    if let (Some(report_cache), Some(cache)) = (report_cache, &cache)
        && flaky_tests.is_empty()
        && !has_own_builds
    {
        let (last_build, optimised_build) = optimised.map(|it| (it.subset, it.build)).unzip();
        let cached = CachedReport {
            report: &report,
            outputs: &report.outputs,
            warnings: warnings.shown,
            last_build,
        };
        report_cache.keep(cached, optimised_build.as_ref().unwrap_or(&build), cache)?;
    }
    drop(cache);
    let mutants = build.catalog.mutants;
    Ok(AuditResult {
        report,
        mutants,
        baseline,
        flaky_tests,
        policy,
    })
}
