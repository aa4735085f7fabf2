//! The mutants that an audit would test.

use anyhow::Result;

use super::session::Session;
use super::shard;
use super::warnings::Warnings;
use crate::build::BuildKind;
use crate::events;
use crate::mutate::{Mutant, Operator};
use crate::project::Shard;

pub(crate) fn list(session: &Session<'_>, shard: Option<Shard>) -> Result<Vec<Mutant>> {
    if session.has_empty_diff() {
        return Ok(Vec::new());
    }
    // Only a real build shows the types of stored values, and which mutants a shard must run.
    let kind = if shard.is_some() || session.options().operators.contains(&Operator::Perturb) {
        BuildKind::Compiled
    } else {
        BuildKind::List
    };
    let (build, _) = session.build(&mut session.builder()?, kind, &mut Warnings::default())?;
    for gap in &build.catalog.gaps {
        events::warning(&format!("no mutants at {gap}"));
    }
    let mut mutants = build.catalog.mutants;
    if let Some(shard) = shard {
        shard::keep_share(&mut mutants, shard);
    }
    Ok(mutants.into_iter().map(|(_, mutant)| mutant).collect())
}
