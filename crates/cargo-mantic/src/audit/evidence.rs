//! What is known of each mutant before and after the trials.

use anyhow::Result;
use mantic_runtime::table::InfectionLevel;

use super::court::{Court, Optimised};
use crate::build::Built;
use crate::events::Stage;
use crate::model::Exclusion;
use crate::mutate::Mutant;
use crate::run::{Baseline, Rebuilder};
use crate::text::count;
use crate::verdict::Evidence;

/// The evidence about each of the build's mutants, from the runs that need no other build.
pub(super) fn gather(court: &Court<'_>) -> Result<(Vec<Evidence>, Option<Optimised>)> {
    let Court {
        built, baseline, ..
    } = *court;
    let mutants = &built.catalog.mutants;
    let mut evidence: Vec<Evidence> = mutants
        .iter()
        .map(|(slot, mutant)| first_evidence(*slot, mutant, built, baseline))
        .collect();
    let is_infected = |found: &Evidence| {
        found.exclusion.is_none() && found.in_tests > Some(InfectionLevel::Reached)
    };
    let infected = mutants
        .iter()
        .zip(&evidence)
        .filter(|(_, found)| is_infected(found));
    let infected: Vec<&(u32, Mutant)> = infected.map(|(mutant, _)| mutant).collect();

    let (held, optimised) = court.try_all(&infected)?;
    for (found, trial) in evidence
        .iter_mut()
        .filter(|found| is_infected(found))
        .zip(held)
    {
        found.trial = trial;
    }
    Ok((evidence, optimised))
}

/// What is known of a mutant before it has run.
fn first_evidence(slot: u32, mutant: &Mutant, built: &Built, baseline: &Baseline) -> Evidence {
    let name = mutant
        .function
        .as_deref()
        .and_then(|path| path.rsplit("::").next());
    let in_constant = mutant.in_const_fn
        && name.is_some_and(|name| built.catalog.called_by_constants.contains(name));
    let has_no_probe = mutant.in_const_fn && baseline.const_probes_fail;
    Evidence {
        exclusion: mutant
            .exclusion
            .clone()
            .max(has_no_probe.then_some(Exclusion::NoProbe)),
        in_tests: baseline.reach.of(slot).map(|(_, mark)| mark).max(),
        in_compiler: built
            .ran_while_building
            .get(&slot)
            .copied()
            .max(in_constant.then_some(InfectionLevel::Assumed)),
        in_const_fn: mutant.in_const_fn,
        ..Evidence::default()
    }
}

/// Adds what builds of their own show about the mutants that need one. Returns whether any did.
pub(super) fn rebuild(
    rebuilder: &Rebuilder<'_>,
    built: &Built,
    baseline: &Baseline,
    evidence: &mut [Evidence],
) -> Result<bool> {
    let total = evidence
        .iter()
        .filter(|found| found.wants_rebuild())
        .count();
    if total == 0 {
        return Ok(false);
    }
    let progress = Stage::counted(
        "Rebuilding",
        &format!("for {}", count(total, "mutant")),
        total,
    );
    let control = rebuilder.control(baseline, built.duration)?;
    for ((_, mutant), found) in built.catalog.mutants.iter().zip(evidence) {
        if found.wants_rebuild() {
            progress.describe(&mutant.name());
            found.rebuilt = rebuilder.try_mutant(mutant, &built.catalog, &control)?;
            progress.advance();
        }
    }
    Ok(true)
}
