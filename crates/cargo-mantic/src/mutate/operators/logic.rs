//! Swaps `&&` and `||`.

use std::ops::Range;

use mantic_runtime::Logic;
use syn::{BinOp, Expr};

use crate::model::Exclusion;
use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind};
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Mutation, Node, Proposal, Temporaries};
use crate::mutate::scope::{FileContext, Scope};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(node: Node<'_>, file: &FileContext<'_>, _: &Scope) -> Option<Proposal> {
    let Node::Expr(expr @ Expr::Binary(outermost), _) = node else {
        return None;
    };
    if binary::kind(&outermost.op)? != Kind::Logic {
        return None;
    }
    let source = &file.source;
    let (operands, operators) = binary::flatten(outermost);
    let locate = |op: &BinOp| (matches!(op, BinOp::Or(_)), source.range(op));
    let operators: Vec<(bool, Range<usize>)> = operators.into_iter().map(locate).collect();
    let (binds, count) = (analysis::binds(expr), operators.len());
    let proviso = if count > 1 {
        ", and that decides the result"
    } else {
        ""
    };
    let mut mutations = Vec::new();
    for ((is_or, token), sides) in operators.iter().zip(operands.windows(2)) {
        let (op, other) = if *is_or { ("||", "&&") } else { ("&&", "||") };
        let (left, right) = (source.quote(sides[0]), source.quote(sides[1]));
        let action = format!("replace {op} with {other}");
        mutations.push(
            Mutation::new(Operator::Logic, token.clone(), other, action)
                .differs_where(&format!(
                    "just one of `{left}` and `{right}` is true{proviso}"
                ))
                .excluded_if(binds, Exclusion::Unviable)
                .excluded_if(count > Logic::MAX_OPERATORS, Exclusion::NoProbe),
        );
    }
    // Each operand of `&&` and `||` drops its own temporaries.
    let (temporaries, probe) = (Temporaries::EndHere, ProbeKind::Logic(operators));
    Some(Proposal::for_expr(
        source,
        expr,
        temporaries,
        probe,
        mutations,
    ))
}
