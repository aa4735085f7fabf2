//! The run-time half of a check. Generated code reaches it through `mantic::__private`.

#[cfg(feature = "std")]
pub mod driven;
pub mod exit;
pub mod kind;
pub mod object;
pub mod old;
#[cfg(feature = "std")]
mod pause;
#[cfg(feature = "std")]
mod stack;
pub mod switch;
pub mod value;
pub mod violation;
