//! Blame for the errors that a statement causes by not always running.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Complaint, Instrumented, Setback, Subject};
use crate::mutate::{Shape, Site};
use crate::syntax::has_word;

/// A block that used to leave its function no longer does.
const MISSING_ELSE: &str = "E0317";
const NOT_INITIALISED: &str = "E0381";
const USED_AFTER_MOVE: &str = "E0382";

impl Instrumented {
    pub(super) fn blame_flow(&self, subject: &Subject, complaint: &Complaint) -> Vec<Setback> {
        let sites = &subject.examined.sites;
        let unviable = |site: usize| Setback::Unviable {
            mutant: sites[site].mutants.start,
        };
        let Some(primary) = &complaint.primary else {
            return Vec::new();
        };
        let variable = complaint.message.split('`').nth(1).unwrap_or_default();
        match complaint.code.as_deref() {
            Some(MISSING_ELSE) => {
                Vec::from_iter(self.statement_round(subject, primary).map(unviable))
            }
            Some(NOT_INITIALISED) => self
                .initialisations(subject, complaint, variable)
                .into_iter()
                .map(unviable)
                .collect(),
            Some(USED_AFTER_MOVE) => match &self.refills(subject, primary, variable)[..] {
                [only] => vec![unviable(*only)],
                several => {
                    // The refill that follows the move is the likeliest.
                    let moved = complaint
                        .moved
                        .as_ref()
                        .map_or(0, |span| self.original_offset(span.start));
                    let next = several
                        .iter()
                        .find(|&&site| sites[site].range.start > moved)
                        .or(several.first());
                    Vec::from_iter(next.map(|&site| Setback::Remove { site }))
                }
            },
            _ => Vec::new(),
        }
    }

    fn statement_round(&self, subject: &Subject, span: &Range<usize>) -> Option<usize> {
        self.site_round(subject, span, |shape| matches!(shape, Shape::Statement))
    }

    /// The statements that are sure to give `variable` its first value.
    fn initialisations(
        &self,
        subject: &Subject,
        complaint: &Complaint,
        variable: &str,
    ) -> BTreeSet<usize> {
        let sites = &subject.examined.sites;
        let labelled = complaint
            .others
            .iter()
            .filter_map(|span| self.statement_round(subject, span));
        let mut found: BTreeSet<usize> = labelled
            .filter(|&site| value_given(subject, &sites[site], variable).is_some())
            .collect();
        let is_mutable = |&site: &usize| {
            has_word(
                &subject.text[sites[site].function.clone()],
                &format!("mut {variable}"),
            )
        };
        // The later ones may only change it.
        if let Some(first) = found.first().copied().filter(is_mutable) {
            found.retain(|site| *site == first);
        }
        found
    }

    /// The statements that give a moved `variable` a new value, in the function that `used` is in.
    /// The compiler's own list is no help, since it is cut short.
    fn refills(&self, subject: &Subject, used: &Range<usize>, variable: &str) -> Vec<usize> {
        let offset = self.original_offset(used.start);
        let refills = |&index: &usize| {
            let site = &subject.examined.sites[index];
            // Without a statement that takes the old value too, that value is simply still there.
            site.function.contains(&offset)
                && value_given(subject, site, variable)
                    .is_some_and(|value| !has_word(value, variable))
        };
        self.sites
            .iter()
            .map(|(site, _)| *site)
            .filter(refills)
            .collect()
    }
}

/// The right side of `site`, if it is a statement that assigns to `variable`.
fn value_given<'s>(subject: &'s Subject, site: &Site, variable: &str) -> Option<&'s str> {
    let (place, value) = subject.text[site.range.clone()].split_once('=')?;
    let mut parts = place.split(['(', ',', ')', '[', ']']).map(str::trim);
    (matches!(site.shape, Shape::Statement) && parts.any(|part| part == variable)).then_some(value)
}
