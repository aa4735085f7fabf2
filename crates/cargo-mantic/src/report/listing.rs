//! The mutants that need the user's attention.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use super::unmutated;
use super::wording::{self, ADVICE};
use crate::terminal::BOLD;
use crate::text::count;
use crate::verdict::{Infection, Verdict};

/// The most snippets that a terminal shows for one verdict.
const MAX_SNIPPETS: usize = 25;

/// The most files whose logic without mutants a terminal counts.
const MAX_FILES: usize = 10;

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
    text + &no_mutant(report, usize::MAX) + &not_judged(report)
}

/// Of a whole audit, only the `most` files with the largest shares are named.
fn no_mutant(report: &Report, most: usize) -> String {
    let shares = unmutated::shares(report);
    let shown = shares[shares.len().saturating_sub(most)..].iter().cloned();
    let lines = unmutated::changed_lines(report).into_iter().chain(shown);
    lines
        .map(|line| format!("no mutant  {}\n", printable(&line)))
        .collect()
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
    match no_mutant(report, MAX_FILES) + &not_judged(report) {
        lines if lines.is_empty() => text + "\n",
        lines => format!("{text}\n{lines}\n"),
    }
}

fn group_snippet(report: &Report, verdict: Verdict, group: &[&Entry]) -> String {
    let first = group[0];
    let owner = first.function.as_ref().unwrap_or(&first.file);
    let mutants = count(group.len(), "mutant");
    let title = match verdict {
        Verdict::Unreached => format!("{}, with {mutants}", wording::unreached_code(report, group)),
        _ => format!("{mutants} in `{owner}`"),
    };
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
    if verdict == Verdict::Unnoticed && first.refusal().is_none() {
        let surest = group
            .iter()
            .find(|entry| entry.infection == Infection::Observed);
        helps.extend(
            wording::remedy(surest.unwrap_or(&first)).map(|it| it.to_lowercase().replace('.', "")),
        );
    }
    helps.extend(wording::tests_involved(first));
    snippet::render(report, verdict.name(), &title, &labels, &helps)
}
