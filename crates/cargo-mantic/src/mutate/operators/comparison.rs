//! Swaps a comparison: `a < b` becomes `a <= b`.

use mantic_runtime::Op;
use syn::Expr;

use crate::model::Exclusion;
use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind};
use crate::mutate::proposal::{Candidate, Proposal};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Binary(both) = candidate.expr()? else {
        return None;
    };
    let Kind::Comparison(op) = binary::kind(&both.op)? else {
        return None;
    };
    let source = candidate.source;
    let (range, token) = (candidate.range(), source.range(&both.op));
    let swap = |&other: &Op| {
        let starts_generics = other == Op::Lt && analysis::ends_in_cast(&both.left);
        binary::swap(source, range.clone(), token.clone(), op, other)
            .excluded_if(starts_generics, Exclusion::Unviable)
    };
    let mutations = op.alternatives().iter().map(swap).collect();
    // The probe reads its left side last. In safe code the borrow checker refuses the probe where
    // that matters, but nothing guards a `static mut` or a raw pointer.
    let may_read_late = candidate.scope.in_unsafe_block
        && analysis::is_place(&both.left)
        && analysis::has_effects(&both.right);
    let probe = match op {
        Op::Eq | Op::Ne => ProbeKind::Equality,
        _ if may_read_late => ProbeKind::Switch,
        _ => ProbeKind::Compare { op, token },
    };
    Some(Proposal { probe, mutations })
}
