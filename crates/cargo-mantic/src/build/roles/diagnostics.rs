//! rustc's JSON errors, as complaints about instrumented files.

use std::ops::Range;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use crate::instrument::Complaint;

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
    (primary.is_some() || !others.is_empty()).then(|| Complaint {
        code: error.code.as_ref().map(|code| code.code.clone()),
        message: error.message.clone(),
        primary,
        others,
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
