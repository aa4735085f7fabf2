//! A mutant as a patch.

use diffy::DiffOptions;

use super::format::{Entry, Report};

/// A patch for `git apply` or `patch -p1` at the workspace root. `None` if the report lacks the source.
pub(crate) fn patch(report: &Report, entry: &Entry) -> Option<String> {
    let (text, range) = report.place_of(entry)?;
    let mutated = format!(
        "{}{}{}",
        &text[..range.start],
        entry.replacement,
        &text[range.end..]
    );
    let mut options = DiffOptions::new();
    options.set_original_filename(format!("a/{}", entry.file));
    options.set_modified_filename(format!("b/{}", entry.file));
    let patch = options.create_patch(text, &mutated).to_string();
    // `patch` ends a name at a space, unless a tab shows where it really ends.
    let needs_tabs = entry.file.contains(' ');
    Some(if needs_tabs {
        patch.replacen('\n', "\t\n", 2)
    } else {
        patch
    })
}
