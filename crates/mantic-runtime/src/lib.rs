//! The probes that `cargo mantic` links into an audited build.
//!
//! Nothing here is for direct use, and nothing here is stable: the command pins this crate's
//! exact version, and compiles [`SOURCES`] with the audited project's own compiler.
//!
//! Every mutant has a numbered *slot*, and the mutants of one place in the source have
//! consecutive slots. A probe takes the first of them and returns a *choice*: 0 for the original
//! code, or `k` for the place's `k`th mutant. What probes see goes into a [`table`] that the
//! process shares with the audit.

#![no_std]

#[cfg(any(feature = "weave", feature = "perturb"))]
extern crate std;

mod attach;
mod bare;
mod carriers;
pub mod inlined;
mod logic;
mod number;
mod op;
#[cfg(feature = "perturb")]
pub mod perturb;
mod probes;
pub mod server;
pub mod table;
mod values;
#[cfg(feature = "weave")]
pub mod woven;

pub use carriers::{Operands, Replaceable};
pub use logic::Logic;
pub use op::Op;
pub use probes::{absent, condition, enter, flip, forced, regrouped, switch, tick, visit};
pub use values::{arithmetic, assigned, assigned_to, compare, unary};

/// The compile-time variable that holds the name of the run-time variable that holds the table's
/// path. The name differs between projects, so that an audit can run inside an audited test.
pub const TABLE_VARIABLE_SETTING: &str = "MANTIC_TABLE_VARIABLE";

/// This crate's files, as (name, text). The first is the root.
#[cfg(feature = "sources")]
pub const SOURCES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("lib.rs")),
    ("attach.rs", include_str!("attach.rs")),
    ("bare.rs", include_str!("bare.rs")),
    ("carriers.rs", include_str!("carriers.rs")),
    ("inlined.rs", include_str!("inlined.rs")),
    ("logic.rs", include_str!("logic.rs")),
    ("number.rs", include_str!("number.rs")),
    ("op.rs", include_str!("op.rs")),
    ("perturb.rs", include_str!("perturb.rs")),
    ("probes.rs", include_str!("probes.rs")),
    ("server.rs", include_str!("server.rs")),
    ("table.rs", include_str!("table.rs")),
    ("values.rs", include_str!("values.rs")),
    ("woven/mod.rs", include_str!("woven/mod.rs")),
    ("woven/observe.rs", include_str!("woven/observe.rs")),
    ("woven/oracle.rs", include_str!("woven/oracle.rs")),
    ("woven/pause.rs", include_str!("woven/pause.rs")),
    ("woven/shown.rs", include_str!("woven/shown.rs")),
];
