//! Workflow commands that put warnings beside the lines of a pull request.

use crate::report::format::{Entry, Report};
use crate::report::wording::{self, ADVICE, visible};
use crate::text::count;

/// GitHub shows no more for one step.
const MAX_WARNINGS: usize = 10;
/// The runner cuts a message at 4,096 UTF-16 units, and a character can take two.
const MAX_MESSAGE_LENGTH: usize = 2000;
const MAX_NAMED_MUTANTS: usize = 5;

/// A warning for each of the most telling groups of mutants, and a notice that counts the rest.
/// Under `--known`, only new mutants get warnings.
pub(crate) fn annotations(report: &Report) -> String {
    let groups: Vec<Vec<&Entry>> = ADVICE
        .iter()
        .flat_map(|(verdict, _)| wording::groups(report, *verdict))
        .filter(|group| !report.is_known(group[0]))
        .collect();
    let (shown, hidden) = groups.split_at(groups.len().min(MAX_WARNINGS));
    let mut text: String = shown.iter().map(|group| warning(report, group)).collect();
    if !hidden.is_empty() {
        let more = count(hidden.iter().map(Vec::len).sum(), "more mutant");
        text += &format!(
            "::notice title=Mantic::GitHub has no room for {more}; see the job summary or report.html.\n"
        );
    }
    let known = report.uncaught().filter(|it| report.is_known(it)).count();
    if known > 0 {
        let known = count(known, "known mutant");
        text += &format!("::notice title=Mantic::No warning is shown for {known}.\n");
    }
    text
}

fn warning(report: &Report, group: &[&Entry]) -> String {
    let first = group[0];
    let path = report.path_of(&first.file);
    let mut place = format!("file={},line={}", property(&path), first.line);
    // Columns are allowed only within one line. The first line is enough to find a whole body.
    if first.end_line == first.line {
        place += &format!(",col={},endColumn={}", first.column, first.end_column);
    }
    let title = property(&format!(
        "{} in {}",
        count(group.len(), &format!("{} mutant", wording::standing(first))),
        visible(first.function.as_ref().unwrap_or(&first.file))
    ));
    format!(
        "::warning {place},title={title}::{}\n",
        data(&message(group))
    )
}

fn message(group: &[&Entry]) -> String {
    let named = &group[..group.len().min(MAX_NAMED_MUTANTS)];
    let label = |entry: &&Entry| format!("{} [{}]", entry.action(), entry.id);
    let mut lines: Vec<String> = named.iter().map(label).collect();
    if group.len() > named.len() {
        lines.push(format!("and {} more", group.len() - named.len()));
    }
    lines.extend(wording::tests_involved(group[0]));
    for remedy in named.iter().filter_map(|entry| wording::remedy(entry)) {
        if !lines.contains(&remedy) {
            lines.push(remedy);
        }
    }
    let lines: Vec<String> = lines.iter().map(|line| visible(line)).collect();
    lines.join("\n").chars().take(MAX_MESSAGE_LENGTH).collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
