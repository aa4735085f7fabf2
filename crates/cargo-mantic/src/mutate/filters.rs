//! The stage after the operators: filters veto what the operators have proposed.
//!
//! A probe numbers its mutants by position, so a filter never removes one mutant of a site. It
//! either drops the whole site, or excludes a mutant, which then stays in the report with a reason.

use syn::{Expr, Stmt};

use super::analysis;
use super::proposal::{Candidate, Mutation, Node, Proposal};
use super::scope::{Evaluation, Scope};
use super::site::ProbeKind;
use crate::model::{Equivalence, Exclusion};
use crate::syntax::contains;

type SiteFilter = fn(Candidate<'_>) -> bool;
type MutantFilter = fn(Candidate<'_>, &ProbeKind, &Mutation) -> Option<Exclusion>;

/// Each returns true for a candidate that should have no mutants at all.
const SITE_FILTERS: &[SiteFilter] = &[
    is_constructor_body,
    is_constant_condition,
    repeats_body_mutant,
    is_drop_call,
];

/// Each says why a mutant should stay out of the instrumented build.
const MUTANT_FILTERS: &[MutantFilter] = &[compile_time, has_temporaries, skipped_by_user];

/// What is left of `proposal` after every filter.
pub(super) fn apply(candidate: Candidate<'_>, mut proposal: Proposal) -> Option<Proposal> {
    if candidate.scope.is_left_alone
        || SITE_FILTERS.iter().any(|drops| drops(candidate))
        || crosses_repetition(candidate, &proposal)
    {
        return None;
    }
    for mutation in &mut proposal.mutations {
        mutation.equivalence = unobserved(candidate.scope, mutation).or(mutation.equivalence);
        for filter in MUTANT_FILTERS {
            let exclusion = filter(candidate, &proposal.probe, mutation);
            mutation.exclusion = mutation.exclusion.take().max(exclusion);
        }
    }
    Some(proposal)
}

/// In the rule of a macro, a probe and its mutants must be repeated together.
fn crosses_repetition(candidate: Candidate<'_>, proposal: &Proposal) -> bool {
    candidate
        .scope
        .repetitions
        .as_ref()
        .is_some_and(|repetitions| {
            let site = proposal.part.clone().unwrap_or_else(|| candidate.range());
            let mutations = proposal.mutations.iter().map(|mutation| &mutation.range);
            !repetitions.allow(&site, mutations)
        })
}

fn unobserved(scope: &Scope, mutation: &Mutation) -> Option<Equivalence> {
    let mut regions = scope.function.as_ref()?.unobserved.iter();
    let found = regions.find(|(region, _)| contains(region, &mutation.range));
    found.map(|(_, equivalence)| *equivalence)
}

/// A constructor usually has no other value to return.
fn is_constructor_body(Candidate { node, scope, .. }: Candidate<'_>) -> bool {
    matches!(node, Node::Function { .. }) && scope.in_constructor()
}

fn is_constant_condition(Candidate { node, .. }: Candidate<'_>) -> bool {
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
fn repeats_body_mutant(Candidate { node, scope, .. }: Candidate<'_>) -> bool {
    matches!(node, Node::Statement { is_whole_body, .. } if is_whole_body)
        && !scope.in_constructor()
}

/// Without its `drop` call, a value is dropped a little later, which is rarely a fault.
fn is_drop_call(Candidate { node, .. }: Candidate<'_>) -> bool {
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

fn compile_time(candidate: Candidate<'_>, _: &ProbeKind, _: &Mutation) -> Option<Exclusion> {
    (candidate.scope.evaluation == Evaluation::CompileTime).then_some(Exclusion::CompileTime)
}

/// A [`ProbeKind::Switch`] would drop the expression's temporaries too early.
fn has_temporaries(candidate: Candidate<'_>, probe: &ProbeKind, _: &Mutation) -> Option<Exclusion> {
    let switches = matches!(probe, ProbeKind::Switch) && candidate.scope.enclosing_site.is_none();
    (switches && !candidate.can_switch()).then_some(Exclusion::NoProbe)
}

fn skipped_by_user(candidate: Candidate<'_>, _: &ProbeKind, _: &Mutation) -> Option<Exclusion> {
    let skip = candidate.scope.skip.as_ref()?;
    Some(Exclusion::Suppressed(skip.reason.clone()))
}
