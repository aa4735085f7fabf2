//! The mutation operators, one to a file.
//!
//! An operator looks at one [`Candidate`], and proposes mutations and a probe. It does not walk the
//! syntax, and does not care whether the code is skipped, compiled or evaluated at compile time.

mod arithmetic;
mod assignment;
mod body;
mod call;
mod chain;
mod comparison;
mod condition;
mod field;
mod flow;
mod literal;
mod logic;
mod match_arm;
mod method;
pub(super) mod perturb;
mod range;
mod statement;
mod unary;

use super::collector::FormerId;
use super::proposal::{Candidate, Proposal};

type Propose = fn(Candidate<'_>) -> Option<Proposal>;

/// If several operators accept one candidate, the earlier one's probe goes round the later one's.
/// A new operator has `FormerId::None`.
pub(super) const OPERATORS: &[(Propose, FormerId)] = &[
    (arithmetic::propose, FormerId::Counted),
    (assignment::propose, FormerId::Counted),
    (body::propose, FormerId::Counted),
    (comparison::propose, FormerId::Counted),
    (condition::propose, FormerId::Counted),
    (field::propose, FormerId::Counted),
    (logic::propose, FormerId::Counted),
    (match_arm::propose, FormerId::Counted),
    (perturb::propose, FormerId::Counted),
    (statement::propose, FormerId::Counted),
    (unary::propose, FormerId::Counted),
    (statement::propose_for_output, FormerId::None),
    (method::propose, FormerId::None),
    (method::propose_for_function, FormerId::None),
    (chain::propose, FormerId::None),
    (range::propose, FormerId::None),
    (literal::propose, FormerId::None),
    (flow::propose, FormerId::None),
];
