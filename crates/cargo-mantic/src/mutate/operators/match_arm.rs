//! Deletes a match arm that has no guard, where a `_` arm can take its cases.

use syn::{Arm, Pat};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Mutation, Node, Proposal};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;
use crate::syntax::pretty;

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, _: &Scope) -> Option<Proposal> {
    let Node::Arm(arm, choice) = node else {
        return None;
    };
    let is_wildcard = |arm: &Arm| matches!(arm.pat, Pat::Wild(_));
    let has_wildcard = choice.arms.iter().rev().any(is_wildcard);
    if !has_wildcard || matches!(arm.pat, Pat::Wild(_) | Pat::Guard(_)) {
        return None;
    }
    let action = format!("delete match arm {}", pretty(&arm.pat));
    let mutation = Mutation::new(Operator::Match, file.source.whole_range(arm), "", action);
    let range = file.source.range(&arm.pat);
    Some(Proposal::new(range, ProbeKind::Arm, vec![mutation]))
}
