//! Swaps a comparison, so that `a < b` becomes `a <= b`, or changes a literal that it compares with.

use mantic_runtime::Op;
use syn::{Expr, ExprBinary, Lit};

use crate::model::{Equivalence, Exclusion};
use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind};
use crate::mutate::conditions::Known;
use crate::mutate::literals::{self, Direction};
use crate::mutate::mutant::Operator;
use crate::mutate::orders::Orders;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation;
use crate::mutate::site::ProbeKind;
use crate::syntax::pretty;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Binary(both) = candidate.expr()? else {
        return None;
    };
    let Kind::Comparison(op) = binary::kind(&both.op)? else {
        return None;
    };
    let known = candidate.conditions().and_then(|it| it.at(both));
    let swaps = op
        .alternatives()
        .iter()
        .map(|&other| swap(candidate, both, known, op, other));
    let mutations = swaps
        .chain(other_literal(candidate, both, known, op))
        .collect();
    // The probe reads its left side last. In safe code the borrow checker refuses the probe where
    // that matters, but nothing guards a `static mut` or a raw pointer.
    let may_read_late = candidate.scope.is_unsafe
        && !matches!(op, Op::Eq | Op::Ne)
        && analysis::is_place(&both.left)
        && analysis::has_effects(&both.right);
    let token = candidate.source.range(&both.op);
    let probe = if may_read_late {
        ProbeKind::Switch
    } else {
        ProbeKind::Compare { op, token }
    };
    Some(Proposal::new(probe, mutations))
}

fn swap(
    candidate: Candidate<'_>,
    both: &ExprBinary,
    known: Option<&Known>,
    op: Op,
    other: Op,
) -> Mutation {
    let source = candidate.source;
    let differing =
        (Orders::of(op) ^ Orders::of(other)) & known.map_or(Orders::ALL, |it| it.orders);
    let mut mutation = binary::swap(source, candidate.range(), source.range(&both.op), op, other);
    if let Some(phrase) = differing.phrase() {
        let (left, right) = (source.quote(&both.left), source.quote(&both.right));
        mutation = mutation.differs_where(&format!("`{left}` {phrase} `{right}`"));
    }
    if matches!((op, other), (Op::Le, Op::Lt) | (Op::Ge, Op::Gt)) {
        mutation.operator = Operator::Boundary;
    }
    let starts_generics = other == Op::Lt && analysis::ends_in_cast(&both.left);
    let chooses_operand = *candidate.role == Role::ChoiceOfOperand && differing == Orders::EQUAL;
    mutation
        .excluded_if(starts_generics, Exclusion::Unviable)
        .equivalent_if(differing == Orders::NONE, Equivalence::RuledOut)
        .equivalent_if(chooses_operand, Equivalence::SameValue)
}

/// Moves a bound to the side that no swap of the operator does.
fn other_literal(
    candidate: Candidate<'_>,
    both: &ExprBinary,
    known: Option<&Known>,
    op: Op,
) -> Option<Mutation> {
    let (subject, literal, holds) = match (&*both.left, &*both.right) {
        (subject, Expr::Lit(literal)) => (subject, &literal.lit, Orders::of(op)),
        (Expr::Lit(literal), subject) => (subject, &literal.lit, Orders::of(op).reversed()),
        _ => return None,
    };
    if candidate.scope.evaluation == Evaluation::CompileTime {
        return None;
    }
    let (source, subject) = (candidate.source, candidate.source.quote(subject));
    let (other, needed) = match op {
        // Forcing the condition shows all that this would.
        Op::Eq | Op::Ne if candidate.role.is_condition() => return None,
        Op::Eq | Op::Ne => (literals::other(literal)?, literal.clone()),
        _ => {
            let is_with_less = holds.overlaps(Orders::LESS) == holds.overlaps(Orders::EQUAL);
            let direction = if is_with_less {
                Direction::Up
            } else {
                Direction::Down
            };
            let other = literals::neighbour(literal, direction)?;
            (other.clone(), other)
        }
    };
    let (before, after) = (source.quote(literal), pretty(&other));
    let difference = match (op, literal) {
        (Op::Eq | Op::Ne, _) => format!("`{subject}` is `{before}`"),
        (_, Lit::Float(_)) => format!("`{subject}` is between `{before}` and `{after}`"),
        (_, Lit::Int(_) | Lit::Byte(_) | Lit::Char(_)) => format!("`{subject}` is `{after}`"),
        _ => return None,
    };
    let is_possible = |value: &Lit| {
        known
            .zip(literals::integer(value))
            .is_none_or(|(known, it)| known.allows(it))
    };
    let action = format!("replace {before} with {after}");
    let mutation = Mutation::new(Operator::Literal, source.range(literal), &after, action);
    let is_ruled_out = !is_possible(&needed) && !is_possible(&other);
    Some(
        mutation
            .differs_where(&difference)
            .equivalent_if(is_ruled_out, Equivalence::RuledOut),
    )
}
