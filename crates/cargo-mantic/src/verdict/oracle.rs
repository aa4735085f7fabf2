//! Which kind of oracle made a test fail, read from what the test printed.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::build::Catalog;
use crate::secrets;

/// The longest message that a report keeps, in characters.
const MESSAGE_LENGTH: usize = 160;

/// How the library's violations begin. This is a protocol with the `mantic` crate.
const VIOLATIONS: &[(&str, Oracle)] = &[
    ("Pre-condition of ", Oracle::Precondition),
    ("Post-condition of ", Oracle::Postcondition),
    ("Invariant (as pre-condition) of ", Oracle::Invariant),
    ("Invariant (as post-condition) of ", Oracle::Invariant),
    ("Model of ", Oracle::Model),
    ("Cross-check of ", Oracle::CrossCheck),
    ("Inner oracle ", Oracle::Inner),
];

static PANIC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"panicked at (?<file>.+):(?<line>\d+):(?<column>\d+):\r?\n(?<message>.*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A panic that the library's driver has caught, and reports from the test's own line.
static DRIVEN_PANIC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?m)^\S+ panicked: (?<message>.*)(?s:.*?)^  at (?<file>.+):(?<line>\d+):(?<column>\d+)";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Oracle {
    Assertion,
    Precondition,
    Postcondition,
    Invariant,
    Model,
    CrossCheck,
    Inner,
    Panic,
    Crash,
    Hang,
}

/// How a test's process came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited,
    /// By a signal.
    Crashed,
    /// It used up its step budget.
    Hung,
    TimedOut,
}

#[derive(Debug)]
pub(crate) struct Failure<'a> {
    pub ending: Ending,
    pub output: &'a str,
    pub is_doctest: bool,
}

#[derive(Debug)]
pub(crate) struct Catch {
    pub test: u32,
    pub oracle: Oracle,
    /// The first line of the panic, if there was one.
    pub message: Option<String>,
    /// Whether a woven inner oracle made it.
    pub is_injected: bool,
}

struct Panic<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
}

impl Oracle {
    /// Whether the code failed by itself, with nothing that someone wrote to check it.
    pub(crate) fn is_implicit(self) -> bool {
        matches!(self, Oracle::Panic | Oracle::Crash | Oracle::Hang)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Oracle::Assertion => "assertion",
            Oracle::Precondition => "precondition",
            Oracle::Postcondition => "postcondition",
            Oracle::Invariant => "invariant",
            Oracle::Model => "model",
            Oracle::CrossCheck => "cross-check",
            Oracle::Inner => "inner",
            Oracle::Panic => "panic",
            Oracle::Crash => "crash",
            Oracle::Hang => "hang",
        }
    }
}

impl Catch {
    pub(crate) fn new(test: u32, failure: &Failure<'_>, catalog: &Catalog) -> Catch {
        // A woven oracle does not panic. It ends the process.
        if let Some(line) = failure
            .output
            .lines()
            .find(|line| line.starts_with("Inner oracle of "))
        {
            return Catch {
                test,
                oracle: Oracle::Inner,
                message: Some(shortened(line)),
                is_injected: true,
            };
        }
        let panics: Vec<Panic<'_>> = DRIVEN_PANIC
            .captures_iter(failure.output)
            .chain(PANIC.captures_iter(failure.output))
            .filter_map(Panic::new)
            .collect();
        let violation = panics
            .iter()
            .find_map(|panic| Some((panic.violation()?, panic)));
        let (oracle, panic) = match (failure.ending, violation, panics.first()) {
            (Ending::Hung, ..) => (Oracle::Hang, None),
            (_, Some((oracle, panic)), _) => (oracle, Some(panic)),
            (_, None, Some(panic)) if panic.is_in_code_under_test(failure, catalog) => {
                (Oracle::Panic, Some(panic))
            }
            (Ending::Crashed, None, None) => (Oracle::Crash, None),
            // Without a panic, the test has returned an error or missed a panic that it wanted.
            (_, None, panic) => (Oracle::Assertion, panic),
        };
        let message = panic.map(|panic| shortened(panic.message));
        Catch {
            test,
            oracle,
            message,
            is_injected: false,
        }
    }

    /// The catch of a doctest that no longer compiles.
    pub(crate) fn by_compiling(test: u32) -> Catch {
        Catch {
            test,
            oracle: Oracle::Assertion,
            message: Some("the example does not compile".to_owned()),
            is_injected: false,
        }
    }
}

impl<'a> Panic<'a> {
    fn new(found: regex::Captures<'a>) -> Option<Panic<'a>> {
        Some(Panic {
            file: found.name("file")?.as_str(),
            line: found["line"].parse().ok()?,
            column: found["column"].parse().ok()?,
            message: found.name("message")?.as_str(),
        })
    }

    /// An oracle also fails a test if it cannot be checked, as when its `old(..)` panics.
    fn violation(&self) -> Option<Oracle> {
        let outcomes = [" violated", " could not be checked"];
        let has_outcome = outcomes.iter().any(|words| self.message.contains(words));
        let is_it = |(start, _): &&(&str, Oracle)| self.message.starts_with(start) && has_outcome;
        VIOLATIONS.iter().find(is_it).map(|(_, oracle)| *oracle)
    }

    fn is_in_code_under_test(&self, failure: &Failure<'_>, catalog: &Catalog) -> bool {
        let Some(file) = catalog.file_at(self.file) else {
            // The standard library and the dependencies of the code are part of that code.
            return catalog.is_production_dependency(self.file);
        };
        if !file
            .functions
            .iter()
            .any(|lines| lines.contains(&self.line))
        {
            return false;
        }
        // A doctest's own panics name its file too, with a line that counts from its own start.
        let line = file.text.lines().nth(self.line - 1).unwrap_or_default();
        let is_indented = self.column > line.len() - line.trim_start().len();
        let could_raise = |word: &str| !self.message.contains(word) || line.contains(word);
        !failure.is_doctest || is_indented && could_raise("assert") && could_raise("unwrap")
    }
}

fn shortened(message: &str) -> String {
    secrets::mask(message)
        .trim_end()
        .chars()
        .take(MESSAGE_LENGTH)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oracle_of(message: &str) -> Option<Oracle> {
        let output = format!("thread 't' panicked at src/lib.rs:3:5:\n{message}\n");
        Panic::new(PANIC.captures(&output)?)?.violation()
    }

    #[test]
    fn an_oracle_that_could_not_be_checked_keeps_its_kind() {
        let in_old = "Post-condition of head could not be checked: old(v[0]) panicked: no item";
        assert_eq!(oracle_of(in_old), Some(Oracle::Postcondition));
        let in_twin = "Cross-check of add could not be checked: making a twin panicked: full";
        assert_eq!(oracle_of(in_twin), Some(Oracle::CrossCheck));
        assert_eq!(oracle_of("Model of the car is unknown"), None);
        assert_eq!(oracle_of("the file could not be checked"), None);
    }
}
