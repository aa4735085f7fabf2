//! Swaps an arithmetic or bitwise operator: `a + b` becomes `a - b`.

use mantic_runtime::Op;
use syn::{BinOp, Expr};

use crate::model::Exclusion;
use crate::mutate::analysis;
use crate::mutate::binary::{self, Kind};
use crate::mutate::chain::Chain;
use crate::mutate::proposal::{Candidate, Proposal};
use crate::mutate::site::ProbeKind;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Binary(outermost) = candidate.expr()? else {
        return None;
    };
    let source = candidate.source;
    let (operands, operators) = binary::flatten(outermost);
    let arithmetic = |token: &BinOp| match binary::kind(token)? {
        Kind::Arithmetic(op) => Some((op, source.range(token))),
        _ => None,
    };
    let chain = Chain {
        operators: operators
            .into_iter()
            .map(arithmetic)
            .collect::<Option<_>>()?,
        operands: operands
            .iter()
            .map(|operand| source.range(operand))
            .collect(),
    };
    // cargo-mutants keeps the lint against a constant that overflows, which a probe would hide.
    let needs_lints = candidate.file.rules.like_cargo_mutants
        && operands.iter().all(|it| analysis::is_constant(it));
    let mut mutations = Vec::new();
    for (number, (index, other)) in chain.mutants().enumerate() {
        let (op, token) = chain.operators[index].clone();
        let operation = chain.range(chain.subchain_of(index));
        let starts_generics = other == Op::Shl && analysis::ends_in_cast(operands[index]);
        // The probe lists the mutants that regroup the chain in the bits of one `u64`.
        let is_beyond_mask = number >= u64::BITS as usize && chain.regroups(index, other);
        mutations.push(
            binary::swap(source, operation, token, op, other)
                .excluded_if(starts_generics, Exclusion::Unviable)
                .excluded_if(is_beyond_mask || needs_lints, Exclusion::NoProbe),
        );
    }
    let probe = ProbeKind::Arithmetic(chain);
    Some(Proposal::new(probe, mutations))
}
