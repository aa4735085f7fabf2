//! Generates, runs, shrinks and prints sequences of calls, given a table of operations.
//!
//! The engine knows no user type and no macro: objects are `dyn Any`, and arguments are value
//! trees. A state is the sequence of calls that builds it, so nothing here needs `Clone`.

mod block_on;
mod domain;
mod entropy;
mod fault;
mod frame;
mod generate;
mod input;
mod runner;
pub mod script;
mod sequence;
mod shrink;
mod simpler;
mod table;
mod value;
mod watchdog;

pub use block_on::{Task, block_on};
pub use domain::{Distribution, Domain};
pub use entropy::Entropy;
pub use fault::{Cause, FailureKind, Fault, SilencePanics, catch, skip_call};
pub use frame::{ArgText, Frame, Handle, Handles, Outputs, SyncObject, typed, typed_mut};
pub use generate::{CurrentObject, EdgeCases, Generator};
pub use input::Input;
pub use runner::{CallOutcome, Runner, discard};
pub use sequence::{Phase, Progress, SequencePlan, Strategy};
pub use shrink::{Replay, shrink};
pub use table::{
    Alternative, Body, ByState, Operation, OperationTable, Parameter, Receiver, Share, weight,
};
pub use value::{Arguments, Call, Value};
pub use watchdog::CallLog;
