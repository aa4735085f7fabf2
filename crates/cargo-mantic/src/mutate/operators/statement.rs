//! Deletes a statement that is there for its effect: a call or an assignment.

use syn::{Expr, Stmt};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Mutation, Node, Proposal};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, binary};

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, _: &Scope) -> Option<Proposal> {
    let Node::Statement { statement, .. } = node else {
        return None;
    };
    let Stmt::Expr(expr, Some(_)) = statement else {
        return None;
    };
    match analysis::without_postfix(expr) {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Assign(_) => {}
        Expr::Binary(both) if binary::assigns(&both.op) => {}
        _ => return None,
    }
    let source = &file.source;
    let action = format!("delete statement {}", source.quote(expr));
    let mutation = Mutation::new(
        Operator::Statement,
        source.whole_range(statement),
        "",
        action,
    );
    let range = source.range(statement);
    Some(Proposal::new(range, ProbeKind::Statement, vec![mutation]))
}
