//! The run-time half of models and cross-checks: a second computation beside the real call.

pub mod attempt;
pub mod difference;
pub mod form;
pub mod twin;
