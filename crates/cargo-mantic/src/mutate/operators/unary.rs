//! Deletes a `-` or a `!`.

use syn::{Expr, UnOp};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Unary(unary) = candidate.expr()? else {
        return None;
    };
    let source = candidate.source;
    let (negates, action) = match unary.op {
        UnOp::Neg(_) => (true, "delete -"),
        UnOp::Not(_) => (false, "delete !"),
        _ => return None,
    };
    let mut mutation = Mutation::new(Operator::Unary, source.range(&unary.op), "", action.into());
    if negates {
        mutation = mutation.differs_where(&format!("`{}` is not zero", source.quote(&unary.expr)));
    }
    let (probe, mutations) = (ProbeKind::Unary { negates }, vec![mutation]);
    Some(Proposal::new(probe, mutations))
}
