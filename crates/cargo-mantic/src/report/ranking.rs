//! Which findings are most worth fixing.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::format::{Entry, Report};
use super::wording::{self, ADVICE};
use crate::mutate::Operator;
use crate::verdict::{Infection, Verdict};

/// The [`wording::groups`] of every verdict, each with its most telling mutant first.
///
/// New findings come first, and then a timeout. The verdicts take turns, and so do the functions, so
/// that the first few findings differ from each other.
pub(super) fn findings(report: &Report) -> Vec<Vec<&Entry>> {
    let total_weight = |group: &[&Entry]| Reverse(group.iter().copied().map(weight).sum::<usize>());
    let mut ranked = Vec::new();
    for (verdict, _) in ADVICE {
        let mut groups = wording::groups(report, verdict);
        groups.sort_by_key(|group| (!group[0].is_new, total_weight(group)));
        let mut seen: HashMap<_, usize> = HashMap::new();
        groups.sort_by_cached_key(|group| {
            let function = (&group[0].file, &group[0].function);
            let repeats = seen.entry(function).or_default();
            *repeats += 1;
            (!group[0].is_new, *repeats)
        });
        ranked.extend(groups.into_iter().enumerate());
    }
    ranked.sort_by_key(|(turn, group)| {
        let is_timeout = group[0].verdict == Verdict::Timeout;
        (!group[0].is_new, *turn, !is_timeout, total_weight(group))
    });
    let mut groups = Vec::from_iter(ranked.into_iter().map(|(_, group)| group));
    for group in &mut groups {
        group.sort_by_key(|entry| Reverse(weight(entry)));
    }
    groups
}

/// How likely a mutant is to show a real gap that is easy to close.
fn weight(entry: &Entry) -> usize {
    use Operator::{Body, Boundary, Comparison, Condition, Match};
    // Few projects want tests of their `Debug` text.
    let is_debug_text = (entry.function.as_ref()).is_some_and(|it| it.contains("Debug for "));
    match (entry.verdict, entry.operator) {
        _ if is_debug_text || entry.refusal().is_some() => 0,
        (Verdict::Unnoticed, Body) => 6,
        // A branch that makes no difference is often only a fast path.
        (Verdict::Unnoticed, Boundary | Comparison | Condition | Match) => 1,
        (Verdict::Unnoticed, _) if entry.infection == Infection::Observed => 3,
        (Verdict::Uninfected, _) if entry.needs.is_some() => 3,
        _ => 2,
    }
}
