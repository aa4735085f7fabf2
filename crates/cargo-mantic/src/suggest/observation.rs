//! Follows each unnoticed mutant's change outward, by comparing what its tests see with and
//! without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::candidate::{Candidate, Claim, Reach};
use super::differences::{Key, differences};
use super::sightings::{Norm, Sightings};
use super::{Case, Followed};
use crate::build::{BuildFailure, BuildKind};
use crate::events::Stage;
use crate::files;
use crate::inject::{ObservationPlan, Observers, Point, PointKind};
use crate::run::{Profile, Testimony, Witnesses};
use crate::syntax::on_large_stack;
use crate::text::count;

/// The most tests that are observed for one mutant.
const TESTS_PER_MUTANT: usize = 16;
/// A test of more steps is observed only if a mutant has no lighter one.
const LIGHT_STEPS: u64 = 500_000;
/// The unmutated runs of a test, and those of one whose runs differ.
const RUNS: usize = 3;
const RUNS_IF_VARYING: usize = 12;

#[derive(Debug)]
pub(super) struct Observed {
    pub candidates: Vec<Candidate>,
    /// For each mutant and test that could be observed, how far out the change shows, if at all.
    pub reach: BTreeMap<(usize, u32), Option<Reach>>,
}

/// A test that passes while it is observed.
struct Witness {
    norm: Norm,
    is_varying: bool,
    /// Its file, and where its function starts there.
    place: (String, usize),
}

pub(super) fn observe(case: &Case<'_>) -> Result<Result<Observed, BuildFailure>> {
    let pairs: Vec<(usize, u32)> = (0..case.mutants.len())
        .flat_map(|mutant| {
            tests_for(case, mutant)
                .into_iter()
                .map(move |test| (mutant, test))
        })
        .collect();
    let tests: Vec<u32> = Vec::from_iter(
        pairs
            .iter()
            .map(|(_, test)| *test)
            .collect::<BTreeSet<u32>>(),
    );
    let observing = wishes(case, &tests)?;
    let progress = Stage::begin("Observing", &count(case.mutants.len(), "mutant"));
    let goal = BuildKind::Focused {
        ids: &case.ids,
        observing: Some(&observing),
    };
    let build = || case.builder.build(goal, Some(&progress));
    let built = match case.examples.in_place(&case.session.scratch, build)? {
        Ok(built) => built,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    let (pool, points) = (case.pool(&built)?, &built.catalog.points);
    let witnesses = Witnesses::new(
        &built,
        &case.filter,
        &pool,
        &case.findings.baseline,
        case.examples.names(),
    )?;

    let heard = pool.map(&tests, |station, &test| {
        hear(|| witnesses.call(station, test, None), points)
    })?;
    let heard: HashMap<u32, Witness> = tests
        .into_iter()
        .zip(heard)
        .filter_map(|(test, witness)| Some((test, witness?)))
        .collect();
    let differences = pool.map(&pairs, |station, &(mutant, test)| {
        let (Some(witness), mutant) = (heard.get(&test), case.mutants[mutant].mutant) else {
            return Ok(None);
        };
        progress.describe(&mutant.name());
        let testimony = witnesses
            .call(station, test, Some(&mutant.id))?
            .filter(|testimony| testimony.passed);
        Ok(testimony.map(|testimony| {
            differences(
                &witness.norm,
                &Sightings::parse(&testimony.output),
                mutant,
                points,
            )
        }))
    })?;

    let mut candidates: BTreeMap<(u32, Key), Candidate> = BTreeMap::new();
    let mut reach: BTreeMap<(usize, u32), Option<Reach>> = BTreeMap::new();
    for ((mutant, test), keys) in pairs.into_iter().zip(differences) {
        let Some(keys) = keys else { continue };
        let mut reaches: Vec<Reach> = Vec::new();
        for key in keys {
            let candidate = candidates
                .entry((test, key))
                .or_insert_with(|| candidate(test, &heard[&test], &points[&key.point], key));
            if case.mutants[mutant].is_unnoticed() {
                candidate.catches.insert(mutant);
            }
            reaches.push(candidate.reach());
        }
        reach.insert((mutant, test), reaches.into_iter().min());
    }
    candidates.retain(|_, candidate| !candidate.catches.is_empty());
    Ok(Ok(Observed {
        candidates: candidates.into_values().collect(),
        reach,
    }))
}

/// The tests that miss a mutant and have a function to edit. Without `--matrix`, some light ones.
fn tests_for(case: &Case<'_>, mutant: usize) -> Vec<u32> {
    let has_a_function = |(test, _, profile): &(u32, InfectionLevel, &Profile)| {
        !profile.test.is_doctest || case.examples.tests.contains_key(test)
    };
    let mut tests: Vec<(u32, InfectionLevel, &Profile)> =
        case.infected_tests(mutant).filter(has_a_function).collect();
    tests.sort_by_key(|(_, mark, profile)| {
        (
            profile.steps > LIGHT_STEPS,
            *mark == InfectionLevel::Doubtful,
            profile.steps,
        )
    });
    if case.session.options().matrix {
        return tests.iter().map(|(test, ..)| *test).collect();
    }
    let light = tests
        .iter()
        .filter(|(.., profile)| profile.steps <= LIGHT_STEPS)
        .count();
    tests.truncate(light.max(2));
    // The very lightest are often trivial, so the choice is spread over them all.
    let stride = tests.len().div_ceil(TESTS_PER_MUTANT).max(1);
    tests
        .into_iter()
        .step_by(stride)
        .map(|(test, ..)| test)
        .collect()
}

fn wishes(case: &Case<'_>, tests: &[u32]) -> Result<ObservationPlan> {
    let name = |&test: &u32| {
        case.test_name(test)
            .rsplit([' ', ':'])
            .next()
            .map(str::to_owned)
    };
    let observers = on_large_stack(|| {
        let mut observers = Observers::default();
        let texts = case
            .builder
            .sources
            .iter()
            .filter_map(|path| files::read(case.session.scratch.tree.join(path)).ok());
        texts.for_each(|text| observers.read(&text));
        observers
    })?;
    Ok(ObservationPlan {
        tests: tests.iter().filter_map(name).collect(),
        mutants: case
            .mutants
            .iter()
            .map(|Followed { mutant, .. }| (mutant.file.clone(), mutant.range.start))
            .collect(),
        observers,
    })
}

/// Runs a test a few times unmutated. `None` if it fails, or is not a function that we can edit.
fn hear(
    run: impl Fn() -> Result<Option<Testimony>>,
    points: &HashMap<u64, Point>,
) -> Result<Option<Witness>> {
    let sightings = || -> Result<Option<Sightings>> {
        Ok(run()?
            .filter(|testimony| testimony.passed)
            .map(|testimony| Sightings::parse(&testimony.output)))
    };
    let Some(first) = sightings()? else {
        return Ok(None);
    };
    let start_of_test = |id: &u64| match points.get(id)? {
        Point {
            file,
            spot: PointKind::Test { start },
            ..
        } => Some((file.clone(), *start)),
        _ => None,
    };
    let starts: Vec<(String, usize)> = first.0.keys().filter_map(start_of_test).collect();
    // With several, the test calls other tests, and there is no telling which is its own.
    let Ok([place]) = <[(String, usize); 1]>::try_from(starts) else {
        return Ok(None);
    };
    let mut witness = Witness {
        norm: Norm::new(first),
        is_varying: false,
        place,
    };
    for run in 1..RUNS_IF_VARYING {
        if run >= RUNS && !witness.is_varying {
            break;
        }
        match sightings()? {
            Some(again) => witness.is_varying |= witness.norm.compare(&again, points),
            None => return Ok(None),
        }
    }
    Ok(Some(witness))
}

fn candidate(test: u32, witness: &Witness, point: &Point, key: Key) -> Candidate {
    let values = witness.norm.values.of(point.id);
    Candidate {
        test,
        test_place: witness.place.clone(),
        point: point.clone(),
        claim: match (key.hit, values.first()) {
            (Some(hit), _) => Claim::Once(hit, values[hit as usize - 1].clone()),
            (None, Some(value)) => Claim::Always(value.clone()),
            (None, None) => Claim::Unreachable,
        },
        is_by_count: key.is_by_count,
        is_in_varying_test: witness.is_varying,
        needs_debug_text: false,
        catches: BTreeSet::new(),
    }
}
