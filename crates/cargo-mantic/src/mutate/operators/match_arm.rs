//! Deletes a match arm that has no guard, where a `_` arm can take its cases.

use syn::{Arm, Pat};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::site::ProbeKind;
use crate::syntax::pretty;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Arm(arm, choice) = candidate.node else {
        return None;
    };
    let is_wildcard = |arm: &Arm| matches!(arm.pat, Pat::Wild(_));
    let has_wildcard = choice.arms.iter().rev().any(is_wildcard);
    if !has_wildcard || matches!(arm.pat, Pat::Wild(_) | Pat::Guard(_)) {
        return None;
    }
    let action = format!("delete match arm {}", pretty(&arm.pat));
    let range = candidate.source.whole_range(arm);
    let mutation = Mutation::new(Operator::Match, range, "", action);
    let (probe, mutations) = (ProbeKind::Arm, vec![mutation]);
    Some(Proposal { probe, mutations })
}
