//! A mutant as a patch.

use diffy::DiffOptions;

use super::format::{Entry, Report};

/// A patch for `git apply` or `patch -p1` at the workspace root. `None` if the report lacks the
/// source.
pub(crate) fn patch(report: &Report, entry: &Entry) -> Option<String> {
    let (text, range) = report.place_of(entry)?;
    let mut mutated = text.to_owned();
    mutated.replace_range(range, &entry.replacement);
    Some(file_patch(&entry.file, Some(text), &mutated))
}

/// A patch that turns one text of `file` into another, or that makes the file.
pub(crate) fn file_patch(file: &str, before: Option<&str>, after: &str) -> String {
    let mut options = DiffOptions::new();
    options.set_original_filename(before.map_or("/dev/null".to_owned(), |_| format!("a/{file}")));
    options.set_modified_filename(format!("b/{file}"));
    let patch = options
        .create_patch(before.unwrap_or_default(), after)
        .to_string();
    // `patch` ends a name at a space, unless a tab shows where it really ends.
    if file.contains(' ') {
        patch.replacen('\n', "\t\n", 2)
    } else {
        patch
    }
}
