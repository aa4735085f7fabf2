//! Follows each unnoticed mutant's change outward, by comparing what its tests see with and
//! without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::candidate::Candidate;
use super::differences::{Key, differences};
use super::rerun::Reruns;
use super::values::{BaselineValues, Observations, Value};
use super::{Context, Target};
use crate::build::{BuildFailure, BuildKind, Builder};
use crate::events::Stage;
use crate::files;
use crate::inject::{ObservationPlan, Observers, Point, PointKind};
use crate::model::{Executor, RunOutcome, TestBaseline, TestIdx};
use crate::report::suggestions::Propagation;
use crate::syntax::on_large_stack;
use crate::text::count;

/// The most tests that are observed for one mutant.
const TESTS_PER_MUTANT: usize = 16;
/// A test of more steps is observed only if a mutant has no lighter one.
const LIGHT_STEPS: u64 = 500_000;
/// The unmutated runs of a test, and those of one whose runs differ.
const RUNS: usize = 3;
const RUNS_IF_VARYING: usize = 12;

#[derive(Debug, Default)]
pub(super) struct Observed {
    pub candidates: Vec<Candidate>,
    /// For each mutant and test that could be observed, how far out the change shows.
    pub propagation: BTreeMap<(usize, TestIdx), Propagation>,
}

/// A test that passes while it is observed.
struct ObservedTest {
    baseline: BaselineValues,
    is_varying: bool,
    /// The test's file, and where its function starts there.
    place: (String, usize),
}

pub(super) fn observe(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
) -> Result<Result<Observed, BuildFailure>> {
    let pairs: Vec<(usize, TestIdx)> = (0..context.mutants.len())
        .flat_map(|mutant| {
            tests_for(context, mutant)
                .into_iter()
                .map(move |test| (mutant, test))
        })
        .collect();
    let tests: Vec<TestIdx> = Vec::from_iter(
        pairs
            .iter()
            .map(|(_, test)| *test)
            .collect::<BTreeSet<TestIdx>>(),
    );
    let observing = observation_plan(context, builder, &tests)?;
    let progress = Stage::begin("Observing", &count(context.mutants.len(), "mutant"));
    let kind = BuildKind::Focused {
        ids: &context.ids,
        observing: Some(&observing),
    };
    let built = (context.examples).in_place(&context.session.scratch, || {
        builder.build(kind, Some(&progress))
    })?;
    let (build, programs) = match built {
        Ok(built) => built,
        Err(failure) => return Ok(Err(failure)),
    };
    let points = &build.catalog.points;
    Reruns::with(context, &context.audit.policy, &build, programs, |reruns| {
        let unmutated = reruns.pool.map(&tests, |worker, &test| {
            let observed = observe_unmutated(|| reruns.run(worker, test, None), points)?;
            Ok(observed.map(|observed| (test, observed)))
        })?;
        let unmutated: HashMap<TestIdx, ObservedTest> = unmutated.into_iter().flatten().collect();
        let differences = reruns.pool.map(&pairs, |worker, &(index, test)| {
            let (Some(observed), mutant) = (unmutated.get(&test), context.mutants[index].mutant)
            else {
                return Ok(None);
            };
            progress.describe(&mutant.name());
            let outcome = reruns.run(worker, test, Some(&mutant.id))?;
            Ok(outcome.filter(|outcome| outcome.passed).map(|outcome| {
                let mutated = Observations::parse(&outcome.output);
                (
                    (index, test),
                    differences(&observed.baseline, &mutated, mutant, points),
                )
            }))
        })?;
        Ok(Ok(to_candidates(
            context,
            differences.into_iter().flatten(),
            &unmutated,
            points,
        )))
    })
}

/// Makes one candidate of each difference that some unnoticed mutant causes in a test.
fn to_candidates(
    context: &Context<'_>,
    differences: impl Iterator<Item = ((usize, TestIdx), Vec<Key>)>,
    unmutated: &HashMap<TestIdx, ObservedTest>,
    points: &HashMap<u64, Point>,
) -> Observed {
    let mut candidates: BTreeMap<(TestIdx, Key), Option<Candidate>> = BTreeMap::new();
    let mut propagation: BTreeMap<(usize, TestIdx), Propagation> = BTreeMap::new();
    for ((mutant, test), keys) in differences {
        let mut farthest = Propagation::Nowhere;
        for key in keys {
            let point = &points[&key.point];
            farthest = farthest.min(key.propagation(point));
            let candidate = candidates
                .entry((test, key))
                .or_insert_with(|| candidate(test, &unmutated[&test], key, points));
            if let Some(candidate) = candidate
                .as_mut()
                .filter(|_| context.mutants[mutant].is_unnoticed())
            {
                candidate.catches.insert(mutant);
            }
        }
        propagation.insert((mutant, test), farthest);
    }
    let candidates = candidates.into_values().flatten();
    Observed {
        candidates: candidates.filter(|it| !it.catches.is_empty()).collect(),
        propagation,
    }
}

/// The tests that miss a mutant and have a function to edit. Without `--matrix`, some light ones.
fn tests_for(context: &Context<'_>, mutant: usize) -> Vec<TestIdx> {
    let has_a_function = |(test, _, baseline): &(TestIdx, InfectionLevel, &TestBaseline)| {
        !baseline.id.is_doctest() || context.examples.tests.contains_key(test)
    };
    let mut tests: Vec<(TestIdx, InfectionLevel, &TestBaseline)> = context
        .infected_tests(mutant)
        .filter(has_a_function)
        .collect();
    tests.sort_by_key(|(_, level, baseline)| {
        (
            baseline.steps > LIGHT_STEPS,
            *level == InfectionLevel::Doubtful,
            baseline.steps,
        )
    });
    if context.session.options().matrix {
        return tests.iter().map(|(test, ..)| *test).collect();
    }
    let light = tests
        .iter()
        .filter(|(.., baseline)| baseline.steps <= LIGHT_STEPS)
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

fn observation_plan(
    context: &Context<'_>,
    builder: &Builder<'_>,
    tests: &[TestIdx],
) -> Result<ObservationPlan> {
    let name = |&test: &TestIdx| {
        context
            .test_id(test)
            .path_segments()
            .last()
            .map(str::to_owned)
    };
    let observers = on_large_stack(|| {
        let mut observers = Observers::default();
        let texts = builder
            .sources
            .iter()
            .filter_map(|path| files::read(context.session.scratch.tree.join(path)).ok());
        texts.for_each(|text| observers.read(&text));
        observers
    })?;
    Ok(ObservationPlan {
        tests: tests.iter().filter_map(name).collect(),
        mutants: context
            .mutants
            .iter()
            .map(|Target { mutant, .. }| (mutant.file.clone(), mutant.range.start))
            .collect(),
        observers,
    })
}

/// Runs a test a few times unmutated. `None` if it fails, or is not a function that we can edit.
fn observe_unmutated(
    run: impl Fn() -> Result<Option<RunOutcome>>,
    points: &HashMap<u64, Point>,
) -> Result<Option<ObservedTest>> {
    let observations = || -> Result<Option<Observations>> {
        Ok(run()?
            .filter(|outcome| outcome.passed)
            .map(|outcome| Observations::parse(&outcome.output)))
    };
    let Some(first) = observations()? else {
        return Ok(None);
    };
    let start_of_test = |id: &u64| match points.get(id)? {
        Point {
            file,
            kind: PointKind::Test { start },
            ..
        } => Some((file.clone(), *start)),
        _ => None,
    };
    let starts: Vec<(String, usize)> = first.0.keys().filter_map(start_of_test).collect();
    // With several, the test calls other tests, and there is no telling which is its own.
    let Ok([place]) = <[(String, usize); 1]>::try_from(starts) else {
        return Ok(None);
    };
    let mut observed = ObservedTest {
        baseline: BaselineValues::new(first),
        is_varying: false,
        place,
    };
    for run in 1..RUNS_IF_VARYING {
        if run >= RUNS && !observed.is_varying {
            break;
        }
        match observations()? {
            Some(again) => observed.is_varying |= observed.baseline.compare(&again, points),
            None => return Ok(None),
        }
    }
    Ok(Some(observed))
}

/// `None` for a claim that would say nothing of behaviour: one on a local, or on how often code runs.
fn candidate(
    test: TestIdx,
    observed: &ObservedTest,
    key: Key,
    points: &HashMap<u64, Point>,
) -> Option<Candidate> {
    let point = &points[&key.point];
    if key.propagation(point) > Propagation::Function {
        return None;
    }
    let hit = key.hit.map(|it| it as usize - 1);
    Some(Candidate {
        test,
        test_place: observed.place.clone(),
        point: point.clone(),
        value: observed
            .baseline
            .values
            .of(point.id)
            .get(hit.unwrap_or(0))?
            .clone(),
        guard: match hit {
            Some(hit) => guard(&observed.baseline.values, point, hit, points)?,
            None => Vec::new(),
        },
        is_in_varying_test: observed.is_varying,
        needs_debug_text: false,
        catches: BTreeSet::new(),
    })
}

/// The arguments of the call that has made this hit of `point`, if they decide its value.
fn guard(
    values: &Observations,
    point: &Point,
    hit: usize,
    points: &HashMap<u64, Point>,
) -> Option<Vec<(String, Value)>> {
    let PointKind::Inside { path, .. } = &point.kind else {
        return None;
    };
    let results = values.of(point.id);
    let is_argument = |other: &&Point| {
        matches!(&other.kind, PointKind::Argument { path: own } if own == path)
            && values.of(other.id).len() == results.len()
    };
    let mut arguments = Vec::from_iter(points.values().filter(is_argument));
    arguments.sort_by_key(|it| &it.expression);
    let is_alike = |other: &usize| {
        arguments
            .iter()
            .all(|it| values.of(it.id)[*other].text == values.of(it.id)[hit].text)
    };
    let decides = (0..results.len())
        .filter(is_alike)
        .all(|other| results[other].text == results[hit].text);
    let guard = arguments.iter().map(|it| {
        Some((it.expression.clone(), values.of(it.id)[hit].clone())).filter(|it| it.1.is_usable())
    });
    guard.collect::<Option<_>>().filter(|_| decides)
}
