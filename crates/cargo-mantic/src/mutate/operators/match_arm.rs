//! Deletes a match arm, or changes a literal or a range in its pattern. Another arm must be there to
//! take its cases.

use std::ptr;

use syn::visit::{self, Visit};
use syn::{Arm, Expr, ExprMatch, Lit, Pat, PatRange, RangeLimits};

use crate::mutate::analysis;
use crate::mutate::literals::{self, Direction};
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::scope::Evaluation;
use crate::mutate::site::{self, ProbeKind};
use crate::syntax::{SourceText, pretty};

/// A pattern with more mutants is a table.
const MOST_LITERALS: usize = 12;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let source = candidate.source;
    let (pattern, deletion, has_fallback) = match candidate.node {
        Node::Arm(arm, choice) => (
            &arm.pat,
            delete(source, arm, choice),
            has_fallback(arm, choice),
        ),
        Node::Matches(pattern) => (pattern, None, true),
        _ => return None,
    };
    let (pattern, guard) = match pattern {
        Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
        other => (other, None),
    };
    let mut parts = Parts::of(pattern);
    let mut changes: Vec<Mutation> = parts
        .literals
        .iter()
        .flat_map(|it| changes(source, it))
        .collect();
    let is_run = candidate.scope.evaluation != Evaluation::CompileTime;
    if !has_fallback
        || !is_run
        || guard.is_some_and(analysis::binds)
        || changes.len() > MOST_LITERALS
    {
        (parts, changes) = Default::default();
    }
    let probe = ProbeKind::Arm(site::Arm {
        can_delete: deletion.is_some(),
        literals: parts.literals.iter().map(|it| source.range(it)).collect(),
        guard: guard.map(|it| source.range(it)),
    });
    let mutations: Vec<Mutation> = deletion.into_iter().chain(changes).collect();
    (!mutations.is_empty()).then(|| Proposal::new(probe, mutations))
}

fn delete(source: &SourceText<'_>, arm: &Arm, choice: &ExprMatch) -> Option<Mutation> {
    let is_wildcard = |arm: &Arm| matches!(arm.pat, Pat::Wild(_));
    let has_wildcard = choice.arms.iter().rev().any(is_wildcard);
    if !has_wildcard || matches!(arm.pat, Pat::Wild(_) | Pat::Guard(_)) {
        return None;
    }
    let action = format!("delete match arm {}", pretty(&arm.pat));
    Some(Mutation::new(
        Operator::Match,
        source.whole_range(arm),
        "",
        action,
    ))
}

/// Whether a later arm seems to take any value in the place of the literals of `arm`.
fn has_fallback(arm: &Arm, choice: &ExprMatch) -> bool {
    let later = choice
        .arms
        .iter()
        .rev()
        .take_while(|other| !ptr::eq(*other, arm));
    // An attribute may be a `cfg`.
    later
        .filter(|other| other.attrs.is_empty() && !matches!(other.pat, Pat::Guard(_)))
        .any(|other| {
            let parts = Parts::of(&other.pat);
            parts.has_wildcard && parts.literals.is_empty()
        })
}

/// `pattern` consists of literals and ranges.
fn changes(source: &SourceText<'_>, pattern: &Pat) -> Vec<Mutation> {
    match pattern {
        Pat::Or(cases) => cases
            .cases
            .iter()
            .flat_map(|it| changes(source, it))
            .collect(),
        Pat::Paren(inner) => changes(source, &inner.pat),
        Pat::Lit(literal) => {
            Vec::from_iter(replace(source, &literal.lit, literals::other(&literal.lit)))
        }
        Pat::Range(range) => narrow(source, range),
        _ => Vec::new(),
    }
}

/// Takes the first value out of a range, and takes the last one out or the next one in.
fn narrow(source: &SourceText<'_>, range: &PatRange) -> Vec<Mutation> {
    fn literal(end: &Option<Box<Expr>>) -> Option<(&Lit, i128)> {
        match end.as_deref()? {
            Expr::Lit(end) => Some((&end.lit, literals::integer(&end.lit)?)),
            _ => None,
        }
    }

    let (Some((first, start)), Some((last, end))) = (literal(&range.start), literal(&range.end))
    else {
        return Vec::new();
    };
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    if end + i128::from(is_closed) - start < 2 {
        return Vec::new();
    }
    let (before, after) = if is_closed {
        ("..=", "..")
    } else {
        ("..", "..=")
    };
    let action = format!("replace {before} with {after}");
    let limit = Mutation::new(
        Operator::Boundary,
        source.range(&range.limits),
        after,
        action,
    );
    let limit = limit.differs_where(&format!("the value is `{}`", source.quote(last)));
    let start = replace(source, first, literals::neighbour(first, Direction::Up));
    start.into_iter().chain([limit]).collect()
}

fn replace(source: &SourceText<'_>, literal: &Lit, other: Option<Lit>) -> Option<Mutation> {
    let (before, after) = (source.quote(literal), pretty(&other?));
    let action = format!("replace pattern {before} with {after}");
    let mutation = Mutation::new(Operator::Literal, source.range(literal), &after, action);
    Some(mutation.differs_where(&format!("the value is `{before}`")))
}

#[derive(Default)]
struct Parts<'p> {
    /// The largest parts that consist of literals and ranges alone.
    literals: Vec<&'p Pat>,
    /// Whether there is a `_`, a `..` or a binding.
    has_wildcard: bool,
}

impl<'p> Parts<'p> {
    fn of(pattern: &'p Pat) -> Parts<'p> {
        let mut parts = Parts::default();
        parts.visit_pat(pattern);
        parts
    }
}

impl<'p> Visit<'p> for Parts<'p> {
    fn visit_pat(&mut self, pattern: &'p Pat) {
        match pattern {
            _ if is_literals(pattern) => self.literals.push(pattern),
            // The probe binds a name, which each alternative would have to do.
            Pat::Or(_) => {}
            Pat::Wild(_) | Pat::Rest(_) => self.has_wildcard = true,
            Pat::Ident(binding) if binding.subpat.is_none() => {
                self.has_wildcard |= !binding.ident.to_string().starts_with(char::is_uppercase);
            }
            _ => visit::visit_pat(self, pattern),
        }
    }
}

fn is_literals(pattern: &Pat) -> bool {
    match pattern {
        Pat::Or(cases) => cases.cases.iter().all(is_literals),
        Pat::Paren(inner) => is_literals(&inner.pat),
        Pat::Lit(literal) => !matches!(literal.lit, Lit::Bool(_)),
        Pat::Range(_) => true,
        _ => false,
    }
}
