//! Which existing tests come near the survivors.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{TestCase, TestIdx};
use crate::mutate::Mutant;
use crate::suggest::Context;

/// A test that takes more steps than this is too slow to try by the thousand.
const MAX_STEPS: u64 = 300_000;

/// The tests that can be varied, those that run most of the survivors' functions first.
pub(super) fn tests(context: &Context<'_>, open: &BTreeSet<usize>) -> Vec<TestIdx> {
    let baseline = &context.audit.baseline;
    let functions = BTreeSet::from_iter(
        open.iter()
            .map(|&it| context.survivors[it].mutant)
            .map(|it| (&it.file, &it.function)),
    );
    let mut reached: BTreeMap<TestIdx, BTreeSet<usize>> = BTreeMap::new();
    for (slot, mutant) in &context.audit.mutants {
        if let Some(function) = functions
            .iter()
            .position(|it| *it == (&mutant.file, &mutant.function))
        {
            for (test, _) in baseline.reach.of(*slot) {
                reached.entry(test).or_default().insert(function);
            }
        }
    }
    // With other literals, a test that uses files or sockets could use any.
    reached.retain(|index, _| {
        let test = &baseline.tests[*index];
        let is_contained =
            !test.uses_shared_state && !test.deps.is_opaque && !test.deps.runs_a_build();
        let is_sound = !context.audit.unsound_tests.contains_key(index) && !test.fails_with_probes;
        is_contained
            && is_sound
            && test.steps <= MAX_STEPS
            && matches!(test.id.case, TestCase::Function(_))
    });
    // A function that few tests run counts for more.
    let weights = Vec::from_iter((0..functions.len()).map(|function| {
        100_000 / (1 + reached.values().filter(|it| it.contains(&function)).count())
    }));
    let mut tests = Vec::from_iter(reached.keys().copied());
    tests.sort_by_cached_key(|test| {
        std::cmp::Reverse(reached[test].iter().map(|&it| weights[it]).sum::<usize>())
    });
    tests
}

/// The tests that run the code closest before `survivor` in its function, or that code itself.
pub(super) fn tests_before(context: &Context<'_>, survivor: &Mutant) -> BTreeSet<TestIdx> {
    let reach = &context.audit.baseline.reach;
    let earlier = context.audit.mutants.iter().filter(|(slot, it)| {
        (&it.file, &it.function) == (&survivor.file, &survivor.function)
            && it.range.start <= survivor.range.start
            && reach.of(*slot).next().is_some()
    });
    let closest = earlier.max_by_key(|(_, it)| it.range.start);
    closest
        .iter()
        .flat_map(|(slot, _)| reach.of(*slot))
        .map(|it| it.0)
        .collect()
}
