//! `cargo mantic show`.

use anyhow::Result;

use crate::cli::{GlobalArgs, ShowArgs};
use crate::events;
use crate::exit::Exit;
use crate::files;
use crate::report::{self, Entry, Report};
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
    let entry = find(&report, &arguments.id)?;
    if let Some(workspace) = workspace
        && let Ok(present) = files::read(workspace.root().join(&entry.file))
        && report
            .sources
            .get(&entry.file)
            .is_some_and(|audited| *audited != present)
    {
        events::warning(&format!(
            "{} has changed since the audit; this is the audited text",
            entry.file
        ));
    }
    if arguments.diff {
        let lacking = || {
            Exit::BadInput.error(format!(
                "the report lacks the text of {}; run `cargo mantic` again",
                entry.file
            ))
        };
        terminal::print_exactly(&report::patch(&report, entry).ok_or_else(lacking)?);
    } else {
        terminal::print(&report::explain(&report, entry));
    }
    Ok(Exit::Clean)
}

fn find<'a>(report: &'a Report, id: &str) -> Result<&'a Entry> {
    let matching: Vec<&Entry> = report
        .mutants
        .iter()
        .filter(|entry| entry.id.starts_with(id) || entry.former_id.as_deref() == Some(id))
        .collect();
    match matching.as_slice() {
        [entry] => Ok(entry),
        [] => Err(Exit::BadInput.error(format!(
            "the last audit has no mutant `{id}`; `cargo mantic --list` shows the ids"
        ))),
        several => Err(Exit::BadInput.error(format!(
            "{} ids start with `{id}`; give more of it",
            several.len()
        ))),
    }
}
