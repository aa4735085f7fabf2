//! Swaps a comparison: `a < b` becomes `a <= b`.

use mantic_runtime::Op;
use syn::Expr;

use crate::model::Exclusion;
use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind};
use crate::mutate::proposal::{Node, Proposal};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, scope: &Scope) -> Option<Proposal> {
    let Node::Expr(expr @ Expr::Binary(both), temporaries) = node else {
        return None;
    };
    let Kind::Comparison(op) = binary::kind(&both.op)? else {
        return None;
    };
    let source = &file.source;
    let (range, token) = (source.range(expr), source.range(&both.op));
    let swap = |&other: &Op| {
        let starts_generics = other == Op::Lt && analysis::ends_in_cast(&both.left);
        binary::swap(source, range.clone(), token.clone(), op, other)
            .excluded_if(starts_generics, Exclusion::Unviable)
    };
    let mutations = op.alternatives().iter().map(swap).collect();
    // The probe reads its left side last. In safe code the borrow checker refuses the probe where
    // that matters, but nothing guards a `static mut` or a raw pointer.
    let may_read_late = scope.in_unsafe_block
        && analysis::is_place(&both.left)
        && analysis::has_effects(&both.right);
    let probe = match op {
        Op::Eq | Op::Ne => ProbeKind::Equality,
        _ if may_read_late => ProbeKind::Switch,
        _ => ProbeKind::Compare { op, token },
    };
    Some(Proposal::for_expr(
        source,
        expr,
        temporaries,
        probe,
        mutations,
    ))
}
