//! Generates, runs, shrinks and prints sequences of calls, given a table of operations.
//!
//! The engine knows no user type and no macro: objects are `dyn Any`, and arguments are value
//! trees. A state is the sequence of calls that builds it, so nothing here needs `Clone`.

pub mod block_on;
pub mod domain;
pub mod entropy;
pub mod fault;
pub mod frame;
pub mod generate;
pub mod input;
pub mod runner;
pub mod script;
pub mod sequence;
pub mod shrink;
mod simpler;
pub mod table;
pub mod value;
pub mod watchdog;
