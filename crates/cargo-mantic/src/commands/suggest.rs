//! `cargo mantic suggest`.

use anyhow::Result;

use crate::audit::{self, Session};
use crate::cli::{GlobalArgs, SuggestArgs};
use crate::events;
use crate::exit::Exit;
use crate::project::{Settings, replace_all};
use crate::report;
use crate::suggest;
use crate::terminal;

pub(super) fn run(global: &GlobalArgs, arguments: SuggestArgs) -> Result<Exit> {
    let workspace = global.workspace()?;
    let session = Session::open(
        &workspace,
        Settings::load(workspace.root(), arguments.options)?,
        global.sandbox_mode(),
        global.results_folder(&workspace),
    )?;
    if arguments.inner {
        check_library(&session, arguments.write)?;
    }
    let folder = global.prepare_output(&workspace)?;
    let mut builder = session.builder()?;
    let audit_result = audit::run(&session, &mut builder, None)?;
    report::write_all(&audit_result.report, &folder)?;
    let advice = suggest::advise(&session, &mut builder, &audit_result, arguments.inner)?;
    advice.found.save(&folder)?;
    // The page now has suggestions to show.
    report::write_page(&audit_result.report, &folder)?;

    let changes = &advice.changes.0;
    if !arguments.write {
        for (file, change) in changes {
            terminal::print_exactly(&report::file_patch(
                file,
                change.before.as_deref(),
                &change.after,
            ));
        }
    }
    terminal::note(&advice.summary());
    if arguments.write {
        let texts = changes.iter().map(|(file, it)| {
            (
                workspace.root().join(file),
                it.before.as_deref(),
                it.after.as_str(),
            )
        });
        replace_all(&Vec::from_iter(texts), session.scratch.sandbox.undo_log())
            .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        for (file, change) in changes {
            events::status(
                if change.before.is_some() {
                    "Changed"
                } else {
                    "Created"
                },
                file,
            );
        }
    }
    if !changes.is_empty() {
        let then = if arguments.write {
            ""
        } else {
            ", and add them with --write"
        };
        events::status(
            "Next",
            &format!("these pin what the code does today, which may be wrong; review them{then}"),
        );
    }
    Ok(Exit::Clean)
}

/// Says before any work that some tests could not compile an inner oracle.
fn check_library(session: &Session<'_>, is_to_write: bool) -> Result<()> {
    let lacking = session
        .tested_packages()
        .iter()
        .filter(|package| package.dependencies.iter().all(|it| it.name != "mantic"));
    let commands =
        Vec::from_iter(lacking.map(|it| format!("cargo add --dev mantic -p {}", it.name)));
    let problem = format!(
        "inner oracles need the `mantic` library in the tests; add it with `{}`",
        commands.join("; ")
    );
    match (commands.is_empty(), is_to_write) {
        (true, _) => {}
        (false, true) => return Err(Exit::BadInput.error(problem)),
        (false, false) => events::warning(&problem),
    }
    Ok(())
}
