//! Turns the proposals that have passed the filters into sites, and mutants with ids.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proc_macro2::TokenStream;

use super::former_ids::FormerIds;
use super::ids::{self, Origin};
use super::includes::Includes;
use super::macros::{self, Macros};
use super::mutant::{self, Mutant, Operator};
use super::proposal::{Candidate, Mutation, Proposal};
use super::scope::Scope;
use super::site::{EntryProbe, Site, Step};
use crate::model::{Exclusion, Gap};
use crate::syntax::SourceText;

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
    pub macros: Macros,
    /// The lines with an operator, a call, a literal or a jump.
    pub logic_lines: BTreeSet<usize>,
    /// Where an item can be added, after the file's last token.
    pub end_of_code: usize,
    pub includes: Includes,
    pub gaps: Vec<Gap>,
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
    /// One for each mutant.
    origins: Vec<Origin>,
    former_ids: FormerIds,
}

/// Whether release 0.1.0 had a proposal's mutants, so that users may have stored ids for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FormerId {
    Counted,
    None,
}

impl Collector {
    pub(super) fn add(&mut self, candidate: Candidate<'_>, proposal: Proposal, former: FormerId) {
        let (scope, first) = (candidate.scope, self.found.mutants.len());
        let mut former_ids = match former {
            FormerId::Counted if !scope.is_beyond_first_release => {
                self.former_ids.next(candidate, &proposal.mutations)
            }
            _ => Vec::new(),
        }
        .into_iter();
        for mutation in proposal.mutations {
            self.add_mutant(candidate, former_ids.next(), mutation);
        }
        let end = self.found.mutants.len();
        if let Some(site) = scope.enclosing_site {
            self.found.sites[site].mutants.end = end;
            return;
        }
        let can_switch = proposal.part.is_none() && candidate.can_switch();
        let range = proposal.part.unwrap_or_else(|| candidate.range());
        self.found.sites.push(Site {
            function: scope.function.as_ref().map_or(&range, |f| &f.range).clone(),
            range,
            probe: proposal.probe,
            mutants: first..end,
            in_const_fn: scope.in_const_fn(),
            can_switch,
        });
    }

    /// Gives the mutants their ids. `tokens` are those of the whole file.
    pub(super) fn finish(mut self, tokens: TokenStream, source: &SourceText<'_>) -> FileMutants {
        self.found.end_of_code = source.whole_range(&tokens).end;
        ids::assign(&mut self.found.mutants, &self.origins, tokens, source);
        self.found
    }

    fn add_mutant(
        &mut self,
        candidate: Candidate<'_>,
        former_id: Option<String>,
        mutation: Mutation,
    ) {
        let Candidate { file, scope, .. } = candidate;
        let function = (scope.function.as_ref()).map(|it| macros::as_written(&it.name));
        // The action of a replaced body names its function already.
        let named = function
            .as_deref()
            .filter(|_| mutation.operator != Operator::Body);
        if scope.inactive {
            self.found.inactive.insert(self.found.mutants.len());
        }
        self.note_skip_used(scope);
        // The replacement of a `perturb` mutant is not known until its value's type is.
        let change = match mutation.operator {
            Operator::Perturb => &mutation.action,
            _ => &mutation.replacement,
        };
        self.origins.push(Origin {
            item_path: scope.item_path(),
            change: change.split_whitespace().collect(),
        });
        let mut mutant = Mutant {
            id: String::new(),
            former_id,
            package: file.package.to_owned(),
            file: file.name.to_owned(),
            start: file.source.position(mutation.range.start),
            end: file.source.position(mutation.range.end),
            range: mutation.range,
            replacement: macros::as_written(&mutation.replacement),
            description: mutant::describe(macros::as_written(&mutation.action), named),
            function,
            function_head: scope.function.as_ref().and_then(|it| it.head.clone()),
            in_const_fn: scope.in_const_fn(),
            operator: mutation.operator,
            needs: mutation.needs,
            exclusion: mutation.exclusion,
            equivalence: mutation
                .equivalence
                .filter(|_| !file.rules.like_cargo_mutants),
            constant: None,
        };
        if (scope.excluded_names.iter()).any(|pattern| pattern.is_match(&mutant.name())) {
            let reason = "matches #[mutants::exclude_re]".to_owned();
            mutant.exclusion = Some(Exclusion::Suppressed(reason));
        }
        self.found.mutants.push(mutant);
    }

    pub(super) fn note_skip_used(&mut self, scope: &Scope) {
        let line = scope.skip.as_ref().and_then(|skip| skip.comment_line);
        self.used_comments.extend(line);
    }
}
