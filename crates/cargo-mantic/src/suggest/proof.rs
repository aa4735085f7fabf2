//! Tests the chosen assertions as real source, and chooses again for those that fail.
//!
//! What comes out has compiled, has passed unmutated, and has itself made its test fail under
//! every mutant that it claims.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Context;
use super::candidate::{self, Candidate};
use super::edits::Draft;
use super::rerun::Reruns;
use crate::build::{BuildFailure, BuildKind, BuildResult, Builder};
use crate::events::{self, Stage};
use crate::files;
use crate::model::{Executor, TestIdx};
use crate::text::count;

/// The most builds that the proof takes.
const ROUNDS: usize = 10;
/// How often a changed test must pass without a mutant.
const UNMUTATED_RUNS: usize = 5;

/// Where an assertion or an inner oracle has failed.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:panicked at|^  declared at) (?<file>.+?):(?<line>\d+)(?::\d+:)?$")
        .expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(super) struct Proven {
    pub assertions: Vec<Candidate>,
    pub draft: Draft,
}

/// What one build of a draft has shown.
#[derive(Default)]
struct DraftResults {
    /// The candidates that fail without a mutant.
    wrong: BTreeSet<usize>,
    /// For each candidate, the mutants under which it is the one that fails.
    credits: BTreeMap<usize, BTreeSet<usize>>,
}

pub(super) fn prove(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    mut candidates: Vec<Candidate>,
) -> Result<Proven> {
    let scratch = &context.session.scratch;
    candidates.retain(|candidate| scratch.holds(&candidate.test_place.0));
    let names: BTreeSet<&String> = candidates
        .iter()
        .map(|candidate| &candidate.test_place.0)
        .collect();
    let read = |name: &String| Ok((name.clone(), files::read(scratch.tree.join(name))?));
    let texts: BTreeMap<String, String> = names.into_iter().map(read).collect::<Result<_>>()?;

    let mut proven = Proven::default();
    let mut chosen = candidate::choose(&candidates, &[]);
    for _ in 0..ROUNDS {
        if chosen.is_empty() {
            return Ok(Proven::default());
        }
        let draft = Draft::new(&candidates, &chosen, &texts, &context.examples);
        let progress = Stage::begin("Proving", &count(chosen.len(), "assertion"));
        let mut is_clean = false;
        match build(context, builder, &draft, &progress)? {
            Ok((build, programs)) => {
                let results =
                    Reruns::with(context, &context.audit.policy, &build, programs, |reruns| {
                        test_draft(context, reruns, &draft, &candidates, &chosen)
                    })?;
                is_clean = results.wrong.is_empty();
                keep_proven_catches(&mut candidates, &chosen, results);
            }
            Err(failure) if !drop_uncompilable(&mut candidates, &draft, &failure) => {
                events::warning(&format!("some suggestions were dropped, because {failure}"));
                break;
            }
            Err(_) => tracing::debug!("some assertions do not compile; choosing again"),
        }
        // An assertion that catches nothing on a method's result still makes a call, which may count as a hit.
        let mattered =
            |&index: &usize| candidates[index].catches.is_empty() && !candidates[index].is_inner();
        is_clean &= !chosen.iter().any(mattered);
        chosen.retain(|&index| !candidates[index].catches.is_empty());
        let next = candidate::choose(&candidates, &chosen);
        if is_clean {
            let assertions = chosen
                .iter()
                .map(|&index| candidates[index].clone())
                .collect();
            proven = Proven {
                assertions,
                draft: Draft::new(&candidates, &chosen, &texts, &context.examples),
            };
            if next.iter().all(|index| chosen.contains(index)) {
                break;
            }
        }
        chosen = next;
    }
    Ok(proven)
}

fn build<'b>(
    context: &Context<'_>,
    builder: &'b mut Builder<'_>,
    draft: &Draft,
    progress: &Stage,
) -> Result<BuildResult<'b>> {
    let kind = BuildKind::Focused {
        ids: &context.ids,
        observing: None,
    };
    draft.changes.in_place(&context.session.scratch, || {
        builder.build(kind, Some(progress))
    })
}

/// Rewords or drops the candidates that do not compile. Returns false if none is to blame.
fn drop_uncompilable(candidates: &mut [Candidate], draft: &Draft, failure: &BuildFailure) -> bool {
    let BuildFailure::Rejected { places, .. } = failure else {
        return false;
    };
    let blamed: BTreeSet<usize> = places
        .iter()
        .filter_map(|(file, line)| draft.at(file, *line))
        .collect();
    for &index in &blamed {
        let candidate = &mut candidates[index];
        let was_literal = !candidate.needs_debug_text && candidate.value.as_literal("").is_some();
        candidate.needs_debug_text = true;
        if !was_literal {
            candidate.catches.clear();
        }
    }
    !blamed.is_empty()
}

fn test_draft(
    context: &Context<'_>,
    reruns: &Reruns<'_>,
    draft: &Draft,
    candidates: &[Candidate],
    chosen: &[usize],
) -> Result<DraftResults> {
    let failed_candidate = |output: &str| -> Option<usize> {
        let place = |found: regex::Captures<'_>| {
            draft.at(
                &files::without_dots(found["file"].as_ref()),
                found["line"].parse().ok()?,
            )
        };
        FAILURE.captures_iter(output).find_map(place)
    };
    let mut results = DraftResults::default();

    let tests: Vec<TestIdx> = Vec::from_iter(
        chosen
            .iter()
            .map(|&index| candidates[index].test)
            .collect::<BTreeSet<TestIdx>>(),
    );
    let wrong = reruns.pool.map(&tests, |worker, &test| {
        for _ in 0..UNMUTATED_RUNS {
            let outcome = reruns.run(worker, test, None)?;
            if !outcome.as_ref().is_some_and(|outcome| outcome.passed) {
                let all_of_its_own = || {
                    chosen
                        .iter()
                        .copied()
                        .filter(|&index| candidates[index].test == test)
                        .collect()
                };
                return Ok(outcome
                    .and_then(|failed| failed_candidate(&failed.output))
                    .map_or_else(all_of_its_own, |index| vec![index]));
            }
        }
        Ok(Vec::new())
    })?;
    results.wrong.extend(wrong.into_iter().flatten());
    if !results.wrong.is_empty() {
        return Ok(results);
    }

    let claims = chosen.iter().flat_map(|&index| {
        candidates[index]
            .catches
            .iter()
            .map(move |&mutant| (mutant, candidates[index].test))
    });
    let claims: Vec<(usize, TestIdx)> =
        Vec::from_iter(claims.collect::<BTreeSet<(usize, TestIdx)>>());
    let catchers = reruns.pool.map(&claims, |worker, &(mutant, test)| {
        let catcher = || -> Result<Option<usize>> {
            let outcome = reruns.run(worker, test, Some(&context.mutants[mutant].mutant.id))?;
            Ok(outcome
                .filter(|outcome| !outcome.passed)
                .and_then(|failed| failed_candidate(&failed.output)))
        };
        // A mutant may read memory that it should not, and fail only now and then.
        let (first, second) = (catcher()?, catcher()?);
        Ok(first.filter(|_| first == second))
    })?;
    for ((mutant, _), catcher) in claims.into_iter().zip(catchers) {
        if let Some(index) = catcher {
            results.credits.entry(index).or_default().insert(mutant);
        }
    }
    Ok(results)
}

/// Leaves each chosen candidate with only the catches that it has been seen to make.
fn keep_proven_catches(candidates: &mut [Candidate], chosen: &[usize], mut results: DraftResults) {
    for &index in chosen {
        if results.wrong.contains(&index) {
            candidates[index].catches.clear();
        } else if results.wrong.is_empty() {
            candidates[index].catches = results.credits.remove(&index).unwrap_or_default();
        }
    }
}
