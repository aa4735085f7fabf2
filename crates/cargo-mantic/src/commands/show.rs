//! `cargo mantic show`.

use anyhow::Result;

use crate::cli::{GlobalArgs, ShowArgs};
use crate::events;
use crate::exit::Exit;
use crate::files;
use crate::project::Workspace;
use crate::report::{self, Entry, Query, Report};
use crate::terminal;

pub(super) fn run(global: &GlobalArgs, arguments: &ShowArgs) -> Result<Exit> {
    // A report that is named can be read without its project.
    let (folder, workspace) = match &global.output {
        Some(folder) => (folder.clone(), global.workspace().ok()),
        None => {
            let workspace = global.workspace()?;
            (workspace.report_folder(), Some(workspace))
        }
    };
    let report = Report::load(&folder)?;
    let Some(word) = &arguments.mutant else {
        list(&report, None);
        return Ok(Exit::Clean);
    };
    let query = Query::parse(word);
    let entries = query.find(&report)?;
    let file = &entries[0].file;
    if workspace.is_some_and(|workspace| has_changed(&workspace, &report, file)) {
        events::warning(&format!(
            "{file} has changed since the audit; this is the audited text"
        ));
    }
    match query {
        _ if arguments.diff => terminal::print_exactly(&patch(&report, word, &entries)?),
        Query::File(_) => list(&report, Some(file)),
        _ => terminal::print(&explanation(global, &report, &entries)),
    }
    Ok(Exit::Clean)
}

fn has_changed(workspace: &Workspace, report: &Report, file: &str) -> bool {
    let present = files::read(workspace.root().join(file)).ok();
    let texts = present.as_ref().zip(report.sources.get(file));
    texts.is_some_and(|(present, audited)| present != audited)
}

fn list(report: &Report, file: Option<&str>) {
    let text = match terminal::is_interactive() {
        true => report::findings(report, file),
        false => report::plain_lines(report, file),
    };
    terminal::print(&text);
    if text.is_empty() {
        let place = file.unwrap_or("the last audit");
        events::status("Found", &format!("no survivor in {place}"));
    }
}

/// Of several mutants, only the survivors and timeouts are explained, and a list of all follows.
fn explanation(global: &GlobalArgs, report: &Report, entries: &[&Entry]) -> String {
    let explain = |entry: &Entry| report::explain(report, entry, |it| global.command_line(it));
    if let [entry] = entries {
        return explain(entry);
    }
    let uncaught = entries.iter().filter(|entry| entry.is_uncaught());
    String::from_iter(uncaught.map(|entry| explain(entry) + "\n")) + &lines(report, entries)
}

fn patch(report: &Report, word: &str, entries: &[&Entry]) -> Result<String> {
    let [entry] = entries else {
        return Err(Exit::BadInput.error(format!(
            "a patch has one mutant, and {word} has {}; give one of these ids:\n{}",
            entries.len(),
            lines(report, entries).trim_end()
        )));
    };
    report::patch(report, entry).ok_or_else(|| {
        Exit::BadInput.error(format!(
            "the report lacks the text of {}; run `cargo mantic` again",
            entry.file
        ))
    })
}

fn lines(report: &Report, entries: &[&Entry]) -> String {
    String::from_iter(entries.iter().map(|it| report::plain_line(report, it)))
}
