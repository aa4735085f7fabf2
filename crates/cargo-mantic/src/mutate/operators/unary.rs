//! Deletes a `-` or a `!`.

use syn::{Expr, UnOp};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Mutation, Node, Proposal};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, _: &Scope) -> Option<Proposal> {
    let Node::Expr(expr @ Expr::Unary(unary), temporaries) = node else {
        return None;
    };
    let source = &file.source;
    let delete = |op: char| {
        Mutation::new(
            Operator::Unary,
            source.range(&unary.op),
            "",
            format!("delete {op}"),
        )
    };
    let mutation = match unary.op {
        UnOp::Neg(_) => {
            delete('-').differs_where(&format!("`{}` is not zero", source.quote(&unary.expr)))
        }
        UnOp::Not(_) => delete('!'),
        _ => return None,
    };
    let negates = matches!(unary.op, UnOp::Neg(_));
    let probe = ProbeKind::Unary { negates };
    Some(Proposal::for_expr(
        source,
        expr,
        temporaries,
        probe,
        vec![mutation],
    ))
}
