//! `cargo mantic audit`.

use std::time::Instant;

use anyhow::Result;

use super::finish::Ending;
use crate::audit::{self, Session};
use crate::cli::{AuditArgs, GlobalArgs};
use crate::exit::Exit;
use crate::model::Exclusion;
use crate::process::{self, Mode};
use crate::project::{Settings, Shard};
use crate::{terminal, timings};

pub(super) fn run(global: &GlobalArgs, arguments: AuditArgs) -> Result<Exit> {
    let started = Instant::now();
    let workspace = global.workspace()?;
    let results = global.results_folder(&workspace);
    let ending = Ending::prepare(global, &arguments.gate, &results, started)?;
    // A list runs no mutant.
    let mode = if arguments.list {
        Mode::Off
    } else {
        global.sandbox_mode()
    };
    let session = Session::open(
        &workspace,
        Settings::load(workspace.root(), arguments.options)?,
        mode,
        results.clone(),
    )?;
    if arguments.list {
        return list(&session, arguments.shard);
    }
    global.prepare_output(&workspace)?;
    if let Some(deadline) = arguments.max_time.and_then(|it| started.checked_add(it)) {
        process::set_deadline(deadline);
    }
    let report = audit::report(&session, arguments.shard).map_err(|error| {
        if Exit::of(&error) == Exit::Interrupted && !process::is_signalled() {
            return Exit::NotJudged.error("--max-time ran out before any mutant could be tested");
        }
        error
    })?;
    let exit = ending.write_and_summarise(report)?;
    if arguments.timings {
        terminal::print(&timings::table(started.elapsed()));
    }
    if process::is_signalled() {
        return Err(Exit::Interrupted.error("interrupted"));
    }
    Ok(exit)
}

/// Prints names alone, as cargo-mutants does, unless a person is reading.
fn list(session: &Session<'_>, shard: Option<Shard>) -> Result<Exit> {
    let mut text = String::new();
    for (_, mutant) in audit::list(session, shard, false)?.mutants {
        if !matches!(mutant.exclusion, Some(Exclusion::Suppressed(_))) {
            let id = if terminal::is_interactive() {
                format!("{} ", mutant.id)
            } else {
                String::new()
            };
            text += &format!("{id}{}\n", mutant.name());
        }
    }
    terminal::print(&text);
    Ok(Exit::Clean)
}
