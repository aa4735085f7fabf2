//! The run-time half of a check. Generated code reaches it through `mantic::__private`.

#[cfg(feature = "std")]
pub mod driven;
pub mod exit;
pub mod kind;
pub mod object;
pub mod old;
pub mod switch;
pub mod value;
pub mod violation;
