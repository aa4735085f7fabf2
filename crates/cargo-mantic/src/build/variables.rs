//! A process's environment, in a form that can go in a file without the user's secrets.
//!
//! Only what differs from the audit's own environment is written. The audit adds the rest back.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::digest;

/// Holds a hash of each of the audit's variables.
pub(super) const INHERITED_VARIABLE: &str = "MANTIC_INHERITED";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Variables {
    changed: Vec<(OsString, OsString)>,
    /// The hashes of the names of those that are as in the audit.
    inherited: BTreeSet<u64>,
}

/// In the audit, the value of [`INHERITED_VARIABLE`] for its children.
pub(super) fn fingerprints() -> String {
    let hashes = env::vars_os().map(|(name, value)| hash(&[&name, &value]).to_string());
    Vec::from_iter(hashes).join(",")
}

/// In a child of the audit, the value of `name` unless the audit has passed it on unchanged.
pub(super) fn set_by_cargo(name: &str) -> Option<OsString> {
    let known = env::var(INHERITED_VARIABLE).unwrap_or_default();
    env::var_os(name).filter(|value| {
        let own = hash(&[name.as_ref(), value]).to_string();
        known.split(',').all(|it| it != own)
    })
}

impl Variables {
    /// In a child of the audit.
    pub(super) fn new(all: impl IntoIterator<Item = (OsString, OsString)>) -> Result<Variables> {
        let known = env::var(INHERITED_VARIABLE).context(INHERITED_VARIABLE)?;
        let known: BTreeSet<u64> = known.split(',').filter_map(|it| it.parse().ok()).collect();
        let (inherited, changed): (Vec<_>, Vec<_>) = all
            .into_iter()
            .filter(|(name, _)| name != INHERITED_VARIABLE)
            .partition(|(name, value)| known.contains(&hash(&[name, value])));
        Ok(Variables {
            changed,
            inherited: inherited.iter().map(|(name, _)| hash(&[name])).collect(),
        })
    }

    /// In the audit.
    pub(crate) fn all(&self) -> Vec<(OsString, OsString)> {
        let inherited = env::vars_os().filter(|(name, _)| self.inherited.contains(&hash(&[name])));
        inherited.chain(self.changed.iter().cloned()).collect()
    }
}

fn hash(parts: &[&OsStr]) -> u64 {
    digest::number(&Vec::from_iter(
        parts.iter().map(|part| part.as_encoded_bytes()),
    ))
}
