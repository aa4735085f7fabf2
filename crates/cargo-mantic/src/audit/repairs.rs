//! The mutants under which every test passes.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::rebuilds::PlainBaseline;
use crate::build::{Builder, Catalog};
use crate::events::Stage;
use crate::model::{MutantResult, Slot, TestIdx};
use crate::mutate::{Mutant, Operator};
use crate::schedule::{Failure, Harm, makes_all_pass};
use crate::text::count;
use crate::verdict::OwnBuild;

/// Each candidate costs a build and a run of every test.
const MOST_BUILDS: usize = 3;

/// The mutants that have made every failing test pass and have broken no other, in the instrumented
/// build. Those that keep the most of the code come first.
pub(super) fn candidates<'c>(
    catalog: &'c Catalog,
    failures: &[Failure],
    harms: &BTreeMap<Slot, Harm>,
) -> Vec<&'c Mutant> {
    let is_candidate = |(slot, _): &&(Slot, Mutant)| {
        makes_all_pass(*slot, failures) && harms.get(slot).is_some_and(|harm| harm.broken == 0)
    };
    let candidates = catalog.mutants.iter().filter(is_candidate);
    let mut candidates: Vec<&Mutant> = candidates.map(|(_, mutant)| mutant).collect();
    candidates.sort_by_key(|mutant| (mutant.operator == Operator::Body, mutant.range.len()));
    candidates.truncate(MOST_BUILDS);
    candidates
}

/// The `candidates` with which all of `tests` pass, once they are written into the source.
pub(super) fn confirm(
    plain: &PlainBaseline<'_>,
    builder: &mut Builder<'_>,
    candidates: &[&Mutant],
    tests: &BTreeSet<TestIdx>,
) -> Result<Vec<Mutant>> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let text = format!("for {}", count(candidates.len(), "possible repair"));
    let stage = Stage::counted("Rebuilding", &text, candidates.len());
    let tests: Vec<TestIdx> = tests.iter().copied().collect();
    // A repair that a denied lint refuses would not pass `cargo test`.
    builder.keep_lints();
    let mut repairs = Vec::new();
    for &mutant in candidates {
        stage.describe(&mutant.name());
        let mut result = MutantResult::default();
        let own_build = plain.test_in_source(builder, mutant, &tests, &mut result)?;
        let has_passed = result.failed_runs().next().is_none() && result.refusal.is_none();
        tracing::debug!(
            "{}: {own_build:?}, and has passed: {has_passed}",
            mutant.name()
        );
        repairs.extend((own_build == OwnBuild::Tested && has_passed).then(|| mutant.clone()));
        stage.advance();
    }
    Ok(repairs)
}
