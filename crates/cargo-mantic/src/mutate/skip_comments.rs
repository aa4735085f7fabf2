//! `// mantic: skip REASON`, which skips the statement or item below it.

use quote::ToTokens;

use crate::syntax::SourceText;

const MARKER: &str = "// mantic: skip";

#[derive(Debug)]
pub(super) struct SkipComment {
    pub line: usize,
    pub reason: String,
    /// Where the next code starts. `None` if the comment follows code on its own line.
    target: Option<usize>,
}

/// The comment that stands above `node`, or among its attributes.
pub(super) fn above<'c>(
    comments: &'c [SkipComment],
    source: &SourceText<'_>,
    node: &dyn ToTokens,
) -> Option<&'c SkipComment> {
    // Locating a node is slow, and most files have no such comment.
    comments.first()?;
    let head = source.whole_range(node).start..=source.range(node).start;
    let is_above = |comment: &&SkipComment| comment.target.is_some_and(|at| head.contains(&at));
    comments.iter().find(is_above)
}

pub(super) fn find(source: &SourceText<'_>) -> Vec<SkipComment> {
    let mut comments = Vec::new();
    for (at, _) in source.text.match_indices(MARKER) {
        let before = source.line_before(at).trim();
        let rest = &source.text[at + MARKER.len()..];
        let (reason, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let is_quoted = before.contains(['"', '`']) || before.starts_with('/');
        if is_quoted || reason.starts_with(|next: char| next.is_alphanumeric()) {
            continue;
        }
        let reason = match reason.trim() {
            "" => "skipped by a comment",
            reason => reason,
        };
        comments.push(SkipComment {
            line: source.line(at),
            reason: reason.to_owned(),
            target: before
                .is_empty()
                .then(|| source.text.len() - after_comments(below).len()),
        });
    }
    comments
}

fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with("//") {
        rest = rest
            .split_once('\n')
            .map_or("", |(_, below)| below.trim_start());
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_that_is_only_mentioned_skips_nothing() {
        for text in [
            "let help = \"// mantic: skip\";",
            "/// Write `// mantic: skip`.",
            "/// Write // mantic: skip",
            "// mantic: skipping is no marker",
        ] {
            assert!(find(&SourceText::new(text)).is_empty(), "{text}");
        }
    }

    #[test]
    fn other_comments_may_stand_between_a_marker_and_its_code() {
        let text = "// mantic: skip only logs\n// More.\n\n  log();";
        assert_eq!(find(&SourceText::new(text))[0].target, text.find("log()"));
    }
}
