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
mod sightings;
mod wording;

use std::collections::BTreeSet;

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

pub(crate) use advice::Advice;
use examples::Examples;

use crate::audit::{Findings, Session};
use crate::build::{Builder, Built};
use crate::exit::Exit;
use crate::mutate::Mutant;
use crate::report::{Entry, TestName};
use crate::run::{Pool, Profile, TestFilter};
use crate::verdict::Verdict;

/// What every step works from.
struct Case<'a> {
    session: &'a Session<'a>,
    builder: &'a Builder<'a>,
    filter: TestFilter,
    findings: &'a Findings,
    /// The mutants that are followed. Elsewhere a mutant is an index here.
    mutants: Vec<Followed<'a>>,
    ids: BTreeSet<String>,
    examples: Examples,
}

/// An unnoticed mutant or, under `--matrix`, a caught one that some test has missed.
struct Followed<'a> {
    /// Its slot in the audit.
    slot: u32,
    mutant: &'a Mutant,
    entry: &'a Entry,
}

impl Followed<'_> {
    fn is_unnoticed(&self) -> bool {
        self.entry.verdict == Verdict::Unnoticed
    }

    fn is_caught_by(&self, test: &str) -> bool {
        self.entry.caught_by.iter().any(|catch| *catch.test == test)
    }

    /// The tests that it infects, and that pass all the same. They are known under `--matrix`.
    fn missed_by(&self) -> impl Iterator<Item = &TestName> {
        let infected = self.entry.infected_by.iter().flatten();
        infected.filter(|test| !self.is_caught_by(test))
    }

    fn is_wanted(&self) -> bool {
        self.is_unnoticed() && self.entry.refusal().is_none()
            || self.entry.verdict == Verdict::Caught && self.missed_by().next().is_some()
    }
}

impl Case<'_> {
    fn pool(&self, built: &Built) -> Result<Pool<'_>> {
        let (policy, jobs) = (
            &self.findings.baseline.policy,
            self.session.options().job_count(),
        );
        Pool::new(
            &self.session.scratch,
            policy.clone(),
            jobs,
            built.slot_count,
        )
    }

    /// The name of the test that runs for the baseline's test number `test`.
    fn test_name(&self, test: u32) -> &str {
        let own = &self.findings.baseline.profiles[test as usize].test.name;
        self.examples
            .tests
            .get(&test)
            .map_or(own, |example| &example.name)
    }

    /// The stable tests that a mutant may infect, and that do not catch it.
    fn infected_tests(
        &self,
        mutant: usize,
    ) -> impl Iterator<Item = (u32, InfectionLevel, &Profile)> {
        let (baseline, followed) = (&self.findings.baseline, &self.mutants[mutant]);
        let reach = baseline.reach.of(followed.slot);
        let tests = reach.map(|(test, mark)| (test, mark, &baseline.profiles[test as usize]));
        tests.filter(|(_, mark, profile)| {
            *mark > InfectionLevel::Reached
                && !profile.is_unstable()
                && !followed.is_caught_by(&profile.test.name)
        })
    }

    /// The doctests of the unnoticed mutants that have no other test.
    fn lone_doctests(&self) -> BTreeSet<u32> {
        let has_only_doctests = |&mutant: &usize| {
            self.mutants[mutant].is_unnoticed()
                && self
                    .infected_tests(mutant)
                    .all(|(.., profile)| profile.test.is_doctest)
        };
        let mutants = (0..self.mutants.len()).filter(has_only_doctests);
        mutants
            .flat_map(|mutant| self.infected_tests(mutant).take(2).map(|(test, ..)| test))
            .collect()
    }
}

pub(crate) fn advise(
    session: &Session<'_>,
    builder: &Builder<'_>,
    findings: &Findings,
    allows_inner: bool,
) -> Result<Advice> {
    let all = findings.mutants.iter().zip(&findings.report.mutants);
    let mutants: Vec<Followed<'_>> = all
        .map(|((slot, mutant), entry)| Followed {
            slot: *slot,
            mutant,
            entry,
        })
        .filter(Followed::is_wanted)
        .collect();
    if mutants.is_empty() {
        return Ok(Advice::empty(&findings.report));
    }
    let mut case = Case {
        session,
        builder,
        filter: session.test_filter(builder),
        findings,
        ids: mutants
            .iter()
            .map(|followed| followed.mutant.id.clone())
            .collect(),
        mutants,
        examples: Examples::default(),
    };
    case.examples = Examples::of(
        &case.lone_doctests(),
        &findings.baseline,
        session.workspace,
        &session.scratch,
    );
    let mut observed = observation::observe(&case)?;
    if observed.is_err() && !case.examples.tests.is_empty() {
        // An example may lean on something that only rustdoc gives it.
        case.examples = Examples::default();
        observed = observation::observe(&case)?;
    }
    let observed = observed
        .map_err(|unbuilt| Exit::Internal.error(format!("cannot observe the tests: {unbuilt}")))?;
    let observation::Observed {
        mut candidates,
        reach,
    } = observed;
    candidates.retain(|candidate| allows_inner || !candidate.is_inner());
    let proven = proof::prove(&case, candidates)?;
    Ok(Advice::new(&case, proven, &reach))
}
