//! Code that runs a second computation beside a call, and compares the two.
//!
//! `#[same_as]` uses it for alternatives, and `#[oracle]` for models and for the driver's twins.

mod callee;
mod copies;
mod cross;
mod enclosing;
mod equal;
mod same_as;
mod texts;

pub(crate) use callee::{Callee, Parameter, SelfContainer};
pub(crate) use copies::Copies;
pub(crate) use cross::cross_check;
pub(crate) use enclosing::EnclosingType;
pub(crate) use equal::{Comparison, compare_results, compare_values};
pub(crate) use same_as::SameAs;
