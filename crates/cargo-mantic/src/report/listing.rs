//! The mutants that need the user's attention.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use super::wording::{self, ADVICE};
use crate::terminal::BOLD;
use crate::text::count;
use crate::verdict::Verdict;

/// The most snippets that a terminal shows for one verdict.
const MAX_SNIPPETS: usize = 25;

/// One line for each survivor and timeout, for logs and for other programs.
pub(crate) fn plain_lines(report: &Report) -> String {
    let mut text = String::new();
    for (verdict, _) in ADVICE.into_iter().rev() {
        for entry in report.with_verdict(verdict) {
            let remark = match (&entry.needs, entry.refusal()) {
                (Some(input), _) => format!(" (needs {input})"),
                (None, Some(refusal)) => format!(" ({refusal})"),
                (None, None) => String::new(),
            };
            text += &printable(&format!(
                "{:<10} {} {}{remark}",
                verdict.name(),
                entry.id,
                entry.name
            ));
            text.push('\n');
        }
    }
    text + &not_judged(report)
}

fn not_judged(report: &Report) -> String {
    let line = |line: String| format!("not judged {}\n", printable(&line));
    wording::not_judged(report).into_iter().map(line).collect()
}

/// Snippets of source, grouped by what to do about them. The most telling are last, nearest the
/// prompt.
pub(crate) fn snippets(report: &Report) -> String {
    let mut text = String::new();
    for (verdict, advice) in ADVICE.into_iter().rev() {
        let groups = wording::groups(report, verdict);
        if !groups.is_empty() {
            text += &format!("\n{BOLD}{advice}{BOLD:#}\n");
        }
        for group in groups.iter().take(MAX_SNIPPETS) {
            text.push('\n');
            text += &group_snippet(report, verdict, group);
        }
        let hidden: usize = groups.iter().skip(MAX_SNIPPETS).map(Vec::len).sum();
        if hidden > 0 {
            text += &format!(
                "\n{hidden} more are {}. `cargo mantic | less` lists them all.\n",
                verdict.name()
            );
        }
    }
    match not_judged(report) {
        lines if lines.is_empty() => text + "\n",
        lines => format!("{text}\n{lines}\n"),
    }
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
    helps.extend(
        group
            .iter()
            .filter_map(|entry| entry.refusal())
            .map(str::to_owned),
    );
    helps.dedup();
    helps.extend(wording::tests_involved(first));
    snippet::render(report, verdict.name(), &title, &labels, &helps)
}
