//! Deals the mutants out to shards.
//!
//! Every shard must arrive at the same deal on its own machine, so nothing that is measured can
//! go into it. Neighbouring mutants cost about the same, and each shard gets one of every few.

use std::collections::BTreeMap;

use mantic::{ensures, requires};

use super::session::Session;
use crate::digest::{self, digest};
use crate::files;
use crate::model::Exclusion;
use crate::mutate::Mutant;
use crate::project::{Cargo, Shard};
use crate::report::Part;
use crate::run::Profile;

/// Leaves only the mutants that fall to `shard`. Returns the indexes that they had.
pub(super) fn keep_share(mutants: &mut Vec<(u32, Mutant)>, shard: Shard) -> Vec<usize> {
    let places = deal(mutants, shard);
    *mutants = places.iter().map(|&place| mutants[place].clone()).collect();
    places
}

#[requires(shard.index < shard.count)]
#[ensures(ret.is_sorted_by(|a, b| a < b), "no mutant is dealt twice")]
fn deal(mutants: &[(u32, Mutant)], shard: Shard) -> Vec<usize> {
    // One that needs a build costs a thousand times the usual, and one that is not run, nothing.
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

/// As [`keep_share`], but returns all that `merge` needs to know.
pub(super) fn take_part(
    shard: Shard,
    session: &Session<'_>,
    mutants: &mut Vec<(u32, Mutant)>,
    tests: &[Profile],
) -> Part {
    let options = session.options();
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
        .map(|(_, mutant)| format!("{} {:?}", mutant.id, mutant.exclusion));
    let tests = tests.iter().map(|profile| profile.test.name.clone());
    let settings = (
        Cargo::build_flags(options),
        options.matrix,
        options.compile_time,
        options.timeout,
    );
    let audit = [
        ("version of Mantic", env!("CARGO_PKG_VERSION").to_owned()),
        ("files", digest(&sources.collect::<Vec<String>>())),
        ("options", digest(&[format!("{settings:?}")])),
        ("set of mutants", digest(&ids.collect::<Vec<String>>())),
        ("set of tests", digest(&tests.collect::<Vec<String>>())),
    ];
    Part {
        index: shard.index,
        count: shard.count,
        audit: audit.map(|(what, hash)| (what.to_owned(), hash)).into(),
        places: keep_share(mutants, shard),
    }
}
