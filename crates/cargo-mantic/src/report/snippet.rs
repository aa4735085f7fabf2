//! Source with labels on it, as rustc shows it.

use std::ops::Range;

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
    let file = labels.first().map(|(first, _)| &first.file);
    let source = file.and_then(|file| Some((file.as_str(), report.sources.get(file)?.as_str())));
    let place =
        |(entry, label): &(&Entry, String)| Some((report.place_of(entry)?.1, label.clone()));
    let labels: Vec<(Range<usize>, String)> = labels.iter().filter_map(place).collect();
    source_snippet(kind, title, source, &labels, helps)
}

/// The same for any bytes of `source`, which is a file's name and its text.
pub(crate) fn source_snippet(
    kind: &str,
    title: &str,
    source: Option<(&str, &str)>,
    labels: &[(Range<usize>, String)],
    helps: &[String],
) -> String {
    let mut group = Group::with_title(Level::WARNING.with_name(kind).primary_title(title));
    if let Some((file, text)) = source {
        let source = SourceText::new(text);
        let mut snippet = Snippet::source(source.visible()).path(file).fold(true);
        for (range, label) in labels {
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
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
