//! Tests the chosen assertions as real source, and chooses again for those that fail.
//!
//! What comes out has compiled, has passed unmutated, and has itself made its test fail under
//! every mutant that it claims.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Case;
use super::candidate::{self, Candidate};
use super::edits::Draft;
use crate::build::{BuildFailure, BuildKind, Built};
use crate::events::{self, Stage};
use crate::files;
use crate::run::Witnesses;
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
struct Verdicts {
    /// The candidates that fail without a mutant.
    wrong: BTreeSet<usize>,
    /// For each candidate, the mutants under which it is the one that fails.
    credits: BTreeMap<usize, BTreeSet<usize>>,
}

pub(super) fn prove(case: &Case<'_>, mut candidates: Vec<Candidate>) -> Result<Proven> {
    let scratch = &case.session.scratch;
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
        let draft = Draft::new(&candidates, &chosen, &texts, &case.examples);
        let progress = Stage::begin("Proving", &count(chosen.len(), "assertion"));
        let mut is_clean = false;
        match build(case, &draft, &progress)? {
            Ok(built) => {
                let verdicts = try_out(case, &built, &draft, &candidates, &chosen)?;
                is_clean = verdicts.wrong.is_empty();
                settle(&mut candidates, &chosen, verdicts);
            }
            Err(unbuilt) if !retreat(&mut candidates, &draft, &unbuilt) => {
                events::warning(&format!("some suggestions were dropped, because {unbuilt}"));
                break;
            }
            Err(_) => {}
        }
        // An idle assertion on a method's result still makes a call, which may count as a hit.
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
                draft: Draft::new(&candidates, &chosen, &texts, &case.examples),
            };
            if next.iter().all(|index| chosen.contains(index)) {
                break;
            }
        }
        chosen = next;
    }
    Ok(proven)
}

fn build(case: &Case<'_>, draft: &Draft, progress: &Stage) -> Result<Result<Built, BuildFailure>> {
    let texts = draft.changes.iter().map(|change| {
        (
            change.file.as_str(),
            change.before.as_str(),
            change.after.as_str(),
        )
    });
    let goal = BuildKind::Focused {
        ids: &case.ids,
        observing: None,
    };
    case.session
        .scratch
        .with_texts(&texts.collect::<Vec<_>>(), || {
            case.builder.build(goal, Some(progress))
        })
}

/// Rewords or drops the candidates that do not compile. Returns false if none is to blame.
fn retreat(candidates: &mut [Candidate], draft: &Draft, unbuilt: &BuildFailure) -> bool {
    let BuildFailure::Rejected { places, .. } = unbuilt else {
        return false;
    };
    let blamed: BTreeSet<usize> = places
        .iter()
        .filter_map(|(file, line)| draft.at(file, *line))
        .collect();
    for &index in &blamed {
        let candidate = &mut candidates[index];
        let was_literal = !candidate.needs_debug_text
            && candidate
                .value()
                .is_some_and(|value| value.as_literal("").is_some());
        candidate.needs_debug_text = true;
        if !was_literal {
            candidate.catches.clear();
        }
    }
    !blamed.is_empty()
}

fn try_out(
    case: &Case<'_>,
    built: &Built,
    draft: &Draft,
    candidates: &[Candidate],
    chosen: &[usize],
) -> Result<Verdicts> {
    let pool = case.pool(built)?;
    let witnesses = Witnesses::new(
        built,
        &case.filter,
        &pool,
        &case.findings.baseline,
        case.examples.names(),
    )?;
    let culprit = |output: &str| -> Option<usize> {
        let place = |found: regex::Captures<'_>| {
            draft.at(
                &files::without_dots(found["file"].as_ref()),
                found["line"].parse().ok()?,
            )
        };
        FAILURE.captures_iter(output).find_map(place)
    };
    let mut verdicts = Verdicts::default();

    let tests: Vec<u32> = Vec::from_iter(
        chosen
            .iter()
            .map(|&index| candidates[index].test)
            .collect::<BTreeSet<u32>>(),
    );
    let wrong = pool.map(&tests, |station, &test| {
        for _ in 0..UNMUTATED_RUNS {
            let testimony = witnesses.call(station, test, None)?;
            if !testimony.as_ref().is_some_and(|testimony| testimony.passed) {
                let all_of_its_own = || {
                    chosen
                        .iter()
                        .copied()
                        .filter(|&index| candidates[index].test == test)
                        .collect()
                };
                return Ok(testimony
                    .and_then(|failed| culprit(&failed.output))
                    .map_or_else(all_of_its_own, |index| vec![index]));
            }
        }
        Ok(Vec::new())
    })?;
    verdicts.wrong.extend(wrong.into_iter().flatten());
    if !verdicts.wrong.is_empty() {
        return Ok(verdicts);
    }

    let claims = chosen.iter().flat_map(|&index| {
        candidates[index]
            .catches
            .iter()
            .map(move |&mutant| (mutant, candidates[index].test))
    });
    let claims: Vec<(usize, u32)> = Vec::from_iter(claims.collect::<BTreeSet<(usize, u32)>>());
    let catchers = pool.map(&claims, |station, &(mutant, test)| {
        let catcher = || -> Result<Option<usize>> {
            let testimony = witnesses.call(station, test, Some(&case.mutants[mutant].mutant.id))?;
            Ok(testimony
                .filter(|testimony| !testimony.passed)
                .and_then(|failed| culprit(&failed.output)))
        };
        // A mutant may read memory that it should not, and fail only now and then.
        let (first, second) = (catcher()?, catcher()?);
        Ok(first.filter(|_| first == second))
    })?;
    for ((mutant, _), catcher) in claims.into_iter().zip(catchers) {
        if let Some(index) = catcher {
            verdicts.credits.entry(index).or_default().insert(mutant);
        }
    }
    Ok(verdicts)
}

/// Leaves each chosen candidate with only the catches that it has been seen to make.
fn settle(candidates: &mut [Candidate], chosen: &[usize], mut verdicts: Verdicts) {
    for &index in chosen {
        if verdicts.wrong.contains(&index) {
            candidates[index].catches.clear();
        } else if verdicts.wrong.is_empty() {
            candidates[index].catches = verdicts.credits.remove(&index).unwrap_or_default();
        }
    }
}
