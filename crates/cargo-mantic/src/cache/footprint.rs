//! What some runs have used, beyond their programs' outlines.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::exec::Touch;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footprint {
    /// The regions of the functions that were entered.
    pub regions: BTreeSet<u16>,
    pub touches: BTreeSet<Touch>,
    /// Whether they reached something that cannot be checked again, such as a server.
    pub is_opaque: bool,
}

impl Footprint {
    /// Adds the part of `other` that is not in `known`.
    pub(crate) fn add(&mut self, other: Footprint, known: &Footprint) {
        self.regions
            .extend(other.regions.difference(&known.regions));
        self.touches
            .extend(other.touches.difference(&known.touches).cloned());
        self.is_opaque |= other.is_opaque;
    }
}
