//! The outcome of `suggest`, and a summary of it for people.

use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use super::edits::Change;
use super::proof::Proven;
use crate::model::TestIdx;
use crate::report::Report;
use crate::report::suggestions::{Kind, Pair, Propagation, Suggestion, Suggestions, Unnoticed};
use crate::text::count;

#[derive(Debug)]
pub(crate) struct Advice {
    pub found: Suggestions,
    pub changes: Vec<Change>,
    /// The packages whose tests would get inner oracles.
    pub packages_with_inner_oracles: BTreeSet<String>,
}

const HEADINGS: [(Propagation, &str); 6] = [
    (Propagation::Test, "The change reaches the test"),
    (
        Propagation::Function,
        "The change reaches a function's result or state, and no further",
    ),
    (
        Propagation::Local,
        "The change dies in a local variable; it may be harmless, or an optimisation",
    ),
    (
        Propagation::Path,
        "The change is only in which code runs; it may be harmless, or an optimisation",
    ),
    (
        Propagation::Nowhere,
        "The change shows nowhere; it may be harmless, or in a type without Debug",
    ),
    (
        Propagation::Unknown,
        "Not followed: no test that runs it can take an assertion",
    ),
];

impl Advice {
    /// For an audit that has left nothing to follow.
    pub(super) fn empty(report: &Report) -> Advice {
        Advice {
            found: Suggestions::empty(report),
            changes: Vec::new(),
            packages_with_inner_oracles: BTreeSet::new(),
        }
    }

    pub(super) fn new(
        context: &Context<'_>,
        proven: Proven,
        propagation: &BTreeMap<(usize, TestIdx), Propagation>,
    ) -> Advice {
        let suggestions = proven.assertions.iter().map(|assertion| Suggestion {
            test: context.test_id(assertion.test).to_string(),
            file: assertion.test_place.0.clone(),
            kind: if assertion.is_inner() {
                Kind::Inner
            } else {
                Kind::Outer
            },
            code: assertion.code(""),
            catches: assertion
                .catches
                .iter()
                .map(|&mutant| context.mutants[mutant].mutant.id.clone())
                .collect(),
        });
        let mut found = Suggestions::empty(&context.audit.report);
        for (index, target) in context.mutants.iter().enumerate() {
            let observed = propagation.range((index, TestIdx(0))..(index + 1, TestIdx(0)));
            let travels: BTreeMap<&str, Propagation> = observed
                .map(|(&(_, test), how_far)| {
                    (context.audit.baseline.tests[test].id.name(), *how_far)
                })
                .collect();
            let id = &target.entry.id;
            if target.is_unnoticed() {
                found.mutants.push(Unnoticed {
                    id: id.clone(),
                    name: target.entry.name.clone(),
                    travels: travels
                        .values()
                        .copied()
                        .min()
                        .unwrap_or(Propagation::Unknown),
                });
            }
            found.pairs.extend(target.missed_by().map(|test| {
                Pair {
                    id: id.clone(),
                    test: *test,
                    travels: travels
                        .get(test.as_str())
                        .copied()
                        .unwrap_or(Propagation::Unknown),
                }
            }));
        }
        found.suggestions = suggestions.collect();
        let inner = proven.assertions.iter().filter(|it| it.is_inner());
        let packages = inner.map(|it| context.test_id(it.test).package.clone());
        Advice {
            found,
            packages_with_inner_oracles: packages.collect(),
            changes: proven.draft.changes,
        }
    }

    pub(crate) fn summary(&self, allows_inner: bool) -> String {
        if self.found.mutants.is_empty() {
            return "No mutant is unnoticed, so there is nothing to suggest.".to_owned();
        }
        let caught_by = |kind: Kind| -> BTreeSet<&String> {
            let of_kind = self
                .found
                .suggestions
                .iter()
                .filter(|suggestion| suggestion.kind == kind);
            of_kind.flat_map(|suggestion| &suggestion.catches).collect()
        };
        let outer = caught_by(Kind::Outer);
        let inner = &caught_by(Kind::Inner) - &outer;
        let mut text = String::new();
        for (travel, heading) in HEADINGS {
            let mutants: Vec<&Unnoticed> = self
                .found
                .mutants
                .iter()
                .filter(|mutant| mutant.travels == travel)
                .collect();
            if !mutants.is_empty() {
                text += &format!("\n{heading}:\n");
            }
            for Unnoticed { id, name, .. } in mutants {
                let state = if outer.contains(id) || inner.contains(id) {
                    "mended"
                } else {
                    ""
                };
                text += &format!("  {state:<6} {id} {name}\n");
            }
        }
        let (suggestions, unnoticed) = (
            count(self.found.suggestions.len(), "suggestion"),
            count(self.found.mutants.len(), "unnoticed mutant"),
        );
        let (outer, inner) = (outer.len(), inner.len());
        text += &format!(
            "\n{suggestions} for {} of {unnoticed}: {outer} by outer assertions, {inner} by inner oracles\n",
            outer + inner
        );
        let is_inside = |mutant: &&Unnoticed| {
            matches!(
                mutant.travels,
                Propagation::Function | Propagation::Local | Propagation::Path
            )
        };
        let inside = self.found.mutants.iter().filter(is_inside).count();
        if !allows_inner && inside > 0 {
            text += &format!("With --inner, {inside} more could be caught inside the code.\n");
        }
        text
    }
}
