//! What a diff says about each Rust file. No I/O.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use diffy::patch_set::{FileMode, FileOperation, ParseOptions, PatchKind, PatchSet};
use diffy::{Hunk, Line};
use regex::Regex;

use crate::files;
use crate::syntax::SourceText;

pub(super) const WHOLE_FILE: RangeInclusive<usize> = 1..=usize::MAX;

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid"));

/// For a link that has a new target, git has the mode only here, where the parser does not look.
static CHANGED_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^index \S+ 120000$").expect("the pattern is valid"));

/// A line of a context diff or of a normal diff, or a summary of a change that the diff leaves out.
static HIDDEN_CHANGE: LazyLock<Regex> = LazyLock::new(|| {
    let lines = [
        r"\*{15}.*",
        r"\d+(,\d+)?[acd]\d+(,\d+)?",
        r"Only in .*: ([^.\n]*|.*\.rs)",
        r"Files .*\.rs differ",
    ];
    Regex::new(&format!("(?m)^({})$", lines.join("|"))).expect("the pattern is valid")
});

/// One file as it is after the change.
#[derive(Debug, PartialEq)]
pub(super) struct FileChange {
    /// As the diff writes it, perhaps after `b/`.
    pub path: String,
    pub touched: Vec<RangeInclusive<usize>>,
    /// The lines that the diff shows, as (number, text).
    shown: Vec<(usize, String)>,
}

/// The error completes the sentence "cannot use the diff".
pub(super) fn edits(bytes: &[u8]) -> Result<Vec<FileChange>, String> {
    // PowerShell saves a program's output as UTF-16, and the files in a diff may be in any
    // encoding.
    let mut text: String = files::decode_lossy(bytes)
        .lines()
        .flat_map(|line| [line.trim_end_matches('\r'), "\n"])
        .collect();
    if text.starts_with('\x1b') {
        text = COLOUR.replace_all(&text, "").into_owned();
    }
    let text = CHANGED_LINK.replace_all(&text, "new mode 120000");
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let has_line = |start: &str| text.lines().any(|line| line.starts_with(start));
    if has_line("diff --cc ") || has_line("diff --combined ") {
        return Err("it is a merge's combined diff, which compares more than two versions".into());
    }
    let is_from_git = has_line("diff --git ");
    // Git writes no such line, but a commit's message may hold one.
    if let Some(found) = HIDDEN_CHANGE.find(&text).filter(|_| !is_from_git) {
        let line = found.as_str();
        return Err(format!(
            "it is no unified diff of every change, as `{line}` shows"
        ));
    }
    let options = match is_from_git {
        true => ParseOptions::gitdiff(),
        false => ParseOptions::unidiff(),
    };
    let mut edits = Vec::new();
    for patch in PatchSet::parse_bytes(text.as_bytes(), options) {
        let patch = patch.map_err(|error| error.to_string())?;
        let path = match patch.operation() {
            FileOperation::Delete(_) => continue,
            FileOperation::Create(path)
            | FileOperation::Modify { modified: path, .. }
            | FileOperation::Rename { to: path, .. }
            | FileOperation::Copy { to: path, .. } => String::from_utf8_lossy(path),
        };
        let mut edit = FileChange {
            path: path.trim_end().to_owned(),
            touched: Vec::new(),
            shown: Vec::new(),
        };
        let is_link = patch.new_mode() == Some(&FileMode::Symlink);
        match patch.patch() {
            // The hunk of a link shows its target, any line of which may be new to the build.
            _ if is_link => edit.touched.push(WHOLE_FILE),
            PatchKind::Text(patch) => patch.hunks().iter().for_each(|hunk| edit.add(hunk)),
            // Git has been told not to compare this file, so any line may be new.
            PatchKind::Binary(_) => edit.touched.push(WHOLE_FILE),
        }
        if edit.path.ends_with(".rs") && !edit.touched.is_empty() {
            edits.push(edit);
        }
    }
    Ok(edits)
}

impl FileChange {
    fn add(&mut self, hunk: &Hunk<'_, [u8]>) {
        let range = hunk.new_range();
        // A hunk that only deletes is numbered by the line before it.
        let mut number = range.start().saturating_add(range.is_empty().into());
        let mut lines = hunk.lines().iter().peekable();
        while let Some(line) = lines.next() {
            let (Line::Context(text) | Line::Insert(text)) = line else {
                // Lines that are gone, and not replaced, touch the lines on both sides.
                if matches!(lines.peek(), None | Some(Line::Context(_))) {
                    self.touched.push(number.saturating_sub(1)..=number);
                }
                continue;
            };
            if matches!(line, Line::Insert(_)) {
                self.touch(number);
            }
            self.shown
                .push((number, String::from_utf8_lossy(text).into_owned()));
            number = number.saturating_add(1);
        }
    }

    fn touch(&mut self, number: usize) {
        match self.touched.last_mut() {
            Some(last) if number.checked_sub(1) == Some(*last.end()) => {
                *last = *last.start()..=number
            }
            _ => self.touched.push(number..=number),
        }
    }

    /// The number of the first line that `text` does not have as the diff shows it.
    pub(super) fn first_mismatch(&self, text: &str) -> Option<usize> {
        let lines: Vec<&str> = text.lines().collect();
        let differs = |(number, shown): &&(usize, String)| {
            let present = number.checked_sub(1).and_then(|index| lines.get(index));
            present.is_none_or(|present| visible(present) != visible(shown))
        };
        self.shown.iter().find(differs).map(|(number, _)| *number)
    }
}

fn visible(line: &str) -> &str {
    SourceText::new(line).visible().trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "diff --git a/a.rs b/a.rs\n--- a/a.rs\n+++ b/a.rs\n";

    fn touched(hunks: &str) -> Vec<RangeInclusive<usize>> {
        let edits = edits(format!("{HEAD}{hunks}").as_bytes());
        edits.unwrap().remove(0).touched
    }

    #[test]
    fn a_replaced_line_touches_itself_alone() {
        assert_eq!(touched("@@ -1,3 +1,4 @@\n a\n-b\n+c\n+d\n e\n"), [2..=3]);
    }

    #[test]
    fn lines_between_two_changes_are_not_touched() {
        assert_eq!(touched("@@ -1,1 +1,3 @@\n+a\n b\n+c\n"), [1..=1, 3..=3]);
    }

    #[test]
    fn only_rust_files_have_edits() {
        let diff = format!("{}@@ -1,1 +1,1 @@\n-a\n+b\n", HEAD.replace(".rs", ".md"));
        assert_eq!(edits(diff.as_bytes()), Ok(Vec::new()));
    }

    #[test]
    fn a_deleted_line_touches_its_neighbours() {
        assert_eq!(touched("@@ -1,4 +1,2 @@\n a\n-b\n-c\n d\n"), [1..=2]);
        assert_eq!(touched("@@ -8,2 +7,0 @@\n-b\n-c\n"), [7..=8]);
    }

    #[test]
    fn a_diff_means_the_same_however_it_was_saved() {
        let plain = format!("{HEAD}@@ -1,3 +1,3 @@\n é\n \n-b\n+c\n");
        let utf16 = format!("\u{feff}{plain}");
        let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let coloured = plain.lines().map(|line| format!("\x1b[1m{line}\x1b[m\n"));
        let saved = [
            format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
            plain.trim_end().into(),
            plain.replace(".rs\n", ".rs  \n").into(),
            plain.replace("\n \n", "\n\n").into(),
            coloured.collect::<String>().into(),
            utf16,
        ];
        for bytes in saved {
            assert_eq!(edits(&bytes), edits(plain.as_bytes()), "{bytes:?}");
        }
    }

    #[test]
    fn what_is_no_diff_is_refused() {
        let cut_short = format!("{HEAD}@@ -1,3 +1,3 @@\n a\n");
        let huge = format!("{HEAD}@@ -1,1 +18446744073709551615,9 @@\n+a\n");
        for text in [
            "fatal: bad revision\n",
            "diff --cc a.rs\n",
            "*** a.rs\n--- a.rs\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n",
            "1c1\n< a\n---\n> b\n",
            "--- a.md\n+++ a.md\n@@ -1 +1 @@\n-a\n+b\nOnly in b/src: new.rs\n",
            " src/a.rs | 2 +-\n 1 file changed\n",
            &cut_short,
            &huge,
        ] {
            assert!(edits(text.as_bytes()).is_err(), "{text}");
        }
    }
}
