//! Plans a batch of jobs that depend on each other.
//!
//! No test of this crate has an assertion. The contracts are its only oracles: those of
//! [`Submission`] check a data structure, and those of [`plan()`] check an algorithm.

mod plan;
mod submission;

pub use plan::{Slot, plan};
pub use submission::{Job, Refusal, Submission};
