//! Gives each file its run of slots, the same in every crate that compiles it.
//!
//! Slots are never reused, so a crate that Cargo does not rebuild stays right.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::shared_files;
use crate::files;
use crate::project::Layout;

/// The most slots there can be. The table of the build has room for this many.
pub(super) const MAX_SLOTS: u32 = 1 << 22;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Slots {
    /// The first slot for each key, which is a hash of all that a file's mutants depend on.
    first: BTreeMap<String, u32>,
    pub used: u32,
}

impl Slots {
    pub(super) fn load(layout: &Layout) -> Result<Slots> {
        let path = shared_files::slots(layout);
        if path.exists() {
            files::read_json(path)
        } else {
            Ok(Slots::default())
        }
    }

    /// The first slot for each of `requests`, which are (a key, a number of mutants).
    pub(super) fn reserve(layout: &Layout, requests: &[(String, usize)]) -> Result<Vec<u32>> {
        let _lock = files::lock(shared_files::slots(layout).with_extension("lock"))?;
        let mut slots = Slots::load(layout)?;
        let mut granted = Vec::new();
        for (key, count) in requests {
            if !slots.first.contains_key(key) {
                ensure!(
                    slots.used as usize + count <= MAX_SLOTS as usize,
                    "there are more than {MAX_SLOTS} mutants"
                );
                slots.first.insert(key.clone(), slots.used);
                slots.used += *count as u32;
            }
            granted.push(slots.first[key]);
        }
        files::write_json(shared_files::slots(layout), &slots)?;
        Ok(granted)
    }
}
