//! Tests and assertions for the mutants that have survived.
//!
//! There are four kinds. Each is offered only for the mutants that those before it leave:
//!
//! 1. an assertion in a test that exists, on something that it could have seen ([`observation`],
//!    [`candidate`], [`wording`], [`edits`], [`proof`]);
//! 2. a new test that [`calls`] the public API;
//! 3. a new test that is one of the [`variations`] of an existing one;
//! 4. an inner oracle, which is found as the first kind is.
//!
//! All are written into the scratch copy and tested there before they are shown.

mod advice;
mod calls;
mod candidate;
mod changes;
mod differences;
mod edits;
mod examples;
mod new_tests;
mod observation;
mod proof;
mod rerun;
mod values;
mod variations;
mod wording;
mod words;

use std::collections::BTreeSet;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

pub(crate) use advice::Advice;
use advice::{Outcome, TRIES_OF_A_HARMLESS_MUTANT};
use candidate::Candidate;
use examples::Examples;
use new_tests::NewTest;
use observation::Observed;
use proof::Proven;

use crate::audit::{AuditResult, Session};
use crate::build::Builder;
use crate::exec::TestFilter;
use crate::exit::Exit;
use crate::model::{Slot, TestBaseline, TestId, TestIdx};
use crate::mutate::Mutant;
use crate::report::{Entry, TestName};
use crate::verdict::Verdict;

/// What every step works from.
struct Context<'a> {
    session: &'a Session<'a>,
    filter: TestFilter,
    audit: &'a AuditResult,
    /// The mutants that are followed through the existing tests. An assertion has their positions.
    mutants: Vec<Target<'a>>,
    ids: BTreeSet<String>,
    /// The mutants that a new test could catch.
    survivors: Vec<Target<'a>>,
    examples: Examples,
}

/// A survivor or, under `--matrix`, a caught mutant that some test has missed.
#[derive(Clone, Copy)]
struct Target<'a> {
    /// The slot in the audit's build.
    slot: Slot,
    mutant: &'a Mutant,
    entry: &'a Entry,
}

impl Target<'_> {
    fn is_unnoticed(&self) -> bool {
        self.entry.verdict == Verdict::Unnoticed
    }

    fn is_caught_by(&self, test: &str) -> bool {
        self.entry.caught_by.iter().any(|catch| *catch.test == test)
    }

    /// The tests that the mutant infects, and that pass all the same. Known only under `--matrix`.
    fn missed_by(&self) -> impl Iterator<Item = &TestName> {
        let infected = self.entry.infected_by.iter().flatten();
        infected.filter(|test| !self.is_caught_by(test))
    }

    fn is_wanted(&self) -> bool {
        self.is_unnoticed() && self.entry.refusal().is_none()
            || self.entry.verdict == Verdict::Caught && self.missed_by().next().is_some()
    }
}

impl<'a> Context<'a> {
    /// The id of the mutant at this position among those that are followed.
    fn id_of(&self, mutant: usize) -> &'a str {
        &self.mutants[mutant].mutant.id
    }

    fn caught_by_assertions(&self, proven: &Proven) -> BTreeSet<&'a str> {
        proven
            .assertions
            .iter()
            .flat_map(|it| &it.catches)
            .map(|&it| self.id_of(it))
            .collect()
    }

    fn caught_by_tests(&self, tests: &[NewTest]) -> BTreeSet<&'a str> {
        tests
            .iter()
            .flat_map(|it| &it.catches)
            .map(|&it| &*self.survivors[it].mutant.id)
            .collect()
    }

    fn has_a_program(&self, package: &str) -> bool {
        let members = self.session.workspace.metadata.workspace_packages();
        members
            .iter()
            .any(|it| it.name == package && it.targets.iter().any(|it| it.is_bin()))
    }

    /// The test that runs for the baseline's `test`: itself, or the function made from a doctest.
    fn test_id(&self, test: TestIdx) -> &TestId {
        let own = &self.audit.baseline.tests[test].id;
        let example = self.examples.tests.get(&test);
        example.map_or(own, |example| &example.id)
    }

    /// The tests that a mutant may infect, and that neither catch it nor are flaky.
    fn infected_tests(
        &self,
        mutant: usize,
    ) -> impl Iterator<Item = (TestIdx, InfectionLevel, &TestBaseline)> {
        let (baseline, target) = (&self.audit.baseline, &self.mutants[mutant]);
        let tests = baseline.reach.infected(target.slot);
        let tests = tests.map(|(index, level)| (index, level, &baseline.tests[index]));
        tests.filter(|(index, _, test)| {
            !self.audit.unsound_tests.contains_key(index) && !target.is_caught_by(test.id.name())
        })
    }

    /// The doctests of the unnoticed mutants that have no other test.
    fn lone_doctests(&self) -> BTreeSet<TestIdx> {
        let has_only_doctests = |&mutant: &usize| {
            self.mutants[mutant].is_unnoticed()
                && self
                    .infected_tests(mutant)
                    .all(|(.., test)| test.id.is_doctest())
        };
        let mutants = (0..self.mutants.len()).filter(has_only_doctests);
        mutants
            .flat_map(|mutant| self.infected_tests(mutant).take(2).map(|(test, ..)| test))
            .collect()
    }
}

pub(crate) fn advise(
    session: &Session<'_>,
    builder: &mut Builder<'_>,
    audit: &AuditResult,
    allows_inner: bool,
) -> Result<Advice> {
    let all = audit.mutants.iter().zip(&audit.report.mutants);
    let all = all.map(|((slot, mutant), entry)| Target {
        slot: *slot,
        mutant,
        entry,
    });
    let mutants = Vec::from_iter(all.clone().filter(Target::is_wanted));
    let mut context = Context {
        session,
        filter: session.test_filter(builder),
        audit,
        ids: mutants
            .iter()
            .map(|target| target.mutant.id.clone())
            .collect(),
        mutants,
        survivors: all
            .filter(|it| it.entry.verdict.is_survivor() && it.entry.refusal().is_none())
            .collect(),
        examples: Examples::default(),
    };
    let mut of_api = calls::find(&context, builder)?;
    let Observed {
        mut candidates,
        propagation,
    } = observe(&mut context, builder)?;
    let mut inner = Vec::from_iter(candidates.extract_if(.., |it| it.is_inner()));

    candidates.retain(Candidate::is_worth_reading);
    // A long text in an old test is worth less than a short new test.
    let of_calls = context.caught_by_tests(&of_api.tests);
    candidates
        .iter_mut()
        .filter(|it| !it.is_plain())
        .for_each(|it| {
            it.catches
                .retain(|&it| !of_calls.contains(context.id_of(it)))
        });
    let mut proven = proof::prove(&context, builder, candidates)?;
    let asserted = context.caught_by_assertions(&proven);
    let mut tests = std::mem::take(&mut of_api.tests);
    tests.iter_mut().for_each(|it| {
        it.catches
            .retain(|&it| !asserted.contains(&*context.survivors[it].mutant.id))
    });
    let mut tests = new_tests::fewest(tests);
    for file in &of_api.files {
        let finished = file.finish(&mut tests)?;
        tests.extend(finished);
    }

    let is_open = |survivor: &usize| {
        let Mutant { id, package, .. } = context.survivors[*survivor].mutant;
        let seems_harmless = of_api.tries.get(survivor) >= Some(&TRIES_OF_A_HARMLESS_MUTANT);
        // A program's output shows results that its library's API may not.
        !asserted.contains(&**id)
            && !of_calls.contains(&**id)
            && (!seems_harmless || context.has_a_program(package))
    };
    let open = (0..context.survivors.len()).filter(is_open).collect();
    let (varied, files) = variations::find(&context, builder, &proven.draft.changes, &open)?;
    tests.extend(varied);
    let files = Vec::from_iter(of_api.files.into_iter().chain(files));
    let tests = new_tests::prove(&context, builder, &proven.draft.changes, &files, tests)?;

    let caught = &context.caught_by_tests(&tests) | &asserted;
    inner
        .iter_mut()
        .for_each(|it| it.catches.retain(|&it| !caught.contains(context.id_of(it))));
    let only_inner = BTreeSet::from_iter(inner.iter().flat_map(|it| &it.catches)).len();
    if allows_inner && only_inner > 0 {
        let with_inner = proof::prove(
            &context,
            builder,
            [proven.assertions.clone(), inner].concat(),
        )?;
        if context
            .caught_by_assertions(&with_inner)
            .is_superset(&asserted)
        {
            proven = with_inner;
        }
    }
    let changes = new_tests::place(&context, &proven.draft.changes, &files, &tests)?.changes;
    let outcome = Outcome {
        assertions: proven.assertions,
        tests,
        changes,
        propagation,
        tries: of_api.tries,
        suspects: of_api.suspects,
    };
    Ok(Advice::new(
        &context,
        outcome,
        if allows_inner { 0 } else { only_inner },
    ))
}

/// Follows the unnoticed mutants through the existing tests.
fn observe(context: &mut Context<'_>, builder: &mut Builder<'_>) -> Result<Observed> {
    if context.mutants.is_empty() {
        return Ok(Observed::default());
    }
    let (session, baseline) = (context.session, &context.audit.baseline);
    context.examples = Examples::of(
        &context.lone_doctests(),
        baseline,
        session.workspace,
        &session.scratch,
    );
    let mut observed = observation::observe(context, builder)?;
    if observed.is_err() && !context.examples.tests.is_empty() {
        // An example may lean on something that only rustdoc gives it.
        tracing::debug!("observing again, without the tests made from doctests");
        context.examples = Examples::default();
        observed = observation::observe(context, builder)?;
    }
    observed.map_err(|failure| Exit::Internal.error(format!("cannot observe the tests: {failure}")))
}
