//! The report as Markdown.

use std::cmp::Reverse;

use crate::report::format::{Entry, Report};
use crate::report::gate::Gate;
use crate::report::score::Score;
use crate::report::summary::Summary;
use crate::report::unmutated;
use crate::report::wording::{self, ADVICE, visible};
use crate::verdict::Verdict;

const MAX_FILES: usize = 30;
/// For one verdict.
const MAX_MUTANTS: usize = 100;
/// A longer list starts folded.
const MAX_UNFOLDED: usize = 10;

/// As many whole sections as fit in `room` bytes. Places link below `address`, if there is one.
pub(super) fn render(report: &Report, address: Option<&str>, room: usize) -> String {
    let mut sections = vec![
        heading(report),
        list("Not judged", &wording::not_judged(report)),
        list(
            "Changed logic without a mutant",
            &unmutated::changed_lines(report),
        ),
        files(report),
    ];
    for are_known in [false, true] {
        sections.extend(ADVICE.map(|advice| mutants(report, advice, are_known, address)));
    }
    let mut text = String::new();
    for section in sections {
        if text.len() + section.len() <= room {
            text += &section;
        }
    }
    text
}

fn heading(report: &Report) -> String {
    let title = match Score::of(&report.mutants) {
        Some(score) => format!("{score} of mutants caught"),
        None => "no mutant to score".to_owned(),
    };
    let mut text = format!("\n## Mantic: {title}\n\n");
    for line in Summary::of(report).plain().lines() {
        text += &format!("- {line}\n");
    }
    for standing in Gate::of(report).lines {
        text += &format!("- **{standing}**\n");
    }
    text + "\n"
}

fn list(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut text = format!("**{title}:**\n\n");
    for line in lines.iter().take(MAX_MUTANTS) {
        text += &format!("- {}\n", code(line));
    }
    text + &rest(lines.len(), MAX_MUTANTS) + "\n"
}

/// The files with the most to fix.
fn files(report: &Report) -> String {
    let mut rows: Vec<(usize, String)> = Vec::new();
    for (file, entries) in report.by_file() {
        let Some(score) = Score::of(entries.iter().copied()) else {
            continue;
        };
        let numbers = ADVICE.map(|(verdict, _)| {
            let with_verdict = entries.iter().filter(|entry| entry.verdict == verdict);
            with_verdict.count().to_string()
        });
        // A table's cell ends at a bar, even inside code.
        let name = code(&report.path_of(file)).replace('|', r"\|");
        let (caught, numbers) = (score.caught, numbers.join(" | "));
        let row = format!("| {name} | {score} | {caught} | {numbers} |\n");
        rows.push((score.scored - caught, row));
    }
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|(missed, _)| Reverse(*missed));
    let verdicts = ADVICE.map(|(verdict, _)| verdict.name()).join(" | ");
    let mut text = format!("| File | Score | caught | {verdicts} |\n");
    text += &format!("|---|--:|--:|{}\n", "--:|".repeat(ADVICE.len()));
    text.extend(rows.iter().take(MAX_FILES).map(|(_, row)| row.as_str()));
    text + &rest(rows.len(), MAX_FILES) + "\n"
}

/// The mutants with one verdict: either those that `--known` lets pass, or the others.
fn mutants(
    report: &Report,
    (verdict, advice): (Verdict, &str),
    are_known: bool,
    address: Option<&str>,
) -> String {
    let mut findings = wording::findings(report, verdict);
    findings.retain(|finding| report.is_known(finding[0]) == are_known);
    let total: usize = findings.iter().map(Vec::len).sum();
    let (name, state) = match total {
        0 => return String::new(),
        _ if are_known => (format!("known {}", verdict.name()), ""),
        1..=MAX_UNFOLDED => (wording::standing(findings[0][0]), " open"),
        _ => (wording::standing(findings[0][0]), ""),
    };
    let mut text =
        format!("<details{state}><summary><b>{total} {name}.</b> {advice}</summary>\n\n");
    for finding in findings.iter().take(MAX_MUTANTS) {
        text += &item(report, finding, address);
    }
    text + &rest(findings.len(), MAX_MUTANTS) + "\n</details>\n\n"
}

fn item(report: &Report, finding: &[&Entry], address: Option<&str>) -> String {
    let (entry, line) = (finding[0], finding[0].line);
    let mut place = code(&format!("{}:{line}", report.path_of(&entry.file)));
    if let Some(address) = address {
        let uri = report.uri_of(&entry.file);
        place = format!("[{place}]({address}/{uri}#L{line})");
    }
    let needs = match &entry.needs {
        Some(input) => format!("; add {}", prose(input)),
        None if finding.len() > 1 => format!(", and {} more there", finding.len() - 1),
        None => String::new(),
    };
    let (description, id) = (code(entry.description()), code(&entry.id));
    format!("- {place} {description}{needs} ({id})\n")
}

fn rest(total: usize, shown: usize) -> String {
    match total.saturating_sub(shown) {
        0 => String::new(),
        more => format!("\nSee `report.html` for {more} more.\n"),
    }
}

/// A code span, fenced by more backticks than `text` has in a row.
fn code(text: &str) -> String {
    let runs = text.split(|character| character != '`');
    let fence = "`".repeat(runs.map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", visible(text))
}

/// Words that quote code in backticks. If the code has backticks of its own, all is taken as code.
fn prose(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    let is_plain = |character: char| character.is_ascii_alphanumeric() || " ,".contains(character);
    let mut words = parts.iter().step_by(2);
    let is_balanced = parts.len() % 2 == 1 && !text.contains("``");
    if is_balanced && words.all(|part| part.chars().all(is_plain)) {
        visible(text)
    } else {
        code(text)
    }
}
