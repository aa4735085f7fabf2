//! The mutants that an audit would test.

use anyhow::Result;

use super::session::Session;
use super::shard;
use super::warnings::Warnings;
use crate::build::{BuildKind, Catalog};
use crate::events;
use crate::mutate::Operator;
use crate::project::Shard;

/// With `compiles`, the mutants that do not compile are known to be unviable.
pub(crate) fn list(session: &Session<'_>, shard: Option<Shard>, compiles: bool) -> Result<Catalog> {
    if session.has_empty_diff() {
        return Ok(Catalog::default());
    }
    // Only a real build shows the types of stored values, and which mutants a shard must run.
    let has_perturb = session.options().operators.contains(&Operator::Perturb);
    let kind = if compiles || shard.is_some() || has_perturb {
        BuildKind::Compiled
    } else {
        BuildKind::List
    };
    let (build, _) = session.build(&mut session.builder()?, kind, &mut Warnings::default())?;
    for gap in &build.catalog.gaps {
        events::warning(&format!("no mutants at {gap}"));
    }
    let mut catalog = build.catalog;
    if let Some(shard) = shard {
        shard::keep_share(&mut catalog.mutants, shard);
    }
    Ok(catalog)
}
