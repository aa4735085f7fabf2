//! Swaps the operator of a compound assignment: `a += b` becomes `a -= b`.

use mantic_runtime::Op;
use syn::Expr;

use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind, symbol};
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Binary(both) = candidate.expr()? else {
        return None;
    };
    let Kind::Assignment(op) = binary::kind(&both.op)? else {
        return None;
    };
    let source = candidate.source;
    let (range, token) = (candidate.range(), source.range(&both.op));
    let swap = |&other: &Op| Mutation {
        replacement: format!("{}=", symbol(other)),
        action: format!("replace {}= with {}=", symbol(op), symbol(other)),
        ..binary::swap(source, range.clone(), token.clone(), op, other)
    };
    let mutations = op.assignment_alternatives().iter().map(swap).collect();
    let probe = if candidate.can_switch() && !candidate.scope.in_const_fn() {
        let place = analysis::is_simple_place(&both.left).then(|| source.range(&both.left));
        let value = source.range(&both.right);
        ProbeKind::Assign { op, place, value }
    } else {
        ProbeKind::Switch
    };
    Some(Proposal::new(probe, mutations))
}
