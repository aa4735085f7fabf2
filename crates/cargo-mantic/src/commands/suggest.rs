//! `cargo mantic suggest`.

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::audit::{self, Session};
use crate::cli::{GlobalArgs, SuggestArgs};
use crate::events;
use crate::exit::Exit;
use crate::project::{Settings, Workspace, replace_all};
use crate::report;
use crate::suggest::{self, Advice};
use crate::terminal;

pub(super) fn run(global: &GlobalArgs, arguments: SuggestArgs) -> Result<Exit> {
    let workspace = global.workspace()?;
    let session = Session::open(
        &workspace,
        Settings::load(workspace.root(), arguments.options)?,
        global.sandbox_mode(),
        global.results_folder(&workspace),
    )?;
    let folder = global.prepare_output(&workspace)?;
    let mut builder = session.builder()?;
    let audit_result = audit::run(&session, &mut builder, None)?;
    report::write_all(&audit_result.report, &folder)?;
    let advice = suggest::advise(&session, &mut builder, &audit_result, arguments.inner)?;
    advice.found.save(&folder)?;
    // The page now has suggestions to show.
    report::write_page(&audit_result.report, &folder)?;

    terminal::note(&advice.summary(arguments.inner));
    let lacking = packages_without_the_library(&workspace, &advice);
    let remedy: Vec<String> = lacking
        .iter()
        .map(|package| format!("cargo add --dev mantic -p {package}"))
        .collect();
    let remedy = format!(
        "inner oracles need the `mantic` library in the tests; add it with `{}`",
        remedy.join("; ")
    );
    if !arguments.write {
        for change in &advice.changes {
            terminal::print_exactly(&report::file_patch(
                &change.file,
                &change.before,
                &change.after,
            ));
        }
        if !lacking.is_empty() {
            events::warning(&remedy);
        }
        if !advice.changes.is_empty() {
            events::status(
                "Next",
                "these pin what the code does today; review them, and add them with --write",
            );
        }
    } else if !lacking.is_empty() {
        return Err(Exit::BadInput.error(format!("nothing was written, because {remedy}")));
    } else {
        let mut changes: Vec<(Utf8PathBuf, &str, &str)> = Vec::new();
        for change in &advice.changes {
            changes.push((
                workspace.root().join(&change.file),
                &change.before,
                &change.after,
            ));
        }
        replace_all(&changes, session.scratch.sandbox.undo_log())
            .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        for change in &advice.changes {
            events::status("Changed", &change.file);
        }
    }
    Ok(Exit::Clean)
}

/// The packages whose tests would get inner oracles, and could not compile them.
fn packages_without_the_library<'a>(workspace: &'a Workspace, advice: &Advice) -> Vec<&'a str> {
    let packages = workspace.metadata.packages.iter();
    let lacking = packages.filter(|package| {
        package
            .dependencies
            .iter()
            .all(|dependency| dependency.name != "mantic")
    });
    lacking
        .map(|package| package.name.as_str())
        .filter(|name| advice.packages_with_inner_oracles.contains(*name))
        .collect()
}
