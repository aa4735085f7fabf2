//! Errors in the user's inner oracles, reported at their attributes as if rustc had found them
//! there.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use serde_json::json;

use crate::build::record::diagnostic_line;
use crate::files;
use crate::inject::{OracleError, Origin};
use crate::syntax::Position;

/// An error in injected code, as one of the oracle at `origin`. The code was injected into `file`.
pub(super) fn from_rustc(error: &Diagnostic, origin: &Origin, file: &str) -> OracleError {
    let spans = || error.spans.iter().filter(|span| span.expansion.is_none());
    let line = spans()
        .find(|span| span.is_primary)
        .map_or(String::new(), |span| format!(":{}", span.line_start));
    let mut notes: Vec<String> = spans().filter_map(|span| span.label.clone()).collect();
    let is_help = |child: &&Diagnostic| child.level == DiagnosticLevel::Help;
    for Diagnostic { message, spans, .. } in error.children.iter().filter(is_help) {
        let code = spans.iter().find_map(|s| s.suggested_replacement.as_ref());
        notes.push(code.map_or(message.clone(), |code| {
            format!("{message}: `{}`", code.trim())
        }));
    }
    let cause = &error.message;
    let message = format!("this inner oracle does not compile at {file}{line}: {cause}");
    origin.error(message, notes)
}

/// A line of rustc's JSON that reports `error`.
pub(super) fn to_json_line(error: &OracleError) -> String {
    let Origin {
        file,
        position,
        range,
    } = &error.origin;
    let text = files::read(file).unwrap_or_default();
    let mut group = Group::with_title(Level::ERROR.primary_title(&error.message));
    if text.get(range.clone()).is_some() {
        let snippet = Snippet::source(&text).path(file).fold(true);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(range.clone())));
    }
    let group = group.elements(error.notes.iter().map(|note| Level::NOTE.message(note)));
    let Position { line, column } = position;
    let span = json!({
        "file_name": file, "byte_start": range.start, "byte_end": range.end,
        "line_start": line, "line_end": line, "column_start": column, "column_end": column,
        "is_primary": true, "text": [],
    });
    let rendered = Renderer::plain().render(&[group]) + "\n\n";
    diagnostic_line("error", &error.message, &rendered, &[span])
}
