//! Why one mutant has its verdict.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use crate::terminal::count;
use crate::verdict::{Infection, Verdict};

pub(crate) fn story(report: &Report, entry: &Entry) -> String {
    let labels = [(entry, entry.action().to_owned())];
    let mut text = snippet::render(
        report,
        entry.verdict.name(),
        entry.description(),
        &labels,
        &[],
    );
    let mut lines = vec![String::new(), explanation(entry)];
    for catch in &entry.caught_by {
        let message = catch
            .message
            .as_ref()
            .map_or(String::new(), |message| format!(": {message}"));
        lines.push(format!(
            "    {} ({}{message})",
            catch.test,
            catch.oracle.name()
        ));
    }
    if entry.verdict != Verdict::Caught {
        let tests = entry.reached_by.as_ref().unwrap_or(&entry.sample_tests);
        lines.extend(tests.iter().map(|test| format!("    {test}")));
        if entry.verdict.is_survivor() && entry.test_count > tests.len() {
            lines.push(format!("    and {} more", entry.test_count - tests.len()));
        }
    }
    lines.extend(
        entry
            .reason
            .as_ref()
            .map(|reason| format!("Reason: {reason}")),
    );
    lines.extend(advice(entry));
    for line in lines {
        text += &printable(&line);
        text.push('\n');
    }
    text
}

fn explanation(entry: &Entry) -> String {
    let tests = count(entry.test_count, "test");
    match (entry.verdict, entry.infection) {
        (Verdict::Caught, _) => "It is caught by:".to_owned(),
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
        (Verdict::Skipped, _) => "It was not tested, and is not scored.".to_owned(),
    }
}

fn advice(entry: &Entry) -> Vec<String> {
    let id = &entry.id;
    let remedy = match (entry.verdict, &entry.needs) {
        (Verdict::Unnoticed, _) => "Add an assertion on what this code computes.".to_owned(),
        (Verdict::Uninfected, Some(input)) => format!("Add {input}."),
        (Verdict::Uninfected, None) => "Add an input on which it changes a value.".to_owned(),
        (Verdict::Unreached, _) => "Add a test that runs this code.".to_owned(),
        (Verdict::Timeout, _) => "If the test is only slow, raise --timeout.".to_owned(),
        _ => return Vec::new(),
    };
    vec![
        String::new(),
        remedy,
        format!("To try it in the real source: cargo mantic show {id} --diff | patch -p1"),
        "If it is harmless, say so in .cargo/mantic.toml:".to_owned(),
        format!("    accept = [{{ id = \"{id}\", reason = \"...\" }}]"),
    ]
}
