//! Forces the condition of an `if`, a `while` or a match guard to `false` or `true`.

use syn::Expr;

use crate::model::Equivalence;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, ConditionKind, Mutation, Node, Proposal};
use crate::mutate::scope::FileContext;
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, unobserved};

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
    let configured = unobserved::configured_value(condition, candidate.file);
    let implied = match analysis::without_parentheses(condition) {
        Expr::Binary(both) => candidate.conditions().and_then(|it| it.value_of(both)),
        _ => None,
    };
    let open_part = candidate.source.quote(open_part(condition, candidate.file));
    let force = |value: bool| {
        let action = format!("replace {subject} with {value}");
        Mutation::new(operator, range.clone(), &value.to_string(), action)
            .differs_where(&format!("`{open_part}` is {}", !value))
            .equivalent_if(configured == Some(value), Equivalence::Configuration)
            .equivalent_if(implied == Some(value), Equivalence::RuledOut)
    };
    let mutations = match kind {
        // `while true` would only hang.
        ConditionKind::While => vec![force(false)],
        _ => vec![force(false), force(true)],
    };
    let has_effects = analysis::has_effects(condition);
    let probe = ProbeKind::Condition { has_effects };
    Some(Proposal::new(probe, mutations))
}

/// The part of `condition` that an input can change: all of it, unless one side is a `cfg!`.
fn open_part<'e>(condition: &'e Expr, file: &FileContext<'_>) -> &'e Expr {
    let is_configured = |side: &Expr| unobserved::configured_value(side, file).is_some();
    match analysis::without_parentheses(condition) {
        Expr::Binary(both) if is_configured(&both.left) => open_part(&both.right, file),
        Expr::Binary(both) if is_configured(&both.right) => open_part(&both.left, file),
        _ => condition,
    }
}
