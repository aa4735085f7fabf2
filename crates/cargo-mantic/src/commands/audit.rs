//! `cargo mantic audit`.

use std::time::Instant;

use anyhow::Result;

use super::ending;
use crate::audit::Session;
use crate::build::Goal;
use crate::cli::{AuditArgs, Place};
use crate::exit::Exit;
use crate::mutate::{Obstacle, Operator};
use crate::terminal;

pub(super) fn run(place: &Place, arguments: AuditArgs) -> Result<Exit> {
    let started = Instant::now();
    let workspace = place.workspace()?;
    let session = Session::open(&workspace, arguments.options)?;
    if arguments.list {
        return list(&session);
    }
    let folder = place.prepare_output(&workspace)?;
    let report = session.audit(&session.builder()?)?.report;
    ending::conclude(report, &folder, &arguments.gate, started)
}

/// Prints names alone, as cargo-mutants does, unless a person is reading.
fn list(session: &Session<'_>) -> Result<Exit> {
    // Only a real build shows what types the stored values have.
    let needs_types = session.options().operators.contains(&Operator::Perturb);
    let goal = if needs_types {
        Goal::Instrumented
    } else {
        Goal::List
    };
    let built = session.build(&session.builder()?, goal)?;
    let mut text = String::new();
    for (_, mutant) in &built.catalog.mutants {
        if !matches!(mutant.obstacle, Some(Obstacle::Suppressed(_))) {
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
