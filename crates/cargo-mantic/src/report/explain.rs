//! Why one mutant has its verdict.

use super::format::{Entry, Report};
use super::snippet::{self, printable};
use super::wording;

pub(crate) fn explain(report: &Report, entry: &Entry) -> String {
    let labels = [(entry, entry.action().to_owned())];
    let mut text = snippet::render(
        report,
        entry.verdict.name(),
        entry.description(),
        &labels,
        &[],
    );
    let mut lines = vec![String::new()];
    lines.extend(wording::account(entry, entry.known_tests()));
    if let Some(remedy) = wording::remedy(entry) {
        let id = &entry.id;
        lines.extend([
            String::new(),
            remedy,
            format!("To try it in the real source: cargo mantic show {id} --diff | patch -p1"),
            "If it is harmless, say so in .cargo/mantic.toml:".to_owned(),
            format!("    accept = [{{ id = \"{id}\", reason = \"...\" }}]"),
        ]);
    }
    for line in lines {
        text += &printable(&line);
        text.push('\n');
    }
    text
}
