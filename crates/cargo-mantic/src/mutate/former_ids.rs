//! The ids of release 0.1.0, which users have stored: a hash of how many places have been mutated
//! before the mutant in its item.
//!
//! Only the places that the release had may be counted, or a stored id would come to mean another
//! mutant. `tests/formats/ids-1.txt` holds this.

use std::collections::HashMap;
use std::ops::Range;

use super::ids::ID_LENGTH;
use super::mutant::Operator;
use super::proposal::{Candidate, Mutation};
use crate::digest::digest;

#[derive(Debug, Default)]
pub(super) struct FormerIds {
    /// For each item's path, how many places have been mutated in it. The places of `perturb` are
    /// counted apart.
    places: HashMap<(String, bool), usize>,
}

impl FormerIds {
    /// The ids of the mutations of one proposal. Those of later operators come last, and have none.
    pub(super) fn next(&mut self, at: Candidate<'_>, mutations: &[Mutation]) -> Vec<String> {
        let item = at.scope.item_path();
        let mut previous: Option<&Range<usize>> = None;
        let mut ids = Vec::new();
        for mutation in mutations
            .iter()
            .filter(|it| it.operator.is_in_first_release())
        {
            let is_perturb = mutation.operator == Operator::Perturb;
            let count = self.places.entry((item.clone(), is_perturb)).or_default();
            *count += usize::from(previous.replace(&mutation.range) != Some(&mutation.range));
            let place = [at.file.package, at.file.name, &item, &count.to_string()];
            let change: &[&str] = if is_perturb {
                &["perturb", &mutation.action]
            } else {
                &[&mutation.replacement]
            };
            ids.push(digest(&[&place, change].concat())[..ID_LENGTH].to_owned());
        }
        ids
    }
}
