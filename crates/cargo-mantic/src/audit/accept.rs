//! Skips the mutants that the user has accepted, and says when an id matches none.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::build::Catalog;
use crate::files;
use crate::model::Exclusion;
use crate::mutate::Mutant;
use crate::project::{Accepted, Layout};

/// `is_whole` says that `catalog` covers every package.
pub(super) fn apply(
    catalog: &mut Catalog,
    accepted: &[Accepted],
    layout: &Layout,
    is_whole: bool,
) -> Result<()> {
    // An edit can pass a former id on to another mutant, so what it meant at first is remembered.
    let path = layout.state("former-ids.json");
    let mut meanings: BTreeMap<String, String> = files::read_json(&path).unwrap_or_default();
    let known_count = meanings.len();
    for Accepted { id, reason } in accepted {
        let is_meant = |mutant: &&mut Mutant| match meanings.get(id) {
            Some(meaning) => mutant.id == *meaning,
            None => mutant.id == *id || mutant.former_id.as_ref() == Some(id),
        };
        let mut mutants = catalog.mutants.iter_mut().map(|(_, mutant)| mutant);
        let Some(mutant) = mutants.find(is_meant) else {
            let scope = match is_whole {
                true => "; remove it from .cargo/mantic.toml",
                false => " of these packages",
            };
            let warning = format!("the accepted id `{id}` matches no mutant{scope}");
            catalog.warnings.insert(warning);
            continue;
        };
        mutant.exclusion = Some(Exclusion::Suppressed(reason.clone()));
        if mutant.id != *id {
            meanings.insert(id.clone(), mutant.id.clone());
            catalog.warnings.insert(format!(
                "the accepted id `{id}` is of an older kind; in .cargo/mantic.toml, replace it with \
                 `{}`, which always means {}",
                mutant.id,
                mutant.name(),
            ));
        }
    }
    if meanings.len() > known_count {
        files::write_json(&path, &meanings)?;
    }
    Ok(())
}
