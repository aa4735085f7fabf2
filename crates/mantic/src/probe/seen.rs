//! Assertions on what a watch recorded.

use core::any::type_name;
use core::fmt::Debug;
use core::str::FromStr;
use std::sync::Arc;

use mantic_core::check::kind::Kind;
use mantic_core::check::switch;
use mantic_core::check::value::Line;
use mantic_core::check::violation::{Site, fail};

use super::mark::{self, Hit, Mark};

/// The hits that one [`watch`](crate::watch) recorded, in the order in which they happened.
#[derive(Clone, Debug)]
pub struct Seen {
    hits: Vec<Arc<Hit>>,
}

impl Seen {
    pub(super) fn new(hits: Vec<Arc<Hit>>) -> Seen {
        Seen { hits }
    }

    /// The hits of the mark with this name.
    ///
    /// # Panics
    ///
    /// If the program has no such mark: it is misspelt, or a release build has compiled it out.
    #[must_use = "this asserts nothing yet; add `.once()`, `.never()` or `.eq(..)`"]
    #[track_caller]
    pub fn at(&self, mark: &str) -> Hits<'_> {
        let all = self.hits.iter().map(Arc::as_ref);
        Hits {
            marks: mark::named(mark),
            hits: all.filter(|hit| hit.mark.name == mark).collect(),
        }
    }
}

/// The hits of one mark. The assertions chain, and each panics if it does not hold.
#[derive(Clone, Debug)]
pub struct Hits<'a> {
    /// Every `probe!` with the name; never empty.
    marks: Vec<&'static Mark>,
    hits: Vec<&'a Hit>,
}

impl Hits<'_> {
    /// Asserts that the mark was not hit.
    #[track_caller]
    pub fn never(&self) -> &Self {
        self.times(0)
    }

    /// Asserts that the mark was hit exactly once.
    #[track_caller]
    pub fn once(&self) -> &Self {
        self.times(1)
    }

    /// Asserts that the mark was hit exactly `expected` times.
    #[track_caller]
    pub fn times(&self, expected: usize) -> &Self {
        let count = self.count();
        if count != expected {
            let first_extra = self.hits.get(expected);
            let mark = first_extra.map_or(self.marks[0], |hit| hit.mark);
            let claim = format!("hits == {expected}");
            violated(mark, &claim, &[Line::Value("hits", &count)]);
        }
        self
    }

    /// Asserts that the mark was hit, and that at every hit the field's whole `Debug` text was
    /// that of `expected`.
    #[track_caller]
    pub fn eq(&self, field: &str, expected: impl Debug) -> &Self {
        let texts = self.texts(field);
        let expected = format!("{expected:?}");
        let claim = format!("{field} == {expected}");
        if texts.is_empty() {
            violated(self.marks[0], &claim, &[Line::Value("hits", &0)]);
        }
        if let Some(index) = texts.iter().position(|text| *text != expected) {
            let lines = [
                Line::Value("hit", &format_args!("{} of {}", index + 1, texts.len())),
                Line::Operands(
                    &format_args!("{}", texts[index]),
                    &format_args!("{expected}"),
                ),
            ];
            violated(self.hits[index].mark, &claim, &lines);
        }
        self
    }

    /// How often the mark was hit.
    #[must_use]
    pub fn count(&self) -> usize {
        self.hits.len()
    }

    /// The field's value at each hit, parsed from its `Debug` text. That suits numbers and
    /// booleans; `String` gives the text itself.
    ///
    /// # Panics
    ///
    /// If the mark has no such field, or a text does not parse.
    #[must_use]
    #[track_caller]
    pub fn values<T: FromStr>(&self, field: &str) -> Vec<T> {
        let mut values = Vec::new();
        for text in self.texts(field) {
            let Ok(value) = text.parse() else {
                panic!(
                    "`{field}` at mark `{}` was {text}, which does not parse as `{}`; \
                     `values::<String>` gives the texts",
                    self.marks[0].name,
                    type_name::<T>(),
                );
            };
            values.push(value);
        }
        values
    }

    /// The field's text at each hit.
    #[track_caller]
    fn texts(&self, field: &str) -> Vec<&str> {
        if !self.marks.iter().any(|mark| mark.fields.contains(&field)) {
            no_such_field(self.marks[0], field);
        }
        let mut texts = Vec::new();
        for hit in &self.hits {
            match hit.mark.fields.iter().position(|name| *name == field) {
                Some(index) => texts.push(hit.texts[index].as_str()),
                None => no_such_field(hit.mark, field),
            }
        }
        texts
    }
}

#[track_caller]
fn no_such_field(mark: &Mark, field: &str) -> ! {
    panic!(
        "mark `{}` has no field `{field}`\n  at {}:{}\n  fields: {}",
        mark.name,
        mark.file,
        mark.line,
        mark::list(mark.fields.iter().copied()),
    );
}

#[track_caller]
fn violated(mark: &Mark, claim: &str, lines: &[Line<'_>]) {
    if switch::is_on(Kind::Inner) {
        let site = Site {
            oracle: &format!("Inner oracle at {}", mark.name),
            claim,
            file: mark.file,
            line: mark.line,
        };
        fail(&site, None, lines);
    }
}
