//! Source with labels on it, as rustc shows it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::format::{Entry, Report};
use crate::syntax::SourceText;

/// Shows `labels`, which are mutants of one file and what to say at each, with `helps` below.
pub(super) fn render(
    report: &Report,
    kind: &str,
    title: &str,
    labels: &[(&Entry, String)],
    helps: &[String],
) -> String {
    let mut group = Group::with_title(Level::WARNING.with_name(kind).primary_title(title));
    if let Some((first, _)) = labels.first()
        && let Some(text) = report.sources.get(&first.file)
    {
        let source = SourceText::new(text);
        let mut snippet = Snippet::source(source.visible())
            .path(&first.file)
            .fold(true);
        for (entry, label) in labels {
            let Some((_, range)) = report.place_of(entry) else {
                continue;
            };
            // The first line is enough to show which body or statement is meant.
            let first_line = text[range.clone()].lines().next().unwrap_or_default();
            let start = range.start - source.mark_length();
            snippet = snippet.annotation(
                AnnotationKind::Primary
                    .span(start..start + first_line.len())
                    .label(label),
            );
        }
        group = group.element(snippet);
    }
    for help in helps {
        group = group.element(Level::HELP.message(printable(help)));
    }
    Renderer::styled().render(&[group]) + "\n"
}

/// `text` without the control characters that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
