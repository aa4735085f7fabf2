//! How a test fails, and how a mutant changes that.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::oracle::{Panic, catch_of};
use crate::model::{Oracle, ProductionCode, RunOutcome, TestId, TestIdx};
use crate::{files, secrets};

/// The caller that a violated precondition names.
static CALLER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^  called from (?<file>.+):(?<line>\d+)").expect("the pattern is valid")
});

/// The violations that are found once a function has run, and so are that function's fault.
static CALLEE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = r"Post-condition|Invariant \(as post-condition\)|Model|Cross-check|Inner oracle";
    Regex::new(&format!(r"^({kinds}) of (?<function>\S+) violated")).expect("the pattern is valid")
});

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^ {4,}at (?<file>.+):(?<line>\d+):\d+\r?$").expect("the pattern is valid")
});

/// The lines of the harness and of the panic handler that hold a time or a thread's id.
static VARYING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(test result: |thread '.*' \(\d+\) )").expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SourceLine {
    pub file: String,
    pub line: usize,
}

/// What a failed run of a test has shown.
#[derive(Clone, Debug)]
pub(crate) struct Symptom {
    pub oracle: Oracle,
    /// The first line of the panic, if there was one.
    pub message: Option<String>,
    pub panic: Option<SourceLine>,
    pub caller: Option<SourceLine>,
    /// What the run has printed from the panic on. `None` if that differs between runs.
    details: Option<Vec<String>>,
}

/// What a mutant does to a failing test. Later variants say more about the mutant's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// The test fails in another place, and no later one.
    FailsElsewhere,
    /// The test fails in the same place, with other values.
    FailsDifferently,
    /// The test gets past its failure, and fails a later check of its own.
    GetsFurther,
    Passes,
}

impl Symptom {
    pub(crate) fn of(test: &TestId, outcome: &RunOutcome, code: &ProductionCode) -> Symptom {
        if outcome.termination.may_be_endless() {
            return Symptom {
                oracle: Oracle::Hang,
                message: None,
                panic: None,
                caller: None,
                details: None,
            };
        }
        let catch = catch_of(TestIdx(0), test, outcome, None, code);
        let panics = Panic::all_in(&outcome.output);
        let violation = panics.iter().find(|panic| panic.violation().is_some());
        let panic = violation.or(panics.first());
        let rest = &outcome.output[panic.map_or(0, |panic| panic.message_start)..];
        let details = rest.lines().filter(|line| !VARYING_LINE.is_match(line));
        Symptom {
            oracle: catch.oracle,
            message: catch.message,
            panic: panic.map(|panic| SourceLine::new(panic.file, panic.line)),
            caller: violation.and_then(|_| source_lines(&CALLER, rest).next()),
            details: Some(details.map(secrets::mask).collect()),
        }
    }

    /// Forgets what `again`, another run without a mutant, has not repeated.
    pub(crate) fn keep_steady_part(&mut self, again: &Symptom) {
        self.details
            .take_if(|details| again.details.as_ref() != Some(details));
    }

    /// The effect of a mutant under which the test fails with `mutated`. `None` if it has none.
    pub(crate) fn change_to(&self, mutated: &Symptom) -> Option<Effect> {
        if (self.oracle, &self.panic) == (mutated.oracle, &mutated.panic) {
            let differs = self.details.is_some() && self.details != mutated.details;
            return differs.then_some(Effect::FailsDifferently);
        }
        let is_later = match (&self.panic, &mutated.panic) {
            _ if mutated.oracle != Oracle::Assertion => false,
            _ if self.oracle != Oracle::Assertion => true,
            (Some(before), Some(now)) => before.file == now.file && before.line < now.line,
            _ => false,
        };
        Some(if is_later {
            Effect::GetsFurther
        } else {
            Effect::FailsElsewhere
        })
    }

    /// The name, without a path, of the function that a violated contract blames.
    pub(crate) fn blamed_function(&self) -> Option<&str> {
        let message = self
            .message
            .as_deref()
            .filter(|_| self.oracle != Oracle::Assertion)?;
        let path = CALLEE.captures(message)?.name("function")?.as_str();
        path.rsplit("::").next()
    }
}

impl Effect {
    /// How much a mutant with this effect says about its place, from 0 to 1.
    pub(crate) fn weight(self) -> f64 {
        match self {
            Effect::FailsElsewhere => 0.1,
            Effect::FailsDifferently => 0.4,
            Effect::GetsFurther => 0.5,
            Effect::Passes => 1.0,
        }
    }
}

impl SourceLine {
    /// An absolute path stays as it is.
    pub(crate) fn new(file: &str, line: usize) -> SourceLine {
        let file = match Utf8Path::new(file) {
            path if path.is_absolute() => file.to_owned(),
            path => files::without_dots(path),
        };
        SourceLine { file, line }
    }

    pub(crate) fn is_relative(&self) -> bool {
        Utf8Path::new(&self.file).is_relative()
    }
}

/// The places in the first backtrace of `output`, the innermost first. A path is absolute, or starts
/// at the folder in which the test has run.
pub(crate) fn frames(output: &str) -> impl Iterator<Item = SourceLine> {
    let backtrace = output.split("stack backtrace:").nth(1);
    source_lines(&FRAME, backtrace.unwrap_or_default())
}

fn source_lines<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = SourceLine> {
    pattern
        .captures_iter(text)
        .filter_map(|found| Some(SourceLine::new(&found["file"], found["line"].parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TestTarget;

    /// A failed assertion of a test on `line`, in a run by the thread `thread`.
    fn failure(line: usize, message: &str, thread: u32) -> Symptom {
        let outcome = RunOutcome {
            output: format!(
                "thread 't' ({thread}) panicked at tests/a.rs:{line}:5:\n{message}\n\
                 test result: FAILED. finished in 0.{thread}s\n"
            ),
            ..RunOutcome::default()
        };
        let test = TestId::function("shop", TestTarget::Lib, "t");
        Symptom::of(&test, &outcome, &ProductionCode::default())
    }

    #[test]
    fn a_change_is_told_by_its_place_and_its_values_but_not_by_times_or_ids() {
        let symptom = failure(5, "unequal\n left: 1", 10);
        for (mutated, effect) in [
            (failure(5, "unequal\n left: 1", 11), None),
            (
                failure(5, "unequal\n left: 2", 10),
                Some(Effect::FailsDifferently),
            ),
            (
                failure(6, "unequal\n left: 1", 10),
                Some(Effect::GetsFurther),
            ),
            (
                failure(4, "unequal\n left: 1", 10),
                Some(Effect::FailsElsewhere),
            ),
        ] {
            assert_eq!(symptom.change_to(&mutated), effect, "{mutated:?}");
        }
    }

    #[test]
    fn values_that_vary_without_a_mutant_are_no_effect_of_one() {
        let mut symptom = failure(5, "at 0x10", 1);
        symptom.keep_steady_part(&failure(5, "at 0x20", 1));
        assert_eq!(symptom.change_to(&failure(5, "at 0x30", 1)), None);
    }

    #[test]
    fn a_function_is_blamed_only_for_what_is_checked_after_it() {
        for (start, blamed) in [
            ("Post-condition of Till::add", Some("add")),
            ("Invariant (as post-condition) of add", Some("add")),
            ("Invariant (as pre-condition) of add", None),
            ("Pre-condition of add", None),
            ("Inner oracle at top", None),
        ] {
            let symptom = failure(5, &format!("{start} violated: the size of it"), 1);
            assert_eq!(symptom.blamed_function(), blamed, "{start}");
        }
    }
}
