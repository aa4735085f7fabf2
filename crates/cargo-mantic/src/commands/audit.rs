//! `cargo mantic audit`.

use std::time::Instant;

use anyhow::Result;

use super::finish;
use crate::audit::{self, Session};
use crate::cli::{AuditArgs, GlobalArgs};
use crate::exit::Exit;
use crate::model::Exclusion;
use crate::process::Mode;
use crate::project::{Settings, Shard};
use crate::terminal;

pub(super) fn run(global: &GlobalArgs, arguments: AuditArgs) -> Result<Exit> {
    let started = Instant::now();
    let workspace = global.workspace()?;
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
        global.results_folder(&workspace),
    )?;
    if arguments.list {
        return list(&session, arguments.shard);
    }
    let folder = global.prepare_output(&workspace)?;
    let report = audit::report(&session, arguments.shard)?;
    finish::write_and_summarise(report, global, &folder, &arguments.threshold, started)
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
