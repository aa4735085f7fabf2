//! Which failures seem to have one cause.

use std::collections::BTreeMap;

use super::evidence::{Evidence, Suspect};
use crate::schedule::Failure;
use crate::verdict::{Effect, SourceLine};

/// A line can stand for a failure's cause if it has this share of the score of the likeliest one.
const LIKELY_SHARE: f64 = 0.5;

/// The failures that have a likely line in common are one group. The largest groups come first.
pub(super) fn group<'f>(evidence: &Evidence<'_>, failures: &'f [Failure]) -> Vec<Vec<&'f Failure>> {
    let alone = |failure: &'f Failure| (failure, likely_lines(&evidence.rank(&[failure])));
    let mut open: Vec<(&Failure, BTreeMap<SourceLine, f64>)> = failures.iter().map(alone).collect();
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    while !open.is_empty() {
        let mut totals: BTreeMap<&SourceLine, f64> = BTreeMap::new();
        for (line, share) in open.iter().flat_map(|(_, lines)| lines) {
            *totals.entry(line).or_default() += share;
        }
        // Of equal lines the last one is taken, so this takes the first in the source.
        let best = totals.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let best = best.map(|(line, _)| line.clone());
        // The failures that reach no production code are left for one last group.
        let members = open.extract_if(.., |(_, lines)| {
            best.as_ref().is_none_or(|line| lines.contains_key(line))
        });
        groups.push(members.map(|(failure, _)| failure).collect());
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// Each with its share of the best score. Tests with different causes often run the same helpers,
/// so lines that are merely run count only if no likely line has stronger evidence.
fn likely_lines(ranked: &[Suspect<'_>]) -> BTreeMap<SourceLine, f64> {
    let best = ranked.first().map_or(0.0, |it| it.parts().sum());
    let share = |suspect: &Suspect<'_>| suspect.parts().sum() / best;
    let likely = ranked.iter().filter(|it| share(it) >= LIKELY_SHARE);
    let (strong, weak): (Vec<&Suspect<'_>>, Vec<&Suspect<'_>>) = likely.partition(|suspect| {
        let effect = suspect.mutant.as_ref().map(|it| it.effect);
        effect >= Some(Effect::GetsFurther) || suspect.blame.is_some_and(|it| it.is_direct())
    });
    let lines = if strong.is_empty() { weak } else { strong };
    lines
        .into_iter()
        .map(|it| (it.line.clone(), share(it)))
        .collect()
}
