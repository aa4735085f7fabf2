//! Swaps `&&` and `||`.

use std::ops::Range;

use mantic_runtime::Logic;
use syn::{BinOp, Expr};

use crate::model::{Equivalence, Exclusion};
use crate::mutate::binary::{self, Kind};
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::site::ProbeKind;
use crate::mutate::{analysis, unobserved};

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Binary(outermost) = candidate.expr()? else {
        return None;
    };
    if binary::kind(&outermost.op)? != Kind::Logic {
        return None;
    }
    let source = candidate.source;
    let (operands, operators) = binary::flatten(outermost);
    let locate = |op: &BinOp| (matches!(op, BinOp::Or(_)), source.range(op));
    let operators: Vec<(bool, Range<usize>)> = operators.into_iter().map(locate).collect();
    let (binds, count) = (analysis::binds(candidate.expr()?), operators.len());
    let mut mutations = Vec::new();
    for ((is_or, token), sides) in operators.iter().zip(operands.windows(2)) {
        let (op, other) = if *is_or { ("||", "&&") } else { ("&&", "||") };
        let (left, right) = (source.quote(sides[0]), source.quote(sides[1]));
        let configured = |side: usize| unobserved::configured_value(sides[side], candidate.file);
        let mut difference = match (configured(0), configured(1)) {
            (Some(value), None) => format!("`{right}` is {}", !value),
            (None, Some(value)) => format!("`{left}` is {}", !value),
            _ => format!("just one of `{left}` and `{right}` is true"),
        };
        let is_settled = count == 1 && configured(0).is_some() && configured(0) == configured(1);
        if count > 1 {
            difference += ", and that decides the result";
        }
        let action = format!("replace {op} with {other}");
        mutations.push(
            Mutation::new(Operator::Logic, token.clone(), other, action)
                .differs_where(&difference)
                .equivalent_if(is_settled, Equivalence::Configuration)
                .excluded_if(binds, Exclusion::Unviable)
                .excluded_if(count > Logic::MAX_OPERATORS, Exclusion::NoProbe),
        );
    }
    let probe = ProbeKind::Logic(operators);
    Some(Proposal::new(probe, mutations))
}
