//! Assertions for unnoticed mutants.
//!
//! One more build observes what each mutant changes ([`observation`]). Each difference is a
//! [`candidate`] assertion, and a few of those are chosen, written into the scratch copy
//! ([`wording`], [`edits`]) and tested there ([`proof`]).

mod advice;
mod candidate;
mod differences;
mod edits;
mod examples;
mod observation;
mod proof;
mod rerun;
mod values;
mod wording;

use std::collections::BTreeSet;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

pub(crate) use advice::Advice;
use examples::Examples;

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
    /// The mutants that are followed. Elsewhere a mutant is an index here.
    mutants: Vec<Target<'a>>,
    ids: BTreeSet<String>,
    examples: Examples,
}

/// An unnoticed mutant or, under `--matrix`, a caught one that some test has missed.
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

impl Context<'_> {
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
    let mutants: Vec<Target<'_>> = all
        .map(|((slot, mutant), entry)| Target {
            slot: *slot,
            mutant,
            entry,
        })
        .filter(Target::is_wanted)
        .collect();
    if mutants.is_empty() {
        return Ok(Advice::empty(&audit.report));
    }
    let mut context = Context {
        session,
        filter: session.test_filter(builder),
        audit,
        ids: mutants
            .iter()
            .map(|target| target.mutant.id.clone())
            .collect(),
        mutants,
        examples: Examples::default(),
    };
    context.examples = Examples::of(
        &context.lone_doctests(),
        &audit.baseline,
        session.workspace,
        &session.scratch,
    );
    let mut observed = observation::observe(&context, builder)?;
    if observed.is_err() && !context.examples.tests.is_empty() {
        // An example may lean on something that only rustdoc gives it.
        tracing::debug!("observing again, without the tests made from doctests");
        context.examples = Examples::default();
        observed = observation::observe(&context, builder)?;
    }
    let observed = observed
        .map_err(|failure| Exit::Internal.error(format!("cannot observe the tests: {failure}")))?;
    let observation::Observed {
        mut candidates,
        propagation,
    } = observed;
    candidates.retain(|candidate| allows_inner || !candidate.is_inner());
    let proven = proof::prove(&context, builder, candidates)?;
    Ok(Advice::new(&context, proven, &propagation))
}
