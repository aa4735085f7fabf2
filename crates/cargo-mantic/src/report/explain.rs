//! Why one mutant has its verdict.

use super::format::{Entry, Report};
use super::outputs::RunOutput;
use super::snippet::{self, printable};
use super::wording;
use crate::verdict::Verdict;

/// `command` makes a whole command line from the words after `cargo mantic`.
pub(crate) fn explain(report: &Report, entry: &Entry, command: impl Fn(&str) -> String) -> String {
    let labels = [(entry, entry.action().to_owned())];
    let mut text = snippet::render(
        report,
        &wording::standing(entry),
        entry.description(),
        &labels,
        &[],
    );
    let mut lines = vec![String::new()];
    lines.extend(wording::explanation_lines(entry, entry.known_tests()));
    if let Some(RunOutput { test, text }) = deciding_output(report, entry) {
        lines.extend([String::new(), format!("Output of {test}:")]);
        lines.extend(
            text.lines()
                .map(|line| format!("    {line}").trim_end().to_owned()),
        );
    }
    if let Some(remedy) = wording::remedy(entry) {
        let id = &entry.id;
        lines.extend([
            String::new(),
            remedy,
            format!(
                "To try it in the real source: {} | patch -p1",
                command(&format!("show {id} --diff"))
            ),
            format!(
                "If it is harmless: {} --reason '...'",
                command(&format!("accept {id}"))
            ),
        ]);
    }
    for line in lines {
        text += &printable(&line);
        text.push('\n');
    }
    text
}

/// The stored output, unless its catch was withdrawn when shards were merged.
fn deciding_output<'a>(report: &'a Report, entry: &Entry) -> Option<&'a RunOutput> {
    let output = report.outputs.get(&entry.id)?;
    let decides = entry
        .caught_by
        .iter()
        .any(|catch| *catch.test == output.test)
        || entry.verdict == Verdict::Timeout
        || entry.refusal().is_some();
    (decides && !output.text.is_empty()).then_some(output)
}
