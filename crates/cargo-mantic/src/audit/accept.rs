//! Skips the mutants that the user has accepted, and says when an id matches none.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::build::Catalog;
use crate::files;
use crate::model::Exclusion;
use crate::mutate::Mutant;
use crate::project::{Accepted, Layout};

const MEANINGS_FILE: &str = "former-ids.json";

/// Tells which mutant an accepted id stands for.
#[derive(Debug)]
pub(crate) struct AcceptedIds {
    /// An edit can pass a former id on to another mutant, so what it meant at first is remembered.
    meanings: BTreeMap<String, String>,
}

impl AcceptedIds {
    pub(crate) fn load(layout: &Layout) -> AcceptedIds {
        let meanings = files::read_json(layout.state(MEANINGS_FILE)).unwrap_or_default();
        AcceptedIds { meanings }
    }

    pub(crate) fn means(&self, id: &str, mutant: &Mutant) -> bool {
        match self.meanings.get(id) {
            Some(meaning) => mutant.id == *meaning,
            None => mutant.id == id || mutant.former_id.as_deref() == Some(id),
        }
    }
}

/// `is_whole` says that `catalog` covers every package.
pub(super) fn apply(
    catalog: &mut Catalog,
    accepted: &[Accepted],
    layout: &Layout,
    is_whole: bool,
) -> Result<()> {
    let mut ids = AcceptedIds::load(layout);
    let known_count = ids.meanings.len();
    for Accepted { id, reason } in accepted {
        let mut mutants = catalog.mutants.iter_mut().map(|(_, mutant)| mutant);
        let Some(mutant) = mutants.find(|mutant| ids.means(id, mutant)) else {
            let scope = match is_whole {
                true => "; if its code is gone, `cargo mantic accept --prune` removes it",
                false => " of these packages",
            };
            let warning = format!("the accepted id `{id}` matches no mutant{scope}");
            catalog.warnings.insert(warning);
            continue;
        };
        mutant.exclusion = Some(Exclusion::Suppressed(reason.clone()));
        if mutant.id != *id {
            ids.meanings.insert(id.clone(), mutant.id.clone());
            catalog.warnings.insert(format!(
                "the accepted id `{id}` is of an older kind; `cargo mantic accept --prune` replaces \
                 it with `{}`, which always means {}",
                mutant.id,
                mutant.name(),
            ));
        }
    }
    if ids.meanings.len() > known_count {
        files::write_json(layout.state(MEANINGS_FILE), &ids.meanings)?;
    }
    Ok(())
}
