//! `cargo mantic locate`.

use anyhow::Result;

use crate::audit::{self, Session};
use crate::cli::{GlobalArgs, LocateArgs};
use crate::exit::Exit;
use crate::locate::{self, Located};
use crate::project::Settings;
use crate::{diff, events, files, terminal};

pub(super) fn run(global: &GlobalArgs, arguments: LocateArgs) -> Result<Exit> {
    let workspace = global.workspace()?;
    let mut settings = Settings::load(workspace.root(), arguments.options)?;
    let options = &mut settings.options;
    // A diff is evidence here. It takes no mutant away, since a change can expose an older fault.
    let changed = diff::touched_lines(&workspace, options)?.unwrap_or_default();
    (options.since, options.in_diff) = (None, None);
    let session = Session::open(
        &workspace,
        settings,
        global.sandbox_mode(),
        global.results_folder(&workspace),
    )?
    .expecting_failures();
    let path = global.prepare_output(&workspace)?.join("located.json");
    // A failed build has the same exit code as a failing test, and must not leave old places behind.
    files::remove(&path)?;

    let part = arguments.filter.unwrap_or_default();
    let diagnosis = audit::diagnose(&session, &part)?;
    let located = locate::rank(&diagnosis, &changed);
    files::write_pretty_json(&path, &located)?;
    for left_out in &located.left_out {
        events::warning(&format!(
            "`{}` is left out: {}",
            left_out.test, left_out.reason
        ));
    }
    if !diagnosis.findings.has_failure() {
        let among = match part.as_str() {
            "" => String::new(),
            part => format!(" among those with `{part}` in their names"),
        };
        events::status(
            "Finished",
            &format!("no test fails{among}, so there is no fault to locate"),
        );
        return Ok(Exit::Clean);
    }
    let read = |file: &str| files::read(session.scratch.tree.join(file)).ok();
    terminal::print(&locate::listing(&located, read));
    if let Some(note) = note(&located) {
        events::status("Note", note);
    }
    events::status("Finished", &format!("all places are in {path}"));
    Ok(Exit::Baseline)
}

fn note(located: &Located) -> Option<&'static str> {
    if !located.repairs.is_empty() {
        return Some(
            "the tests pass with a repair, but it may only hide the fault; nothing was applied",
        );
    }
    let has_several_causes = located.failures.iter().any(|failure| failure.cause > 1);
    has_several_causes.then_some("to look for a repair of one cause, give its test as FILTER")
}
