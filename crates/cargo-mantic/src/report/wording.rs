//! What every format says about a verdict and about a mutant.

use super::format::{Entry, Report, TestName};
use crate::text::count;
use crate::verdict::{Cause, Infection, Verdict};

/// The verdicts that ask for something, and what. The most telling is first.
pub(super) const ADVICE: [(Verdict, &str); 4] = [
    (
        Verdict::Timeout,
        "Look into these: a test neither failed nor ended.",
    ),
    (
        Verdict::Unnoticed,
        "Strengthen a test, unless the change is harmless: tests run these faults, and pass.",
    ),
    (
        Verdict::Uninfected,
        "Add an input: tests run this code, but never where these faults change a value.",
    ),
    (Verdict::Unreached, "Add a test: none runs this code."),
];

/// The mutants with this verdict, in groups that one change to the tests is likely to catch.
pub(super) fn groups(report: &Report, verdict: Verdict) -> Vec<Vec<&Entry>> {
    // One new test usually reaches a whole branch, which ends at a mutant that tests do reach.
    let is_relevant = |entry: &&Entry| {
        entry.verdict == verdict || verdict == Verdict::Unreached && entry.test_count > 0
    };
    let entries: Vec<&Entry> = report.mutants.iter().filter(is_relevant).collect();
    let belong_together = |a: &&Entry, b: &&Entry| {
        let in_one_function = a.function.is_some() && a.function == b.function;
        (a.verdict, a.is_new, &a.file) == (b.verdict, b.is_new, &b.file)
            && (a.line == b.line || verdict == Verdict::Unreached && in_one_function)
    };
    let groups = entries.chunk_by(belong_together);
    groups
        .filter(|group| group[0].verdict == verdict)
        .map(Vec::from)
        .collect()
}

/// Each mutant with this verdict by itself, except that code which no test runs is one finding.
pub(super) fn findings(report: &Report, verdict: Verdict) -> Vec<Vec<&Entry>> {
    match verdict {
        Verdict::Unreached => groups(report, verdict),
        _ => report
            .with_verdict(verdict)
            .map(|entry| vec![entry])
            .collect(),
    }
}

/// The verdict, after "new" if the mutant is.
pub(super) fn standing(entry: &Entry) -> String {
    let new = if entry.is_new { "new " } else { "" };
    format!("{new}{}", entry.verdict.name())
}

/// What no test runs, given one of the [`groups`] of unreached mutants.
pub(super) fn unreached_code(report: &Report, group: &[&Entry]) -> String {
    let first = group[0];
    let Some(function) = &first.function else {
        return format!("code in `{}`", first.file);
    };
    let from_file = &report.mutants[report.mutants.partition_point(|it| it.file < first.file)..];
    let in_file = from_file.iter().take_while(|it| it.file == first.file);
    let mut siblings = in_file.filter(|it| it.function == first.function);
    match siblings.any(|entry| entry.test_count > 0) {
        true => format!("a branch of `{function}`"),
        false => format!("all of `{function}`"),
    }
}

/// A line for each piece of code and each mutant that Mantic has failed to judge, with the reason.
pub(crate) fn not_judged(report: &Report) -> Vec<String> {
    let gaps = report.not_judged.iter().map(ToString::to_string);
    let mutants = report.with_cause(Cause::NotJudged).map(|entry| {
        let reason = entry.reason.as_deref().unwrap_or_default();
        format!("{} {} ({reason})", entry.id, entry.name)
    });
    let open = Some(report.with_cause(Cause::Open).count()).filter(|it| *it > 0);
    let open = open.map(|it| format!("{}, since the audit was stopped", count(it, "mutant")));
    gaps.chain(mutants).chain(open).collect()
}

/// Why the mutant has its verdict. A colon at the end leads to a list of tests.
pub(super) fn explanation(entry: &Entry) -> String {
    let tests = count(entry.test_count, "test");
    match (entry.verdict, entry.infection) {
        (Verdict::Caught, _) => "It is caught by:".to_owned(),
        _ if entry.refusal().is_some() => {
            "No test is known to catch it: a test that the sandbox interrupts shows nothing."
                .to_owned()
        }
        (Verdict::Unnoticed, _) if entry.test_count == 0 => "Every test passes with it.".to_owned(),
        (Verdict::Unnoticed, Infection::Observed) => {
            format!("It changes a value, and yet gets past the {tests} that ran it:")
        }
        (Verdict::Unnoticed, _) => {
            format!("It is assumed to change something, and gets past the {tests} that ran it:")
        }
        (Verdict::Uninfected, _) => format!("It never changes a value in the {tests} that ran it:"),
        (Verdict::Unreached, _) => "No test runs it.".to_owned(),
        (Verdict::Timeout, _) => "It was stopped at the time limit.".to_owned(),
        (Verdict::Unviable, _) => "It does not compile, and is not scored.".to_owned(),
        _ if entry.cause == Some(Cause::Equivalent) => {
            "It cannot matter, and is not scored.".to_owned()
        }
        _ if entry.is_open() => "It is still open, and is scored as not caught.".to_owned(),
        (Verdict::Skipped, _) => "It was not tested, and is not scored.".to_owned(),
    }
}

/// What to do about the mutant, if anything.
pub(super) fn remedy(entry: &Entry) -> Option<String> {
    Some(match (entry.verdict, &entry.needs) {
        _ if entry.refusal().is_some() => {
            "Test this code in a temporary directory, or on a process that the test starts."
                .to_owned()
        }
        (Verdict::Unnoticed, _) if entry.infection == Infection::Observed => {
            "Add an assertion on what this code computes.".to_owned()
        }
        (Verdict::Unnoticed, _) => "Add a test whose result depends on this code.".to_owned(),
        (Verdict::Uninfected, Some(input)) => format!("Add {input}."),
        (Verdict::Uninfected, None) => "Add an input on which it changes a value.".to_owned(),
        (Verdict::Unreached, _) => "Add a test that runs this code.".to_owned(),
        (Verdict::Timeout, _) => "If the test is only slow, raise --timeout.".to_owned(),
        (Verdict::Caught | Verdict::Unviable | Verdict::Skipped, _) => return None,
    })
}

/// The tests that run a survivor, or the one that timed out, in a few words.
pub(super) fn tests_involved(entry: &Entry) -> Option<String> {
    let test = entry.sample_tests.first()?;
    Some(match (entry.verdict, entry.test_count) {
        (Verdict::Timeout, _) => format!("`{test}` was stopped"),
        (_, 1) => format!("`{test}` runs this"),
        (_, tests) => format!("{tests} tests run this, such as `{test}`"),
    })
}

/// The explanation, the tests involved and the reason, a line each.
pub(super) fn explanation_lines(entry: &Entry, tests: &[TestName]) -> Vec<String> {
    let mut lines = vec![explanation(entry)];
    for catch in &entry.caught_by {
        let message = catch
            .message
            .as_ref()
            .map_or(String::new(), |message| format!(": {message}"));
        let (test, oracle) = (&catch.test, catch.oracle.name());
        lines.push(format!("    {test} ({oracle}{message})"));
    }
    if entry.verdict != Verdict::Caught {
        lines.extend(tests.iter().map(|test| format!("    {test}")));
        if entry.verdict.is_survivor() && entry.test_count > tests.len() {
            lines.push(format!("    and {} more", entry.test_count - tests.len()));
        }
    }
    if let Some(reason) = &entry.reason {
        lines.push(format!("Reason: {reason}"));
    }
    lines
}

/// The explanation with only a few tests, and the remedy, as one text that any format can hold.
pub(super) fn short_account(entry: &Entry) -> String {
    let mut lines = explanation_lines(entry, &entry.sample_tests);
    lines.extend(remedy(entry));
    let lines: Vec<String> = lines.iter().map(|line| visible(line)).collect();
    lines.join("\n")
}

/// `text` on one line, with an escape such as `\u{1b}` for each character that XML cannot hold
/// or that a log would obey.
pub(super) fn visible(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}
