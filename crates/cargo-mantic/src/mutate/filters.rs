//! The stage after the operators: filters veto what the operators have proposed.
//!
//! A probe numbers its mutants by position, so a filter never removes one mutant of a site. It
//! either drops the whole site, or excludes a mutant, which then stays in the report with a reason.

use syn::{Expr, Stmt};

use super::analysis;
use super::proposal::{Mutation, Node, Proposal};
use super::scope::{Evaluation, Scope};
use super::site::ProbeKind;
use crate::model::Exclusion;

type SiteFilter = fn(Node<'_>, &Scope) -> bool;
type MutantFilter = fn(&Mutation, &Proposal, &Scope) -> Option<Exclusion>;

/// Each returns true for a node that should have no mutants at all.
const SITE_FILTERS: &[SiteFilter] = &[
    is_constructor_body,
    is_constant_condition,
    repeats_body_mutant,
    is_drop_call,
];

/// Each says why a mutant should stay out of the instrumented build.
const MUTANT_FILTERS: &[MutantFilter] = &[compile_time, temporaries_outlive_probe, skipped_by_user];

/// What is left of `proposal` after every filter.
pub(super) fn apply(mut proposal: Proposal, node: Node<'_>, scope: &Scope) -> Option<Proposal> {
    if !allows_probes(scope) || SITE_FILTERS.iter().any(|drops| drops(node, scope)) {
        return None;
    }
    for index in 0..proposal.mutations.len() {
        for filter in MUTANT_FILTERS {
            let exclusion = filter(&proposal.mutations[index], &proposal, scope);
            let mutation = &mut proposal.mutations[index];
            mutation.exclusion = mutation.exclusion.take().max(exclusion);
        }
    }
    Some(proposal)
}

/// False for code that gets no sites of any kind. Its loops still count steps.
///
/// In an `unsafe fn`, the caller's promises may be all that keeps a mutant from the user's data.
pub(super) fn allows_probes(scope: &Scope) -> bool {
    !scope.in_unsafe_fn && !scope.in_skipped_call
}

/// A constructor usually has no other value to return.
fn is_constructor_body(node: Node<'_>, scope: &Scope) -> bool {
    matches!(node, Node::Function { .. }) && scope.in_constructor()
}

fn is_constant_condition(node: Node<'_>, _: &Scope) -> bool {
    let Node::Condition(condition, _) = node else {
        return false;
    };
    match analysis::without_parentheses(condition) {
        Expr::Lit(_) => true,
        Expr::Macro(call) => call.mac.path.is_ident("cfg"),
        _ => false,
    }
}

/// Deleting a function's only statement is the same as replacing its body with `()`.
fn repeats_body_mutant(node: Node<'_>, scope: &Scope) -> bool {
    matches!(node, Node::Statement { is_whole_body, .. } if is_whole_body)
        && !scope.in_constructor()
}

/// Without its `drop` call, a value is dropped a little later, which is rarely a fault.
fn is_drop_call(node: Node<'_>, _: &Scope) -> bool {
    let Node::Statement {
        statement: Stmt::Expr(expr, _),
        ..
    } = node
    else {
        return false;
    };
    matches!(analysis::without_postfix(expr), Expr::Call(call)
        if analysis::called_name(&call.func).is_some_and(|name| name == "drop"))
}

fn compile_time(_: &Mutation, _: &Proposal, scope: &Scope) -> Option<Exclusion> {
    (scope.evaluation == Evaluation::CompileTime).then_some(Exclusion::CompileTime)
}

/// A [`ProbeKind::Switch`] would drop the expression's temporaries too early.
fn temporaries_outlive_probe(
    _: &Mutation,
    proposal: &Proposal,
    scope: &Scope,
) -> Option<Exclusion> {
    let needs_switch =
        matches!(proposal.probe, ProbeKind::Switch) && scope.enclosing_site.is_none();
    (needs_switch && !proposal.can_switch).then_some(Exclusion::NoProbe)
}

fn skipped_by_user(_: &Mutation, _: &Proposal, scope: &Scope) -> Option<Exclusion> {
    Some(Exclusion::Suppressed(scope.skip.as_ref()?.reason.clone()))
}
