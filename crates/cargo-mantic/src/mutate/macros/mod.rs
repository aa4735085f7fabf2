//! Code inside macros: the [`arguments`] of calls, and the [`rules`] of the project's own macros.

mod arguments;
mod names;
mod rules;
mod usage;

pub(super) use arguments::{Part, expressions, parts};
pub(super) use names::{
    Kind, kind, name_of, never_returns, only_logs, only_reads_arguments, prints, value_of_cfg,
};
pub(super) use rules::{Repetitions, as_written, is_metavariable, rules_of};
pub(super) use usage::{MacroCall, called_in};
pub(crate) use usage::{MacroDefinition, Macros, not_code};
