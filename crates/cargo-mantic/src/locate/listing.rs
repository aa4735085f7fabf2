//! The failures, their likeliest places and the repairs, as text for people.

use super::format::{FailedTest, Located, Place};
use crate::model::Oracle;
use crate::report::{printable, source_snippet};
use crate::secrets;
use crate::terminal::BOLD;
use crate::text::count;

/// The most causes that are shown, and the most tests and places of each.
const SHOWN: usize = 5;

const NO_PLACE: &str = "\nNo code with mutants is reached, so look at the test itself, its data, \
                        and the constants that it reads.\n";

/// `read` gives the text of a file of the workspace.
pub(crate) fn listing(located: &Located, read: impl Fn(&str) -> Option<String>) -> String {
    let causes: Vec<&[FailedTest]> = located
        .failures
        .chunk_by(|a, b| a.cause == b.cause)
        .collect();
    let mut text = String::new();
    for failures in causes.iter().take(SHOWN) {
        let cause = failures[0].cause;
        text.push('\n');
        if causes.len() > 1 {
            text += &format!("{BOLD}Cause {cause} of {}{BOLD:#}\n", causes.len());
        }
        text += &failure_lines(failures);
        let places = located.places.iter().filter(|it| it.cause == cause);
        let places: Vec<&Place> = places.take(SHOWN).collect();
        if places.is_empty() {
            text += NO_PLACE;
        }
        for (rank, place) in (1..).zip(places) {
            text.push('\n');
            text += &snippet(rank, place, &read(&place.file).unwrap_or_default());
        }
    }
    if causes.len() > SHOWN {
        let hidden = count(causes.len() - SHOWN, "more cause");
        text += &format!("\nlocated.json has {hidden}.\n");
    }
    for repair in &located.repairs {
        let name = printable(&repair.name);
        text += &format!("\n{BOLD}possible repair{BOLD:#}: {name}\n");
        // A line keeps its tabs, so that the patch can be copied from here.
        let is_shown = |letter: &char| !letter.is_control() || matches!(letter, '\t' | '\n');
        text.extend(repair.patch.chars().filter(is_shown));
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

fn failure_lines(failures: &[FailedTest]) -> String {
    let lines: String = failures.iter().take(SHOWN).map(failure_line).collect();
    match failures.len().saturating_sub(SHOWN) {
        0 => lines,
        more => format!("{lines}and {}\n", count(more, "more failing test")),
    }
}

fn failure_line(failure: &FailedTest) -> String {
    let how = match (&failure.message, failure.oracle) {
        (Some(message), _) => message,
        (None, Oracle::Hang) => "it does not end",
        (None, Oracle::Crash) => "it crashes",
        (None, _) => "it fails without a panic",
    };
    let line = printable(&format!("{}: {how}", failure.test));
    format!("{BOLD}failed{BOLD:#} {line}\n")
}

fn snippet(rank: usize, place: &Place, source: &str) -> String {
    // Masking comes before a long line is cut, and goes by lines so that they keep their numbers.
    let lines = source.split_inclusive('\n').take(place.line);
    let source: String = lines.map(secrets::mask).collect();
    let line = source
        .lines()
        .nth(place.line.saturating_sub(1))
        .unwrap_or_default();
    let code = line.trim_start_matches('\u{feff}').trim();
    let (kind, title) = (format!("place {rank}"), printable(&place.reason));
    if code.is_empty() {
        let help = format!("see {}:{}", place.file, place.line);
        return source_snippet(&kind, &title, None, &[], &[help]);
    }
    let end = source.trim_end().len();
    let label = place.function.as_ref().map(|name| format!("in `{name}`"));
    let labels = [(end - code.len()..end, label.unwrap_or_default())];
    source_snippet(&kind, &title, Some((&place.file, &source)), &labels, &[])
}
