//! The mutants that need the user's attention.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use super::unmutated;
use super::wording::{self, ADVICE};
use crate::terminal::BOLD;
use crate::text::count;
use crate::verdict::{Infection, Verdict};

/// One line for each survivor and timeout, for logs and for other programs. With `file`, only those
/// in it.
pub(crate) fn plain_lines(report: &Report, file: Option<&str>) -> String {
    let entries = ADVICE.iter().rev().flat_map(|it| report.with_verdict(it.0));
    let entries = entries.filter(|entry| file.is_none_or(|file| entry.file == file));
    let text = String::from_iter(entries.map(|entry| plain_line(report, entry)));
    match file {
        None => text + &no_mutant(report) + &not_judged(report),
        Some(_) => text,
    }
}

/// The verdict, the id and the name, and then any remarks in brackets.
pub(crate) fn plain_line(report: &Report, entry: &Entry) -> String {
    let mut line = format!("{:<10} {} {}", entry.verdict.name(), entry.id, entry.name);
    match (&entry.needs, entry.refusal()) {
        (Some(input), _) => line += &format!(" (needs {input})"),
        (None, Some(refusal)) => line += &format!(" ({refusal})"),
        (None, None) => {}
    }
    // What is new since the last audit is left out, so that equal audits print equal lines.
    if entry.is_new && report.known.is_some() {
        line += " (new)";
    }
    printable(&line) + "\n"
}

fn no_mutant(report: &Report) -> String {
    let lines = [unmutated::changed_lines(report), unmutated::shares(report)].concat();
    let line = |line: &String| format!("no mutant  {}\n", printable(line));
    lines.iter().map(line).collect()
}

fn not_judged(report: &Report) -> String {
    let line = |line: String| format!("not judged {}\n", printable(&line));
    wording::not_judged(report).into_iter().map(line).collect()
}

/// Every finding, or those in `file`, grouped by what to do about them. The most telling are last,
/// nearest the prompt.
pub(crate) fn findings(report: &Report, file: Option<&str>) -> String {
    let mut parts = Vec::new();
    for (verdict, advice) in ADVICE.into_iter().rev() {
        let mut groups = wording::groups(report, verdict);
        groups.retain(|group| file.is_none_or(|file| group[0].file == file));
        if !groups.is_empty() {
            parts.push(format!("{BOLD}{advice}{BOLD:#}\n"));
        }
        parts.extend(groups.iter().map(|it| finding(report, it, usize::MAX)));
    }
    parts.extend(
        file.is_none()
            .then(|| no_mutant(report) + &not_judged(report)),
    );
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// A snippet of source for one of the [`wording::groups`], with labels on at most `most` mutants.
pub(super) fn finding(report: &Report, group: &[&Entry], most: usize) -> String {
    let (first, verdict) = (group[0], group[0].verdict);
    let owner = first.function.as_ref().unwrap_or(&first.file);
    let (title, most) = match verdict {
        Verdict::Unreached => (unreached_title(report, group), 1),
        _ => (
            format!("{} in `{owner}`", count(group.len(), "mutant")),
            most,
        ),
    };
    let (group, others) = group.split_at(most.min(group.len()));
    let label = |entry: &Entry| format!("{} [{}]", entry.action(), entry.id);
    let mut labels = Vec::from_iter(group.iter().map(|&entry| (entry, label(entry))));
    if let Some((_, last)) = labels.last_mut().filter(|_| !others.is_empty()) {
        *last += &format!(", and {} more", others.len());
    }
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
    if verdict == Verdict::Unreached {
        helps.push("add a test that runs this code".to_owned());
    }
    helps.extend(wording::tests_involved(first));
    snippet::render(report, &wording::standing(first), &title, &labels, &helps)
}

pub(super) fn unreached_title(report: &Report, group: &[&Entry]) -> String {
    let code = wording::unreached_code(report, group);
    format!("{code}, with {}", count(group.len(), "mutant"))
}
