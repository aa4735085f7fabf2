//! rustc's JSON errors, as complaints about instrumented files, and our own errors in that form.

use std::ops::Range;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::json;

use crate::files;
use crate::inject::{Origin, Problem};
use crate::instrument::Complaint;
use crate::syntax::Position;

pub(super) fn errors(output: &str) -> Vec<Diagnostic> {
    let all = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    all.filter(|found| found.level == DiagnosticLevel::Error && !found.spans.is_empty())
        .collect()
}

/// `error` as far as it points into the file that rustc calls `path`, if it does at all.
pub(super) fn complaint(error: &Diagnostic, path: &str) -> Option<Complaint> {
    let primary = error
        .spans
        .iter()
        .filter(|span| span.is_primary)
        .find_map(|span| bytes_in(span, path));
    let labels = error.spans.iter().filter(|span| !span.is_primary);
    let notes = error
        .children
        .iter()
        .filter(|child| child.level == DiagnosticLevel::Note);
    let others = labels.chain(notes.flat_map(|note| &note.spans));
    let others: Vec<Range<usize>> = others.filter_map(|span| bytes_in(span, path)).collect();
    let is_move = |span: &&DiagnosticSpan| {
        span.label
            .as_ref()
            .is_some_and(|label| label.contains("moved"))
    };
    (primary.is_some() || !others.is_empty()).then(|| Complaint {
        code: error.code.as_ref().map(|code| code.code.clone()),
        message: error.message.clone(),
        primary,
        others,
        moved: error
            .spans
            .iter()
            .filter(is_move)
            .find_map(|span| bytes_in(span, path)),
    })
}

/// The bytes of `span` in the file at `path`. For code from a macro, those of the outermost call.
fn bytes_in(span: &DiagnosticSpan, path: &str) -> Option<Range<usize>> {
    let call = span
        .expansion
        .as_ref()
        .filter(|expansion| !expansion.macro_decl_name.starts_with("#["));
    let own =
        || (span.file_name == path).then_some(span.byte_start as usize..span.byte_end as usize);
    call.and_then(|call| bytes_in(&call.span, path))
        .or_else(own)
}

/// An error in woven code, told as one of the oracle at `origin`. `file` is where it is woven.
pub(super) fn as_problem(error: &Diagnostic, origin: &Origin, file: &str) -> Problem {
    let spans = || error.spans.iter().filter(|span| span.expansion.is_none());
    let line = spans()
        .find(|span| span.is_primary)
        .map_or(String::new(), |span| format!(":{}", span.line_start));
    let labels = spans().filter_map(|span| span.label.clone());
    let helps = error
        .children
        .iter()
        .filter(|child| child.level == DiagnosticLevel::Help)
        .map(|help| {
            let replacement = help
                .spans
                .iter()
                .find_map(|span| span.suggested_replacement.as_ref());
            replacement.map_or(help.message.clone(), |text| {
                format!("{}: `{}`", help.message, text.trim())
            })
        });
    Problem {
        origin: origin.clone(),
        message: format!(
            "this inner oracle does not compile at {file}{line}: {}",
            error.message
        ),
        notes: labels.chain(helps).collect(),
    }
}

/// Lines of rustc's JSON that report `problems`, at the user's own attributes.
pub(super) fn of_problems(problems: &[Problem]) -> String {
    let line = |Problem {
                    origin,
                    message,
                    notes,
                }: &Problem|
     -> String {
        let text = files::read(&origin.file).unwrap_or_default();
        let mut group = Group::with_title(Level::ERROR.primary_title(message));
        if text.get(origin.range.clone()).is_some() {
            let snippet = Snippet::source(&text).path(&origin.file).fold(true);
            group = group
                .element(snippet.annotation(AnnotationKind::Primary.span(origin.range.clone())));
        }
        let group = group.elements(notes.iter().map(|note| Level::NOTE.message(note)));
        let Position { line, column } = origin.position;
        let span = json!({
            "file_name": origin.file, "byte_start": origin.range.start, "byte_end": origin.range.end,
            "line_start": line, "line_end": line, "column_start": column, "column_end": column,
            "is_primary": true, "text": [],
        });
        let diagnostic = json!({
            "$message_type": "diagnostic", "level": "error", "message": message, "code": null,
            "rendered": Renderer::plain().render(&[group]) + "\n\n", "spans": [span], "children": [],
        });
        format!("{diagnostic}\n")
    };
    problems.iter().map(line).collect()
}
