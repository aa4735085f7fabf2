//! Changes where the code goes on: swaps `break` and `continue`, deletes an early `return`, takes the
//! other branch of an `if let`, or ignores an error.

use quote::ToTokens;
use syn::{Expr, ExprIf, ExprTry, Stmt};

use super::statement;
use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Node, Proposal};
use crate::mutate::scope::Evaluation;
use crate::mutate::site::ProbeKind;

/// How the names of the calls begin whose errors come only from where the output goes.
const OUTPUT_CALLS: [&str; 7] = [
    "write",
    "print",
    "flush",
    "fmt",
    "serialize",
    "pad",
    "finish",
];

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    match candidate.node {
        _ if candidate.scope.evaluation == Evaluation::CompileTime => None,
        Node::Expr(Expr::Break(leave), _) if leave.expr.is_none() => {
            swap_jump(candidate, "break", "continue", &leave.label)
        }
        Node::Expr(Expr::Continue(leave), _) => {
            swap_jump(candidate, "continue", "break", &leave.label)
        }
        Node::Expr(Expr::If(choice), _) if analysis::binds(&choice.cond) => {
            other_branch(candidate, choice)
        }
        Node::Expr(Expr::If(choice), _) => delete_return(candidate, choice),
        Node::Statement {
            statement: Stmt::Expr(Expr::Try(attempt), Some(_)),
            ..
        } => ignore_error(candidate, attempt),
        _ => None,
    }
}

fn jump(
    candidate: Candidate<'_>,
    node: &dyn ToTokens,
    replacement: &str,
    action: String,
) -> Option<Proposal> {
    let mutation = Mutation::new(
        Operator::Flow,
        candidate.source.range(node),
        replacement,
        action,
    );
    Some(Proposal::round(ProbeKind::Jump, mutation))
}

fn swap_jump(
    candidate: Candidate<'_>,
    before: &str,
    after: &str,
    label: &Option<syn::Lifetime>,
) -> Option<Proposal> {
    let label = label
        .as_ref()
        .map(|it| format!(" {}", candidate.source.quote(it)))
        .unwrap_or_default();
    let action = format!("replace {before} with {after}");
    jump(
        candidate,
        candidate.expr()?,
        &format!("{after}{label}"),
        action,
    )
}

/// A `return` that stands alone under its condition is deleted by forcing that condition.
fn delete_return(candidate: Candidate<'_>, choice: &ExprIf) -> Option<Proposal> {
    match (&choice.then_branch.stmts[..], &choice.else_branch) {
        ([.., Stmt::Expr(..), Stmt::Expr(leave @ Expr::Return(it), _)], None)
            if it.attrs.is_empty() =>
        {
            jump(
                candidate,
                leave,
                "",
                format!("delete {}", candidate.source.quote(leave)),
            )
        }
        _ => None,
    }
}

/// The mutant evaluates the condition, and then does what it would do without a match.
fn other_branch(candidate: Candidate<'_>, choice: &ExprIf) -> Option<Proposal> {
    let source = candidate.source;
    let otherwise = choice.else_branch.as_ref().map(|(_, it)| &**it);
    let replacement = match (&choice.then_branch.stmts[..], otherwise) {
        ([], _) => return None,
        ([Stmt::Expr(only, Some(_))], None) if statement::is_for_effect(only) => return None,
        (_, None) => "{}".to_owned(),
        (_, Some(block @ Expr::Block(_))) => source.copy(source.range(block))?,
        (_, Some(chain)) => format!("{{ {} }}", source.copy(source.range(chain))?),
    };
    let action = format!("skip the branch of if {}", source.quote(&choice.cond));
    jump(candidate, &choice.then_branch, &replacement, action)
}

fn ignore_error(candidate: Candidate<'_>, attempt: &ExprTry) -> Option<Proposal> {
    let name = match analysis::without_postfix(&attempt.expr) {
        Expr::MethodCall(call) => call.method.to_string(),
        Expr::Call(call) => analysis::called_name(&call.func)?,
        _ => return None,
    };
    let function = &candidate.scope.function.as_ref()?.name;
    let own_name = function.rsplit("::").next().unwrap_or_default();
    if OUTPUT_CALLS
        .iter()
        .any(|it| name.starts_with(it) || own_name.starts_with(it))
    {
        return None;
    }
    let (source, call) = (candidate.source, candidate.source.quote(&attempt.expr));
    let action = format!("ignore the error of {call}");
    let mutation = Mutation::new(
        Operator::Flow,
        source.range(&attempt.question_token),
        "",
        action,
    );
    Some(Proposal {
        part: Some(source.range(attempt)),
        ..Proposal::new(
            ProbeKind::Try,
            vec![mutation.differs_where(&format!("`{call}` fails"))],
        )
    })
}
