//! Generates, replays and shrinks sequences of calls, given a table of operations.
//!
//! The engine knows no user type and no macro: objects are `dyn Any`, and arguments are value
//! trees. A state is the sequence of calls that builds it, so nothing here needs `Clone`.

pub(crate) mod domain;
pub(crate) mod draw;
pub(crate) mod encoding;
pub(crate) mod entropy;
pub(crate) mod executor;
pub(crate) mod fault;
pub(crate) mod frame;
pub(crate) mod generate;
pub(crate) mod input;
pub(crate) mod observe;
pub(crate) mod runner;
pub(crate) mod session;
pub(crate) mod shrink;
mod simpler;
pub(crate) mod table;
pub(crate) mod value;
