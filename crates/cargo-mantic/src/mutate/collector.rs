//! Turns the proposals that have passed the filters into sites, and mutants with ids.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};

use super::includes::Includes;
use super::mutant::{self, Mutant, Operator};
use super::proposal::{Candidate, Mutation, Proposal};
use super::scope::Scope;
use super::site::{EntryProbe, Site, Step};
use crate::digest::digest;

const ID_LENGTH: usize = 12;

/// All that was found in one file. The list of mutants does not depend on `cfg`, so that a mutant
/// has one slot in every build of its file.
#[derive(Debug, Default)]
pub(crate) struct FileMutants {
    pub mutants: Vec<Mutant>,
    /// The indexes of the mutants in code that this build does not compile.
    pub inactive: BTreeSet<usize>,
    /// Outer sites come before the sites inside them.
    pub sites: Vec<Site>,
    pub steps: Vec<Step>,
    pub bodies: Vec<EntryProbe>,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
    /// The `mod NAME;` declarations that the user has marked as skipped.
    pub skipped_modules: Vec<SkippedModule>,
    /// The names that compile-time code uses: (the `const fn` that uses it, if any; the name).
    pub const_uses: Vec<(Option<String>, String)>,
    pub includes: Includes,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct SkippedModule {
    /// The enclosing inline modules and then the name, or the value of `#[path]`.
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub(super) struct Collector {
    pub found: FileMutants,
    /// The lines of the skip comments that have skipped something.
    pub used_comments: BTreeSet<usize>,
    /// For each item's path, how many places have been mutated in it. The places of `perturb` are
    /// counted apart, so that turning it on changes no other mutant's id.
    places: HashMap<(String, bool), usize>,
}

impl Collector {
    pub(super) fn add(&mut self, candidate: Candidate<'_>, proposal: Proposal) {
        let (scope, first) = (candidate.scope, self.found.mutants.len());
        let mut previous: Option<Range<usize>> = None;
        for mutation in proposal.mutations {
            let is_new_place = previous.as_ref() != Some(&mutation.range);
            previous = Some(mutation.range.clone());
            let id = self.next_id(candidate, &mutation, is_new_place);
            self.add_mutant(candidate, id, mutation);
        }
        let end = self.found.mutants.len();
        if let Some(site) = scope.enclosing_site {
            self.found.sites[site].mutants.end = end;
            return;
        }
        let range = candidate.range();
        self.found.sites.push(Site {
            function: scope.function.as_ref().map_or(&range, |f| &f.range).clone(),
            range,
            probe: proposal.probe,
            mutants: first..end,
            in_const_fn: scope.in_const_fn(),
            can_switch: candidate.can_switch(),
        });
    }

    /// An id has no line number in it, so that it survives edits to other items.
    fn next_id(&mut self, at: Candidate<'_>, mutation: &Mutation, is_new_place: bool) -> String {
        let (item, is_perturb) = (at.scope.item_path(), mutation.operator == Operator::Perturb);
        let count = self.places.entry((item.clone(), is_perturb)).or_default();
        *count += usize::from(is_new_place);
        let place = [at.file.package, at.file.name, &item, &count.to_string()];
        let change: &[&str] = if is_perturb {
            &["perturb", &mutation.action]
        } else {
            &[&mutation.replacement]
        };
        digest(&[&place, change].concat())[..ID_LENGTH].to_owned()
    }

    fn add_mutant(&mut self, candidate: Candidate<'_>, id: String, mutation: Mutation) {
        let Candidate { file, scope, .. } = candidate;
        let function = scope.function.as_ref().map(|f| f.name.clone());
        // The action of a replaced body names its function already.
        let named = function
            .as_deref()
            .filter(|_| mutation.operator != Operator::Body);
        if scope.inactive {
            self.found.inactive.insert(self.found.mutants.len());
        }
        self.note_skip_used(scope);
        self.found.mutants.push(Mutant {
            id,
            package: file.package.to_owned(),
            file: file.name.to_owned(),
            start: file.source.position(mutation.range.start),
            end: file.source.position(mutation.range.end),
            range: mutation.range,
            replacement: mutation.replacement,
            description: mutant::describe(mutation.action, named),
            function,
            in_const_fn: scope.in_const_fn(),
            operator: mutation.operator,
            needs: mutation.needs,
            exclusion: mutation.exclusion,
        });
    }

    pub(super) fn note_skip_used(&mut self, scope: &Scope) {
        let line = scope.skip.as_ref().and_then(|skip| skip.comment_line);
        self.used_comments.extend(line);
    }
}
