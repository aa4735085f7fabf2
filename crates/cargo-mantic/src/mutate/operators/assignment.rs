//! Swaps the operator of a compound assignment: `a += b` becomes `a -= b`.

use mantic_runtime::Op;
use syn::Expr;

use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind, symbol};
use crate::mutate::proposal::{Mutation, Node, Proposal};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, scope: &Scope) -> Option<Proposal> {
    let Node::Expr(expr @ Expr::Binary(both), temporaries) = node else {
        return None;
    };
    let Kind::Assignment(op) = binary::kind(&both.op)? else {
        return None;
    };
    let source = &file.source;
    let swap = |&other: &Op| Mutation {
        replacement: format!("{}=", symbol(other)),
        action: format!("replace {}= with {}=", symbol(op), symbol(other)),
        ..binary::swap(
            source,
            source.range(expr),
            source.range(&both.op),
            op,
            other,
        )
    };
    let mutations = op.assignment_alternatives().iter().map(swap).collect();
    let mut proposal = Proposal::for_expr(source, expr, temporaries, ProbeKind::Switch, mutations);
    if proposal.can_switch && !scope.in_const_fn() {
        let place = analysis::is_simple_place(&both.left).then(|| source.range(&both.left));
        let value = source.range(&both.right);
        proposal.probe = ProbeKind::Assign { op, place, value };
    }
    Some(proposal)
}
