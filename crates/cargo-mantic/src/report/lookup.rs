//! Finds the mutants that a user names: by id, by file, or by place.

use anyhow::Result;
use camino::Utf8Path;

use super::format::{Entry, Report};
use crate::exit::Exit;
use crate::files;

/// What a word on the command line names.
#[derive(Debug, PartialEq)]
pub(crate) enum Query<'a> {
    /// An id, or the start of one.
    Id(&'a str),
    File(&'a str),
    Place {
        file: &'a str,
        line: usize,
        column: Option<usize>,
        /// The rest of a mutant's whole name.
        description: Option<&'a str>,
    },
}

impl<'a> Query<'a> {
    /// A place is `FILE:LINE`, `FILE:LINE:COLUMN`, or a whole name.
    pub(crate) fn parse(word: &'a str) -> Query<'a> {
        let word = word.trim();
        // A file's name may have a colon in it too.
        let mut colons = word.match_indices(':');
        match colons.find_map(|(at, _)| Query::place(&word[..at], &word[at + 1..])) {
            Some(place) => place,
            None if word.contains(['.', '/', '\\']) => Query::File(word),
            None => Query::Id(word),
        }
    }

    fn place(file: &'a str, rest: &'a str) -> Option<Query<'a>> {
        let mut parts = rest.splitn(3, ':').map(str::trim);
        let line = parts.next()?.parse().ok()?;
        let column = parts.next().filter(|part| !part.is_empty());
        Some(Query::Place {
            file,
            line,
            column: column.map(str::parse).transpose().ok()?,
            description: parts.next().filter(|part| !part.is_empty()),
        })
    }

    /// The mutants that are named. There is at least one, and for an id only one.
    pub(crate) fn find<'r>(&self, report: &'r Report) -> Result<Vec<&'r Entry>> {
        let found = match *self {
            Query::Id(id) => with_id(report, id).map(|entry| vec![entry]),
            Query::File(file) => in_file(report, file),
            Query::Place {
                file,
                line,
                column,
                description,
            } => in_file(report, file).and_then(|all| at_place(&all, line, column, description)),
        };
        found.map_err(|cause| Exit::BadInput.error(cause))
    }
}

fn with_id<'r>(report: &'r Report, id: &str) -> Result<&'r Entry, String> {
    let is_meant = |it: &&Entry| it.id.starts_with(id) || it.former_id.as_deref() == Some(id);
    match Vec::from_iter(report.mutants.iter().filter(is_meant))[..] {
        [entry] => Ok(entry),
        [] => Err(format!(
            "the last audit has no mutant `{id}`; `cargo mantic show` lists its survivors"
        )),
        ref several => Err(format!(
            "{} ids start with `{id}`; give more of it",
            several.len()
        )),
    }
}

/// The path may lack the first directories of the report's, or have more, as an absolute one has.
fn in_file<'r>(report: &'r Report, given: &str) -> Result<Vec<&'r Entry>, String> {
    let mut by_file = report.by_file();
    if let Some(entries) = by_file.remove(given) {
        return Ok(entries);
    }
    let path = files::without_dots(Utf8Path::new(&given.replace('\\', "/")));
    let path = Utf8Path::new(&path);
    let names = || by_file.keys().copied();
    let longest_end = names()
        .filter(|name| path.ends_with(name))
        .max_by_key(|name| name.len())
        .filter(|name| is_below_root(report, given, path, name));
    let candidates = match longest_end {
        Some(name) => vec![name],
        None => Vec::from_iter(names().filter(|name| Utf8Path::new(name).ends_with(path))),
    };
    match candidates[..] {
        [name] => Ok(by_file.remove(name).unwrap_or_default()),
        [] => Err(format!("the last audit has no mutant in {given}")),
        _ => Err(format!(
            "{given} could be {}; give more of the path",
            candidates.join(" or ")
        )),
    }
}

/// Whether what `path` has before `name` can be the workspace's root. If not, `path` is another file
/// with the same ending, such as the `src/lib.rs` of a package that was not audited.
fn is_below_root(report: &Report, given: &str, path: &Utf8Path, name: &str) -> bool {
    path == name || path == report.path_of(name) || Utf8Path::new(given).is_absolute()
}

fn at_place<'r>(
    in_file: &[&'r Entry],
    line: usize,
    column: Option<usize>,
    description: Option<&str>,
) -> Result<Vec<&'r Entry>, String> {
    let is_meant = |entry: &&Entry| {
        entry.line == line
            && column.is_none_or(|column| entry.column == column)
            && description.is_none_or(|description| entry.description() == description)
    };
    let found = Vec::from_iter(in_file.iter().copied().filter(is_meant));
    let distance = |entry: &&&Entry| {
        let columns = column.map(|column| entry.column.abs_diff(column));
        (entry.line.abs_diff(line), columns)
    };
    match in_file.iter().min_by_key(distance) {
        Some(nearest) if found.is_empty() => Err(format!(
            "the last audit has no such mutant; the nearest is {} {}",
            nearest.id, nearest.name
        )),
        _ => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples::report;

    fn find(word: &str) -> String {
        let mut report = report(
            "aa1 caught src/lib.rs:3:5, aa2 unnoticed src/lib.rs:3:9, b caught src/lib.rs:8:1, \
             c caught app/src/lib.rs:3:5, d caught app/src/a:1b.rs:2:1",
        );
        report.workspace_path = Some("rust".to_owned());
        match Query::parse(word).find(&report) {
            Ok(found) => Vec::from_iter(found.iter().map(|it| it.id.as_str())).join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_place_is_found_however_it_is_written() {
        for (word, ids) in [
            ("src/lib.rs", "aa1 aa2 b"),
            ("src/lib.rs:3", "aa1 aa2"),
            ("src/lib.rs:3:9", "aa2"),
            ("src/lib.rs:3:9:", "aa2"),
            ("src/lib.rs:3:9: change aa2 in f", "aa2"),
            ("./src/lib.rs:8", "b"),
            (r"app\src\lib.rs:3", "c"),
            ("rust/src/lib.rs:8", "b"),
            ("/home/shop/app/src/lib.rs:3", "c"),
            ("a:1b.rs:2", "d"),
        ] {
            assert_eq!(find(word), ids, "{word}");
        }
    }

    #[test]
    fn a_word_that_names_no_mutant_or_too_many_says_so() {
        for (word, error) in [
            ("aa", "2 ids start with `aa`"),
            ("lib.rs:3", "could be app/src/lib.rs or src/lib.rs"),
            ("other/src/lib.rs:3", "no mutant in other/src/lib.rs"),
            ("src/lib.rs:7", "the nearest is b src/lib.rs:8:1"),
            ("src/lib.rs:3:8", "the nearest is aa2"),
        ] {
            assert!(find(word).contains(error), "{word}: {}", find(word));
        }
    }
}
