//! The mutants that need the user's attention.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use crate::terminal::{BOLD, count};
use crate::verdict::Verdict;

/// The most snippets that a terminal shows for one verdict.
const MAX_SNIPPETS: usize = 25;

/// The verdicts that ask for something, and what. The most telling is last, nearest the prompt.
const ADVICE: [(Verdict, &str); 4] = [
    (Verdict::Unreached, "Add a test: none runs this code."),
    (
        Verdict::Uninfected,
        "Add an input: tests run this code, but never where these faults change a value.",
    ),
    (
        Verdict::Unnoticed,
        "Add an assertion, unless the change is harmless: tests pass with these faults.",
    ),
    (
        Verdict::Timeout,
        "Look into these: a test neither failed nor ended.",
    ),
];

/// One line for each, for logs and for other programs.
pub(crate) fn plain_lines(report: &Report) -> String {
    let mut text = String::new();
    for (verdict, _) in ADVICE {
        for entry in report
            .mutants
            .iter()
            .filter(|entry| entry.verdict == verdict)
        {
            let needs = entry
                .needs
                .as_ref()
                .map_or(String::new(), |input| format!(" (needs {input})"));
            text += &printable(&format!(
                "{:<10} {} {}{needs}",
                verdict.name(),
                entry.id,
                entry.name
            ));
            text.push('\n');
        }
    }
    text
}

/// Snippets of source, grouped by what to do about them.
pub(crate) fn snippets(report: &Report) -> String {
    let mut text = String::new();
    for (verdict, advice) in ADVICE {
        let entries: Vec<&Entry> = report
            .mutants
            .iter()
            .filter(|entry| entry.verdict == verdict)
            .collect();
        // One new test usually reaches a whole function, so its mutants are shown as one.
        let belong_together = |a: &&Entry, b: &&Entry| {
            let in_one_function = a.function.is_some() && a.function == b.function;
            a.file == b.file
                && (a.line == b.line || verdict == Verdict::Unreached && in_one_function)
        };
        let groups: Vec<&[&Entry]> = entries.chunk_by(belong_together).collect();
        if !groups.is_empty() {
            text += &format!("\n{BOLD}{advice}{BOLD:#}\n");
        }
        for group in groups.iter().take(MAX_SNIPPETS) {
            text.push('\n');
            text += &group_snippet(report, verdict, group);
        }
        let hidden: usize = groups
            .iter()
            .skip(MAX_SNIPPETS)
            .map(|group| group.len())
            .sum();
        if hidden > 0 {
            text += &format!(
                "\n{hidden} more are {}. `cargo mantic | less` lists them all.\n",
                verdict.name()
            );
        }
    }
    text + "\n"
}

fn group_snippet(report: &Report, verdict: Verdict, group: &[&Entry]) -> String {
    let first = group[0];
    let owner = first.function.as_ref().unwrap_or(&first.file);
    let title = format!("{} in `{owner}`", count(group.len(), "mutant"));
    let label = |entry: &Entry| format!("{} [{}]", entry.action(), entry.id);
    let labels: Vec<(&Entry, String)> = match (verdict, group.len()) {
        (Verdict::Unreached, 2..) => vec![(
            first,
            format!("{}, and {} more", label(first), group.len() - 1),
        )],
        _ => group.iter().map(|&entry| (entry, label(entry))).collect(),
    };
    let mut helps: Vec<String> = group
        .iter()
        .filter_map(|entry| Some(format!("add {}", entry.needs.as_ref()?)))
        .collect();
    helps.dedup();
    if let Some(test) = first.sample_tests.first() {
        helps.push(match (verdict, first.test_count) {
            (Verdict::Timeout, _) => format!("`{test}` was stopped"),
            (_, 1) => format!("`{test}` runs this"),
            (_, tests) => format!("{tests} tests run this, such as `{test}`"),
        });
    }
    snippet::render(report, verdict.name(), &title, &labels, &helps)
}
