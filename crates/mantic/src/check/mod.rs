//! The run-time half of a check. Generated code reaches it through `__private`.

pub(crate) mod exit;
pub(crate) mod kind;
pub(crate) mod object;
pub(crate) mod old;
pub(crate) mod switch;
pub(crate) mod value;
pub(crate) mod violation;
