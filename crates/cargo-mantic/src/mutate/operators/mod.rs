//! The mutation operators, one to a file.
//!
//! An operator looks at one [`Candidate`], and proposes mutations and a probe. It does not walk the
//! syntax, and does not care whether the code is skipped, compiled or evaluated at compile time.

mod arithmetic;
mod assignment;
mod body;
mod comparison;
mod condition;
mod field;
mod logic;
mod match_arm;
pub(super) mod perturb;
mod statement;
mod unary;

use super::proposal::{Candidate, Proposal};

/// If several operators accept one candidate, the earlier one's probe goes round the later one's.
pub(super) const OPERATORS: &[fn(Candidate<'_>) -> Option<Proposal>] = &[
    arithmetic::propose,
    assignment::propose,
    body::propose,
    comparison::propose,
    condition::propose,
    field::propose,
    logic::propose,
    match_arm::propose,
    perturb::propose,
    statement::propose,
    unary::propose,
];
