//! `// mantic: skip REASON`, which skips the statement or item below it.

use std::ops::RangeInclusive;

use crate::syntax::Source;

const MARKER: &str = "// mantic: skip";

#[derive(Debug)]
pub(super) struct SkipComment {
    pub line: usize,
    pub reason: String,
    /// Where the next code starts. `None` if the comment follows code on its own line.
    target: Option<usize>,
    pub used: bool,
}

impl SkipComment {
    /// Whether it stands above a node whose attributes and first token span `head`.
    pub(super) fn is_above(&self, head: &RangeInclusive<usize>) -> bool {
        self.target.is_some_and(|target| head.contains(&target))
    }
}

pub(super) fn find(source: &Source<'_>) -> Vec<SkipComment> {
    let mut comments = Vec::new();
    for (at, _) in source.text.match_indices(MARKER) {
        let before = source.text[..at].rsplit('\n').next().unwrap_or_default();
        let before = before.trim_start_matches('\u{feff}').trim();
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
            used: false,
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
            assert!(find(&Source::new(text)).is_empty(), "{text}");
        }
    }

    #[test]
    fn other_comments_may_stand_between_a_marker_and_its_code() {
        let text = "// mantic: skip only logs\n// More.\n\n  log();";
        let code = text.find("log()").unwrap();
        assert!(find(&Source::new(text))[0].is_above(&(code..=code)));
    }
}
