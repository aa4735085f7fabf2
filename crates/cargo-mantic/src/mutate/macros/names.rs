//! What a macro is known to do, by its name.

use cargo_metadata::cargo_platform::Cfg;
use syn::Macro;

use crate::syntax::{attributes, has_word};

const LOGGING: &str = "trace debug info warn error log event";
const PANICKING: &str = "panic unreachable todo unimplemented";
const PRINTING: &str = "print println write writeln";

/// These take tokens, names or places, which only look like values.
const LITERAL: &str = "addr_of addr_of_mut asm cfg column compile_error concat env file global_asm \
    include include_bytes include_str line macro_rules module_path offset_of option_env stringify";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::mutate) enum Kind {
    /// An assertion, a panic or a line of a log. Weakening one changes no result.
    Diagnostic,
    /// It never evaluates its arguments.
    Literal,
    /// It makes code for somebody else out of its arguments, as `quote!` does.
    Quotation,
    /// Expressions, among which is a format string.
    Format,
    Vec,
    Matches,
    Select,
    Unknown,
}

pub(in crate::mutate) fn name_of(call: &Macro) -> String {
    let last = call.path.segments.last();
    last.map(|it| it.ident.to_string()).unwrap_or_default()
}

pub(in crate::mutate) fn kind(name: &str) -> Kind {
    match name {
        "format" | "format_args" | "eprint" | "eprintln" => Kind::Format,
        "vec" => Kind::Vec,
        "matches" => Kind::Matches,
        "select" | "select_biased" => Kind::Select,
        "dbg" | "span" => Kind::Diagnostic,
        _ if has_word(PRINTING, name) => Kind::Format,
        _ if has_word(LITERAL, name) => Kind::Literal,
        _ if has_word(LOGGING, name) || has_word(PANICKING, name) => Kind::Diagnostic,
        _ if name.contains("assert") || name.ends_with("_span") => Kind::Diagnostic,
        _ if name.contains("quote") => Kind::Quotation,
        _ => Kind::Unknown,
    }
}

/// Whether `call` evaluates its arguments at run time, and changes none of them.
pub(in crate::mutate) fn only_reads_arguments(call: &Macro) -> bool {
    let name = name_of(call);
    let is_read = matches!(kind(&name), Kind::Diagnostic | Kind::Format | Kind::Vec);
    is_read && !name.contains("const") && !name.contains("static") && !name.starts_with("write")
}

/// Whether `call` writes a line of a log. `file` is the text that it is in.
pub(in crate::mutate) fn only_logs(call: &Macro, file: &str) -> bool {
    let name = name_of(call);
    // Many projects have an `error!` of their own, which makes or returns one.
    has_word(LOGGING, &name)
        && (name != "error" || has_word(file, "log") || has_word(file, "tracing"))
}

pub(in crate::mutate) fn never_returns(call: &Macro) -> bool {
    has_word(PANICKING, &name_of(call))
}

/// Whether `call` writes a part of a program's output.
pub(in crate::mutate) fn prints(call: &Macro) -> bool {
    has_word(PRINTING, &name_of(call))
}

/// The value of `call` if it is a `cfg!`, and has that value in tests too.
pub(in crate::mutate) fn value_of_cfg(call: &Macro, cfg: &[Cfg]) -> Option<bool> {
    let condition = call.path.is_ident("cfg").then(|| call.tokens.to_string())?;
    attributes::evaluate(&condition, cfg).filter(|_| !has_word(&condition, "test"))
}
