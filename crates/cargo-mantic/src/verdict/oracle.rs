//! Which kind of oracle made a test fail, read from what the test printed.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use crate::model::{
    Catch, DecidingRun, Oracle, ProductionCode, RunOutcome, Termination, TestCase, TestId, TestIdx,
};
use crate::{files, secrets};

/// The longest message that a report keeps, in characters.
const MESSAGE_LENGTH: usize = 160;

/// How many bytes are kept of the start, and of the end, of a deciding run's output.
const KEPT_OUTPUT: usize = 2048;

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

/// The crate of a function in a backtrace, or of the type that it is implemented for.
static FRAME_CRATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ +\d+: [<&]*(?<name>\w+)").expect("the pattern is valid"));

pub(super) struct Panic<'a> {
    pub file: &'a str,
    pub line: usize,
    column: usize,
    /// The first line of the message.
    pub message: &'a str,
    /// The offset of the message in the output.
    pub message_start: usize,
}

pub(crate) fn has_overflowed_stack(outcome: &RunOutcome) -> bool {
    outcome.output.contains("has overflowed its stack")
}

/// The place and the first words of a run's panic, if that is in the standard library or in a
/// dependency. Only a backtrace shows whether the code under test had called it, or the test, as
/// through an assertion library.
pub(crate) fn panic_that_needs_a_backtrace(
    outcome: &RunOutcome,
    code: &ProductionCode,
) -> Option<String> {
    let panic = PANIC.captures(&outcome.output).and_then(Panic::new)?;
    let is_unclear = outcome.termination == Termination::Exited
        && !code.test_dependencies.is_empty()
        && panic.violation().is_none()
        && panic.is_in_dependency_of(code);
    let words = Vec::from_iter(panic.message.split_whitespace().take(2));
    is_unclear.then(|| format!("{}:{}:{} {words:?}", panic.file, panic.line, panic.column))
}

/// The catch that `outcome`, a failed run of `test`, stands for. `backtrace` is the output of the
/// same run with backtraces on.
pub(crate) fn catch_of(
    index: TestIdx,
    test: &TestId,
    outcome: &RunOutcome,
    backtrace: Option<&str>,
    code: &ProductionCode,
) -> Catch {
    let output = &outcome.output;
    let catch = |oracle: Oracle, message: Option<&str>, is_injected: bool| Catch {
        run: deciding_run(index, output),
        oracle,
        message: message.map(shortened),
        is_injected,
    };
    // An injected oracle does not panic. It prints this line and ends the process.
    if let Some(line) = output
        .lines()
        .find(|line| line.starts_with("Inner oracle of "))
    {
        return catch(Oracle::Inner, Some(line), true);
    }
    let panics = Panic::all_in(output);
    let violation = panics
        .iter()
        .find_map(|panic| Some((panic.violation()?, panic)));
    let (oracle, panic) = match (outcome.termination, violation, panics.first()) {
        (Termination::Hung, ..) => (Oracle::Hang, None),
        (_, Some((oracle, panic)), _) => (oracle, Some(panic)),
        (_, None, Some(panic))
            if panic.is_in(code, test)
                && !backtrace.is_some_and(|it| is_from_test_library(it, code)) =>
        {
            (Oracle::Panic, Some(panic))
        }
        (Termination::Crashed | Termination::OutOfMemory, None, None) => (Oracle::Crash, None),
        (_, None, None) if has_ended_the_process(test, output) => (Oracle::Crash, None),
        // Without a panic, the test has returned an error or missed a panic that it wanted.
        (_, None, panic) => (Oracle::Assertion, panic),
    };
    catch(oracle, panic.map(|panic| panic.message), false)
}

/// The tests that libtest lists at the end of `output`. It lists none if the process has ended early.
pub(crate) fn failed_tests(output: &str) -> impl Iterator<Item = &str> {
    let (_, list) = output.rsplit_once("\nfailures:\n").unwrap_or_default();
    list.lines().map_while(|line| line.strip_prefix("    "))
}

/// Whether a test's process exited without a panic, and before the test had a result.
fn has_ended_the_process(test: &TestId, output: &str) -> bool {
    match test.case {
        TestCase::Function(_) | TestCase::Together => !output.contains("test result: "),
        // The `main` of an example prints the error that it returns.
        TestCase::Doctest { .. } => !output.contains("Error: ") && !output.is_empty(),
        // Such a program has no other way to report a failure.
        TestCase::WholeProgram => false,
    }
}

/// Whether the first panic in `output` came through a package that only tests use, and not through
/// the code under test.
fn is_from_test_library(output: &str, code: &ProductionCode) -> bool {
    let Some((_, backtrace)) = output.split_once("stack backtrace:") else {
        return false;
    };
    let test_crates: Vec<String> = code
        .test_dependencies
        .iter()
        .map(|it| it.replace('-', "_"))
        .collect();
    let innermost = FRAME_CRATE.captures_iter(backtrace).find_map(|frame| {
        let name = &frame["name"];
        let is_for_tests = test_crates.iter().any(|known| known == name);
        (is_for_tests || code.crates.contains(name)).then_some(is_for_tests)
    });
    innermost == Some(true)
}

/// The catch of a test that no longer compiles. `output` is the compiler's.
pub(crate) fn catch_by_compiling(test: TestIdx, what: &str, output: &str) -> Catch {
    Catch {
        run: deciding_run(test, output),
        oracle: Oracle::Assertion,
        message: Some(format!("{what} does not compile")),
        is_injected: false,
    }
}

pub(crate) fn deciding_run(test: TestIdx, output: &str) -> DecidingRun {
    // Masking comes first, since a secret that is cut in two would not be recognised.
    let mut output = secrets::mask(output.trim());
    if output.len() > 2 * KEPT_OUTPUT {
        let end = output.ceil_char_boundary(output.len() - KEPT_OUTPUT);
        output.replace_range(output.floor_char_boundary(KEPT_OUTPUT)..end, "\n...\n");
    }
    DecidingRun { test, output }
}

impl<'a> Panic<'a> {
    /// Those that the driver has caught come first.
    pub(super) fn all_in(output: &'a str) -> Vec<Panic<'a>> {
        DRIVEN_PANIC
            .captures_iter(output)
            .chain(PANIC.captures_iter(output))
            .filter_map(Panic::new)
            .collect()
    }

    fn new(found: regex::Captures<'a>) -> Option<Panic<'a>> {
        Some(Panic {
            file: found.name("file")?.as_str(),
            line: found["line"].parse().ok()?,
            column: found["column"].parse().ok()?,
            message: found.name("message")?.as_str(),
            message_start: found.name("message")?.start(),
        })
    }

    /// An oracle also fails a test if it cannot be checked, as when its `old(..)` panics.
    pub(super) fn violation(&self) -> Option<Oracle> {
        let outcomes = [" violated", " could not be checked"];
        let has_outcome = outcomes.iter().any(|words| self.message.contains(words));
        let is_it = |(start, _): &&(&str, Oracle)| self.message.starts_with(start) && has_outcome;
        VIOLATIONS.iter().find(is_it).map(|(_, oracle)| *oracle)
    }

    fn is_in(&self, code: &ProductionCode, test: &TestId) -> bool {
        let Some(file) = code.files.get(&files::without_dots(self.file.as_ref())) else {
            return self.is_in_dependency_of(code);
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
        !test.is_doctest() || is_indented && could_raise("assert") && could_raise("unwrap")
    }

    /// The standard library, and the packages that the code needs, count as part of that code.
    fn is_in_dependency_of(&self, code: &ProductionCode) -> bool {
        let path = self.file;
        let is_in = |package: &String| {
            path.contains(&format!("/{package}-")) || path.contains(&format!("/{package}/"))
        };
        let is_outside = Utf8Path::new(path).is_absolute() || path.starts_with("library/");
        is_outside && !path.contains("doctest_bundle_") && !code.test_dependencies.iter().any(is_in)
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

    #[test]
    fn a_long_output_keeps_both_ends() {
        let output = deciding_run(TestIdx(0), &format!("a{}z", "é".repeat(9000))).output;
        assert!(output.starts_with("aé") && output.ends_with("éz"));
        assert!(output.len() < 2 * KEPT_OUTPUT + 10);
    }
}
