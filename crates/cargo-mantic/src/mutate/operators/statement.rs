//! Deletes a statement that is there for its effect: a call or an assignment.

use quote::ToTokens;
use syn::{Expr, Macro, Stmt};

use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, binary, macros};

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Statement { statement, .. } = candidate.node else {
        return None;
    };
    let Stmt::Expr(expr, Some(_)) = statement else {
        return None;
    };
    is_for_effect(expr).then(|| delete(candidate, statement, expr))
}

pub(super) fn is_for_effect(expr: &Expr) -> bool {
    match analysis::without_postfix(expr) {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Assign(_) => true,
        Expr::Binary(both) => binary::assigns(&both.op),
        _ => false,
    }
}

/// Deletes a `write!` or a `println!`.
pub(super) fn propose_for_output(candidate: Candidate<'_>) -> Option<Proposal> {
    let Node::Statement { statement, .. } = candidate.node else {
        return None;
    };
    let (call, shown): (&Macro, &dyn ToTokens) = match statement {
        Stmt::Macro(call) if call.semi_token.is_some() => (&call.mac, &call.mac),
        Stmt::Expr(expr, Some(_)) if let Expr::Macro(call) = analysis::without_postfix(expr) => {
            (&call.mac, expr)
        }
        _ => return None,
    };
    macros::prints(call).then(|| delete(candidate, statement, shown))
}

fn delete(candidate: Candidate<'_>, statement: &Stmt, shown: &dyn ToTokens) -> Proposal {
    let action = format!("delete statement {}", candidate.source.quote(shown));
    let range = candidate.source.whole_range(statement);
    let mutation = Mutation::new(Operator::Statement, range, "", action);
    Proposal::new(ProbeKind::Statement, vec![mutation])
}
