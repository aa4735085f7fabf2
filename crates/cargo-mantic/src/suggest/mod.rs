//! Assertions for unnoticed mutants.
//!
//! One more build observes what each mutant changes ([`observation`]). Each difference is a
//! [`candidate`] assertion, and a few of those are chosen, written into the scratch copy
//! ([`wording`], [`edits`]) and tested there ([`proof`]).

mod advice;
mod candidate;
mod edits;
mod observation;
mod proof;
mod sightings;
mod wording;

use std::collections::BTreeSet;

use anyhow::Result;

pub(crate) use advice::Advice;

use crate::audit::{Findings, Session};
use crate::build::Builder;
use crate::mutate::Mutant;
use crate::run::TestFilter;
use crate::verdict::Verdict;

/// What every step works from.
struct Case<'a> {
    session: &'a Session<'a>,
    builder: &'a Builder<'a>,
    filter: TestFilter,
    findings: &'a Findings,
    /// The unnoticed mutants, with their slots in the audit. Elsewhere a mutant is an index here.
    mutants: Vec<&'a (u32, Mutant)>,
    ids: BTreeSet<String>,
}

pub(crate) fn advise(
    session: &Session<'_>,
    builder: &Builder<'_>,
    findings: &Findings,
    allows_inner: bool,
) -> Result<Advice> {
    let all = findings.mutants.iter().zip(&findings.report.mutants);
    let mutants: Vec<&(u32, Mutant)> = all
        .filter(|(_, entry)| entry.verdict == Verdict::Unnoticed)
        .map(|(mutant, _)| mutant)
        .collect();
    if mutants.is_empty() {
        return Ok(Advice::default());
    }
    let case = Case {
        session,
        builder,
        filter: session.test_filter(builder),
        findings,
        ids: mutants
            .iter()
            .map(|(_, mutant)| mutant.id.clone())
            .collect(),
        mutants,
    };
    let observation::Observed {
        mut candidates,
        reach,
    } = observation::observe(&case)?;
    candidates.retain(|candidate| allows_inner || !candidate.is_inner());
    let proven = proof::prove(&case, candidates)?;
    Ok(Advice::new(&case, proven, &reach))
}
