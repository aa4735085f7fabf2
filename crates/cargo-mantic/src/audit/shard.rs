//! Assigns the mutants to shards.
//!
//! Every shard must arrive at the same assignment on its own machine, so nothing that is measured can
//! go into it. Neighbouring mutants cost about the same, and each shard gets one of every few.

use std::collections::BTreeMap;

use anyhow::Result;
use mantic::{ensures, requires};

use super::keys;
use super::session::Session;
use crate::digest::{self, digest};
use crate::files;
use crate::model::{Exclusion, Slot, TestBaseline};
use crate::mutate::Mutant;
use crate::project::Shard;
use crate::report::Part;

/// Leaves only the mutants that fall to `shard`. Returns the indexes that they had.
pub(super) fn keep_share(mutants: &mut Vec<(Slot, Mutant)>, shard: Shard) -> Vec<usize> {
    let places = assign(mutants, shard);
    *mutants = places.iter().map(|&place| mutants[place].clone()).collect();
    places
}

#[requires(shard.index < shard.count)]
#[ensures(ret.is_sorted_by(|a, b| a < b), "no mutant is assigned twice")]
fn assign(mutants: &[(Slot, Mutant)], shard: Shard) -> Vec<usize> {
    // A mutant that needs its own build costs a thousand times the usual, and one not run, nothing.
    let mut kinds: BTreeMap<Option<&Exclusion>, Vec<usize>> = BTreeMap::new();
    for (place, (_, mutant)) in mutants.iter().enumerate() {
        kinds
            .entry(mutant.exclusion.as_ref())
            .or_default()
            .push(place);
    }
    let mut share: Vec<usize> = Vec::new();
    for round in kinds.values().flat_map(|kind| kind.chunks(shard.count)) {
        // In plain turns, one shard might get the hardest mutant of every comparison.
        let first = digest::number(&[&mutants[round[0]].1.id]) % shard.count as u64;
        share.extend(round.get((first as usize + shard.index) % shard.count));
    }
    share.sort();
    share
}

/// Does what [`keep_share`] does, and returns all that `merge` needs to know.
pub(super) fn shard_info<'t>(
    shard: Shard,
    session: &Session<'_>,
    mutants: &mut Vec<(Slot, Mutant)>,
    tests: impl IntoIterator<Item = &'t TestBaseline>,
) -> Result<Part> {
    let scratch = &session.scratch;
    let sources = scratch
        .files
        .iter()
        .filter(|file| file.extension() == Some("rs") || file.ends_with("Cargo.toml"));
    let sources = sources.flat_map(|file| {
        [
            files::without_dots(file),
            files::read_output(scratch.tree.join(file)).unwrap_or_default(),
        ]
    });
    let ids = mutants
        .iter()
        .map(|(_, mutant)| (&mutant.id, &mutant.exclusion));
    let tests = tests.into_iter().map(|test| test.id.name());
    let audit = [
        ("version of Mantic", env!("CARGO_PKG_VERSION").to_owned()),
        ("files", digest(&Vec::from_iter(sources))),
        ("options", keys::of_shards(session.options())?),
        ("set of mutants", digest::of_value(&Vec::from_iter(ids))?),
        ("set of tests", digest(&Vec::from_iter(tests))),
    ];
    Ok(Part {
        index: shard.index,
        count: shard.count,
        audit: audit.map(|(what, hash)| (what.to_owned(), hash)).into(),
        places: keep_share(mutants, shard),
    })
}
