//! Puts assertions into the text of tests, and changes nothing else.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use super::candidate::Candidate;
use super::changes::Changes;
use super::examples::Examples;
use crate::inject::PointKind;
use crate::syntax::SourceText;

/// The tests with some candidates in them.
#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub changes: Changes,
    /// Where each candidate now is, as (its index, its file, its lines).
    places: Vec<(usize, String, RangeInclusive<usize>)>,
}

/// One candidate's text, and what it replaces.
#[derive(Default)]
struct Edit {
    candidate: Option<usize>,
    range: Range<usize>,
    before: String,
    code: String,
    after: String,
}

impl Draft {
    /// `texts` has the file of every chosen candidate's test.
    pub(super) fn new(
        candidates: &[Candidate],
        chosen: &[usize],
        texts: &BTreeMap<String, String>,
        examples: &Examples,
    ) -> Draft {
        let mut draft = Draft::default();
        for (file, original) in texts {
            // The candidates were found in a text that had every example in it.
            let text = examples
                .files
                .get(file)
                .map_or(original, |(_, with_examples)| with_examples);
            let in_file = chosen
                .iter()
                .filter(|&&index| candidates[index].test_place.0 == *file);
            let mut edits: Vec<Edit> = in_file
                .map(|&index| Edit::new(index, &candidates[index], text))
                .collect();
            if edits.is_empty() {
                continue;
            }
            for (test, example) in examples
                .tests
                .iter()
                .filter(|(_, example)| example.file == *file)
            {
                if chosen.iter().all(|&index| candidates[index].test != *test) {
                    edits.push(Edit {
                        range: example.range.clone(),
                        ..Edit::default()
                    });
                }
            }
            edits.sort_by(|a, b| {
                (a.range.start, a.range.end, &a.code).cmp(&(b.range.start, b.range.end, &b.code))
            });
            let after = draft.apply(file, text, edits);
            draft.changes.set(file, Some(original), after);
        }
        draft
    }

    fn apply(&mut self, file: &str, text: &str, edits: Vec<Edit>) -> String {
        let source = SourceText::new(text);
        let saved = |piece: &str| source.with_own_line_ends(piece);
        let mut after = String::new();
        let mut copied = 0;
        // The line of `after` on which its first `counted` bytes end.
        let (mut first, mut counted) = (1, 0);
        for edit in edits {
            after += &text[copied..edit.range.start];
            after += &saved(&edit.before);
            first += after[counted..].matches('\n').count();
            counted = after.len();
            let lines = first..=first + edit.code.matches('\n').count();
            self.places.extend(
                edit.candidate
                    .map(|candidate| (candidate, file.to_owned(), lines)),
            );
            after += &saved(&(edit.code + &edit.after));
            copied = edit.range.end;
        }
        after + &text[copied..]
    }

    /// The candidate on this line of the draft.
    pub(super) fn at(&self, file: &str, line: usize) -> Option<usize> {
        let found = self
            .places
            .iter()
            .find(|(_, known, lines)| known == file && lines.contains(&line));
        found.map(|(candidate, ..)| *candidate)
    }
}

impl Edit {
    fn new(index: usize, candidate: &Candidate, text: &str) -> Edit {
        let edit = |range: Range<usize>, indent: &str| Edit {
            candidate: Some(index),
            range,
            before: String::new(),
            code: candidate.code(indent),
            after: String::new(),
        };
        match &candidate.point.kind {
            PointKind::Dropped { statement } => {
                edit(statement.clone(), indent_at(text, statement.start))
            }
            PointKind::Variable { after } => {
                let indent = indent_at(text, after.start);
                // A comment at the end of the line stays with its statement.
                let rest = text[after.end..].lines().next().unwrap_or_default();
                let at = after.end
                    + if rest.trim_start().starts_with("//") {
                        rest.len()
                    } else {
                        0
                    };
                Edit {
                    before: format!("\n{indent}"),
                    ..edit(at..at, indent)
                }
            }
            PointKind::Test { .. } | PointKind::Argument { .. } | PointKind::Inside { .. } => {
                let start = candidate.test_place.1;
                let indent = indent_at(text, start);
                Edit {
                    after: format!("\n{indent}"),
                    ..edit(start..start, indent)
                }
            }
        }
    }
}

pub(super) fn indent_at(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
