//! Forces the condition of an `if`, a `while` or a match guard to `false` or `true`.

use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, ConditionKind, Mutation, Node, Proposal};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Condition(condition, kind) = candidate.node else {
        return None;
    };
    if analysis::binds(condition) {
        return None;
    }
    let range = candidate.range();
    let excerpt = candidate.source.excerpt(range.clone());
    let (operator, subject) = match kind {
        ConditionKind::Guard => {
            let guard = candidate.source.squashed(range.clone());
            (Operator::Match, format!("match guard {guard}"))
        }
        _ => (Operator::Condition, format!("condition {excerpt}")),
    };
    let force = |value: bool| {
        let action = format!("replace {subject} with {value}");
        Mutation::new(operator, range.clone(), &value.to_string(), action)
            .differs_where(&format!("`{excerpt}` is {}", !value))
    };
    let mutations = match kind {
        // `while true` would only hang.
        ConditionKind::While => vec![force(false)],
        _ => vec![force(false), force(true)],
    };
    let has_effects = analysis::has_effects(condition);
    let probe = ProbeKind::Condition { has_effects };
    Some(Proposal { probe, mutations })
}
