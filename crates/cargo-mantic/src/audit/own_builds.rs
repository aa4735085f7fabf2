//! Builds without probes: the slow way to test a mutant, for those that have no other.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::mutant_runs::MutantRuns;
use super::rebuilds::PlainBaseline;
use crate::build::{BuildInfo, Builder};
use crate::events::Stage;
use crate::exec::TestFilter;
use crate::model::{Exclusion, TestIdx};
use crate::mutate::Mutant;
use crate::text::count;
use crate::verdict::MutantFacts;

/// The most mutants that get a build of their own without `--compile-time`. A count, and not a time,
/// so that every machine gives the same verdicts.
const MOST_UNASKED_BUILDS: usize = 40;

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(deny|forbid)\s*\([^)]*\b(warnings|unused|dead_code|unreachable)")
        .expect("the pattern is valid")
});

/// Adds to `facts` what a build of its own shows of each mutant that needs one: all under
/// `--compile-time`, and otherwise those that probes have failed on, if they are few.
pub(super) fn run(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let compile_time = runs.session.options().compile_time;
    let needs_all_tests = |facts: &MutantFacts| {
        facts.exclusion == Some(Exclusion::ProbesFailed)
            || facts.has_withdrawn_catch
            || compile_time && facts.needs_own_build()
    };
    let mutants = runs
        .build
        .catalog
        .mutants
        .iter()
        .map(|(_, mutant)| mutant)
        .zip(facts);
    let mut mutants: Vec<(&Mutant, &mut MutantFacts)> = mutants.collect();
    let foreign = &runs.session.options().foreign;
    let checks_lints = foreign.keeps_lints && denies_warnings(runs.build);
    mutants.retain(|(_, facts)| {
        let may_be_unviable = checks_lints && facts.classify().verdict.is_survivor();
        needs_all_tests(facts) || facts.has_unsure_tests() || may_be_unviable
    });
    let are_too_many = |count: usize| !compile_time && count > MOST_UNASKED_BUILDS;
    // Without their builds these are only skipped, where the others would fail the audit.
    if are_too_many(mutants.len()) {
        mutants.retain(|(_, facts)| !facts.has_withdrawn_catch);
    }
    if mutants.is_empty() || are_too_many(mutants.len()) {
        return Ok(());
    }
    let sound: Vec<TestIdx> = runs.runner.sound_tests().collect();
    let tests_for = |facts: &MutantFacts| match needs_all_tests(facts) {
        true => sound.clone(),
        false => facts.result.unsure_tests.clone(),
    };
    let text = format!("for {}", count(mutants.len(), "mutant"));
    let stage = Stage::counted("Rebuilding", &text, mutants.len());
    let wanted = mutants
        .iter()
        .flat_map(|(_, facts)| tests_for(facts))
        .collect();
    let plain = PlainBaseline::measure(runs, builder, filter, &wanted)?;
    for (mutant, facts) in &mut mutants {
        stage.describe(&mutant.name());
        let mut tests = tests_for(facts);
        let package_of = |&test: &TestIdx| &runs.runner.baseline.tests[test].id.package;
        tests.retain(|test| !foreign.only_own_tests || *package_of(test) == mutant.package);
        facts.own_build = Some(plain.test_in_source(builder, mutant, &tests, &mut facts.result)?);
        stage.advance();
    }
    plain.confirm(builder, mutants.into_iter().map(|(_, facts)| facts))
}

/// Whether the project makes an error of the warnings that a mutant can cause.
fn denies_warnings(build: &BuildInfo) -> bool {
    let mut texts = build.catalog.code.files.values().map(|file| &file.text);
    let mut units = build.units.iter().flatten();
    texts.any(|text| DENIAL.is_match(text)) || units.any(|unit| unit.denies_warnings)
}
