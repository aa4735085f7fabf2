//! Finds the probes that a macro does not simply run.

use std::ops::Range;
use std::sync::LazyLock;

use mantic_runtime::table::IN_CONST_FN;
use regex::bytes::Regex;

use super::file::{FileInstrumentation, Fix};
use super::rustc_messages::{CompileError, ErrorKind};
use super::site_writer::RUNTIME_CRATE;
use super::splice::Instrumented;
use crate::syntax::contains;

/// A call of the runtime, with its slot.
static PROBE_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?-u){RUNTIME_CRATE}(?:\s*::\s*\w+)+\s*\(\s*(\d+)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Whether `span` is in a rule of a macro, in a function or an expression that still has probes.
pub(crate) fn is_in_macro_rule(
    file: &FileInstrumentation,
    compiled: &Instrumented,
    span: &Range<usize>,
) -> bool {
    let (found, offset) = (&file.schema.found, compiled.original_offset(span.start));
    let mut definitions = found.macros.definitions.iter();
    definitions
        .find(|it| it.range.contains(&offset))
        .is_some_and(|definition| {
            let mut functions = compiled
                .sites
                .keys()
                .map(|&site| &found.sites[site].function);
            functions.any(|it| it.contains(&offset) && contains(&definition.range, it))
        })
}

/// The fixes for the probes that a macro has made text of, as `stringify!` does. That text is then in
/// `program`, which is what the compiler has made.
pub(crate) fn quoted_probes(file: &FileInstrumentation, program: &[u8]) -> Vec<Fix> {
    let schema = &file.schema;
    let fix = |slot: &[u8]| {
        let slot = str::from_utf8(slot).ok()?.parse::<u32>().ok()? & !IN_CONST_FN;
        let mutant = schema
            .found
            .mutants
            .get(slot.checked_sub(schema.first_slot)? as usize)?;
        let mut calls = schema.found.macros.calls.iter().map(|call| &call.range);
        let call = calls.find(|it| contains(it, &mutant.range) && schema.has_probes_in(it))?;
        Some(Fix::MarkNotCode(call.start, call.end))
    };
    PROBE_TEXT
        .captures_iter(program)
        .filter_map(|found| fix(&found[1]))
        .collect()
}

/// The fixes for an `error` that shows a macro to do more with some tokens than run them.
pub(super) fn misused_probes(
    file: &FileInstrumentation,
    compiled: &Instrumented,
    error: &CompileError,
) -> Option<Vec<Fix>> {
    let (schema, is_syntax) = (&file.schema, error.kind == ErrorKind::Syntax);
    let macros = &schema.found.macros;
    let has_error = |range: &Range<usize>| {
        let mut offsets = error.spans().map(|it| compiled.original_offset(it.start));
        offsets.any(|it| range.contains(&it)) && schema.has_probes_in(range)
    };
    let fix = |range: &Range<usize>| Fix::MarkNotCode(range.start, range.end);
    let Some(call) = macros.calls.iter().rfind(|call| has_error(&call.range)) else {
        let definition = macros
            .definitions
            .iter()
            .find(|it| is_syntax && has_error(&it.range))?;
        return Some(vec![fix(&definition.range)]);
    };
    // A macro that refuses a probe in one call will do so in the others.
    let alike = macros
        .calls
        .iter()
        .filter(|it| it.range == call.range || is_syntax && it.name == call.name);
    Some(alike.map(|it| fix(&it.range)).collect())
}
