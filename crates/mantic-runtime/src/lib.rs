//! The probes that `cargo mantic` links into an audited build.
//!
//! Nothing here is for direct use, and nothing here is stable: the command pins this crate's
//! exact version, and compiles [`SOURCES`] with the audited project's own compiler.
//!
//! Every mutant has a numbered *slot*, and the mutants of one *site* in the source have
//! consecutive slots. A probe takes the first of them and returns a *choice*: 0 for the original
//! code, or `k` for the site's `k`th mutant. What probes see goes into a [`table`] that the
//! process shares with the audit.

#![no_std]

#[cfg(any(feature = "dynamic", feature = "inject", feature = "perturb"))]
extern crate std;

mod adapters;
mod attach;
pub mod guarded;
#[cfg(feature = "inject")]
pub mod injected;
pub mod inlined;
mod logic;
mod number;
mod op;
#[cfg(feature = "perturb")]
pub mod perturb;
mod probes;
mod ranges;
mod results;
mod select;
pub mod server;
mod settled;
pub mod table;
mod values;

pub use adapters::{Either, Operands};
pub use logic::Logic;
pub use op::Op;
pub use probes::{absent, changed, condition, enter, flip, forced, regrouped, switch, tick, visit};
pub use ranges::range;
pub use results::{EarlyExit, can_compare, differ};
pub use values::{arithmetic, assigned, assigned_to, compare, unary};

/// The name under which this crate is linked into the audited ones.
pub const CRATE_NAME: &str = "__mantic";

/// The variable that holds the table's path. An audit inside an audited test uses another, whose
/// name starts with this one.
pub const TABLE_VARIABLE: &str = "MANTIC_TABLE_PATH";

/// The compile-time variable that holds the name of the variable that holds the table's path.
pub const TABLE_VARIABLE_SETTING: &str = "MANTIC_TABLE_VARIABLE";

/// This crate's files, as (name, text). The first is the root.
#[cfg(feature = "sources")]
pub const SOURCES: &[(&str, &str)] = &[
    ("lib.rs", include_str!("lib.rs")),
    ("attach.rs", include_str!("attach.rs")),
    ("select.rs", include_str!("select.rs")),
    ("adapters.rs", include_str!("adapters.rs")),
    ("guarded.rs", include_str!("guarded.rs")),
    ("inlined.rs", include_str!("inlined.rs")),
    ("logic.rs", include_str!("logic.rs")),
    ("number.rs", include_str!("number.rs")),
    ("op.rs", include_str!("op.rs")),
    ("perturb.rs", include_str!("perturb.rs")),
    ("probes.rs", include_str!("probes.rs")),
    ("ranges.rs", include_str!("ranges.rs")),
    ("results.rs", include_str!("results.rs")),
    ("server.rs", include_str!("server.rs")),
    ("settled.rs", include_str!("settled.rs")),
    ("table.rs", include_str!("table.rs")),
    ("values.rs", include_str!("values.rs")),
    ("injected/mod.rs", include_str!("injected/mod.rs")),
    ("injected/observe.rs", include_str!("injected/observe.rs")),
    ("injected/oracle.rs", include_str!("injected/oracle.rs")),
    ("injected/pause.rs", include_str!("injected/pause.rs")),
    ("injected/shown.rs", include_str!("injected/shown.rs")),
];
