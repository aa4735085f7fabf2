//! The search for inputs, which `discover` and `suggest` share. They differ only in the oracle.
//!
//! ```text
//! api -> table -> program -> runner <-> explorer -> shrink -> print
//! ```
//!
//! A *case* is one expression that calls a crate's public API. A generated program can make any
//! call of the [`CallTable`], so trying a case takes no build.

mod explorer;
mod expr;
mod failed_call;
mod graph;
mod imports;
mod instrument;
mod literals;
mod panics;
mod plain;
mod print;
mod program;
mod runner;
mod seeds;
mod shrink;
mod table;

pub(crate) use explorer::Explorer;
pub(crate) use expr::Expr;
pub(crate) use graph::Graph;
pub(crate) use imports::Imports;
pub(crate) use instrument::run_wrapper;
pub(crate) use literals::{BEYOND_FLOATS, Hints, Literals};
pub(crate) use panics::Panics;
pub(crate) use plain::{Plain, are_close};
pub(crate) use print::Printer;
pub(crate) use program::{Linkage, build_with_coverage, build_with_probes};
pub(crate) use runner::{Probes, Runner};
pub(crate) use seeds::Seeds;
pub(crate) use shrink::{Root, shrink, simpler_values};
pub(crate) use table::{
    CallTable, Function, FunctionIdx, Item, Kind, Planner, SIZE_HINT_HOLDS, TypeIdx,
};
