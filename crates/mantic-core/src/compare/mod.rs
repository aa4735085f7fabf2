//! The run-time half of models and cross-checks: a second computation beside the real call.

pub mod attempt;
pub mod comparable;
pub mod difference;
pub mod fallible;
pub mod twin;
