//! The run-time half of models and cross-checks: a second computation beside the real call.

pub(crate) mod attempt;
pub(crate) mod difference;
pub(crate) mod form;
pub(crate) mod twin;
