//! Builds without probes: the slow way to test a mutant, for those that have no other.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::mutant_runs::MutantRuns;
use super::rebuilds::PlainBaseline;
use crate::build::{BuildInfo, Builder};
use crate::events::Stage;
use crate::exec::TestFilter;
use crate::model::{Exclusion, MutantResult, TestIdx};
use crate::mutate::Mutant;
use crate::text::count;
use crate::verdict::{MutantFacts, OwnBuild};

/// The most mutants that get a build of their own without `--compile-time`. A count, and not a time,
/// so that every machine gives the same verdicts.
const MOST_UNASKED_BUILDS: usize = 40;

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(deny|forbid)\s*\([^)]*\b(warnings|unused|dead_code|unreachable)")
        .expect("the pattern is valid")
});

/// A mutant that is to get its own build.
struct Pending<'a> {
    mutant: &'a Mutant,
    tests: Vec<TestIdx>,
    /// What the instrumented build has shown.
    earlier: MutantResult,
    facts: &'a mut MutantFacts,
}

/// Adds to `facts` what a build of its own shows of each mutant that needs one: all under
/// `--compile-time`, and otherwise those that probes have failed on, if they are few.
pub(super) fn run<'a>(
    runs: &MutantRuns<'a>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &'a mut [MutantFacts],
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
    let pending = |(mutant, facts): (&'a Mutant, &'a mut MutantFacts)| {
        let mut tests = match needs_all_tests(facts) {
            true => sound.clone(),
            false => facts.result.unsure_tests.clone(),
        };
        let package_of = |&test: &TestIdx| &runs.runner.baseline.tests[test].id.package;
        tests.retain(|test| !foreign.only_own_tests || *package_of(test) == mutant.package);
        Pending {
            mutant,
            tests,
            earlier: facts.result.clone(),
            facts,
        }
    };
    let mut mutants = Vec::from_iter(mutants.into_iter().map(pending));
    let wanted = |mutants: &[Pending<'_>]| mutants.iter().flat_map(|it| it.tests.clone()).collect();

    let stage = begin_stage(&mutants);
    let assumed = PlainBaseline::assume(runs, builder, filter, &wanted(&mutants))?;
    test_all(&assumed, builder, &mut mutants, stage)?;
    mutants.retain(Pending::may_have_met_a_failing_test);
    if mutants.is_empty() {
        return Ok(());
    }
    let stage = begin_stage(&mutants);
    let measured = PlainBaseline::measure(runs, builder, filter, &wanted(&mutants))?;
    test_all(&measured, builder, &mut mutants, stage)
}

fn begin_stage(mutants: &[Pending<'_>]) -> Stage {
    let text = format!("for {}", count(mutants.len(), "mutant"));
    Stage::counted("Rebuilding", &text, mutants.len())
}

fn test_all(
    plain: &PlainBaseline<'_>,
    builder: &mut Builder<'_>,
    mutants: &mut [Pending<'_>],
    stage: Stage,
) -> Result<()> {
    for Pending {
        mutant,
        tests,
        earlier,
        facts,
    } in &mut *mutants
    {
        stage.describe(&mutant.name());
        facts.result = earlier.clone();
        facts.own_build = Some(plain.test_in_source(builder, mutant, tests, &mut facts.result)?);
        stage.advance();
    }
    plain.confirm(builder, mutants.iter_mut().map(|it| &mut *it.facts))
}

impl Pending<'_> {
    /// Whether a test that fails without probes, even without the mutant, could explain the result.
    fn may_have_met_a_failing_test(&self) -> bool {
        let MutantFacts {
            result, own_build, ..
        } = &*self.facts;
        match own_build {
            Some(OwnBuild::Unviable) => false,
            Some(OwnBuild::Tested) => {
                result.refusal.is_some() || !result.is_caught() && result.timeout.is_some()
            }
            _ => true,
        }
    }
}

/// Whether the project makes an error of the warnings that a mutant can cause.
fn denies_warnings(build: &BuildInfo) -> bool {
    let mut texts = build.catalog.code.files.values().map(|file| &file.text);
    let mut units = build.units.iter().flatten();
    texts.any(|text| DENIAL.is_match(text)) || units.any(|unit| unit.denies_warnings)
}
