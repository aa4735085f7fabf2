//! Places as browsers and editors count them: in UTF-16 units, where a report counts characters.

use super::format::{Entry, Report};
use crate::syntax::{Position, SourceText};

/// The audited text of one file.
#[derive(Debug)]
pub(super) struct Columns<'a> {
    /// Without a byte-order mark, which no column counts. Empty if the report lacks the file.
    pub text: &'a str,
    /// The places of the characters that take two units, in order.
    wide: Vec<Position>,
}

impl<'a> Columns<'a> {
    pub(super) fn of(report: &'a Report, file: &str) -> Columns<'a> {
        let text = report.sources.get(file).map_or("", String::as_str);
        let text = SourceText::new(text).visible();
        let mut wide = Vec::new();
        for (line, content) in (1..).zip(text.split('\n')) {
            if content.is_ascii() {
                continue;
            }
            for (column, character) in (1..).zip(content.chars()) {
                if character.len_utf16() == 2 {
                    wide.push(Position { line, column });
                }
            }
        }
        Columns { text, wide }
    }

    pub(super) fn start(&self, entry: &Entry) -> Position {
        self.convert(entry.line, entry.column)
    }

    pub(super) fn end(&self, entry: &Entry) -> Position {
        self.convert(entry.end_line, entry.end_column)
    }

    fn convert(&self, line: usize, column: usize) -> Position {
        let wide_before = |column: usize| {
            self.wide
                .partition_point(|&place| place < Position { line, column })
        };
        Position {
            line,
            column: column.saturating_add(wide_before(column) - wide_before(0)),
        }
    }
}
