//! Deletes a statement that is there for its effect: a call or an assignment.

use syn::{Expr, Stmt};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, binary};

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Statement { statement, .. } = candidate.node else {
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
    let action = format!("delete statement {}", candidate.source.quote(expr));
    let range = candidate.source.whole_range(statement);
    let mutation = Mutation::new(Operator::Statement, range, "", action);
    let (probe, mutations) = (ProbeKind::Statement, vec![mutation]);
    Some(Proposal { probe, mutations })
}
