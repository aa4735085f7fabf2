//! The outcome of `suggest`, and an account of it for people.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use super::candidate::Reach;
use super::edits::Change;
use super::proof::Proven;
use crate::report::Report;
use crate::report::suggestions::{Kind, Pair, Propagation, Suggestion, Suggestions, Unnoticed};
use crate::text::count;

#[derive(Debug)]
pub(crate) struct Advice {
    pub found: Suggestions,
    pub changes: Vec<Change>,
}

const TRAVELS: [(Propagation, &str); 6] = [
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

/// From how far out an observed change shows, if at all.
fn travel(reach: Option<Reach>) -> Propagation {
    match reach {
        Some(Reach::Test) => Propagation::Test,
        Some(Reach::Function) => Propagation::Function,
        Some(Reach::Local) => Propagation::Local,
        Some(Reach::Path) => Propagation::Path,
        None => Propagation::Nowhere,
    }
}

impl Advice {
    /// For an audit that has left nothing to follow.
    pub(super) fn empty(report: &Report) -> Advice {
        Advice {
            found: Suggestions::empty(report),
            changes: Vec::new(),
        }
    }

    pub(super) fn new(
        case: &Case<'_>,
        proven: Proven,
        reach: &BTreeMap<(usize, u32), Option<Reach>>,
    ) -> Advice {
        let suggestions = proven.assertions.iter().map(|assertion| Suggestion {
            test: case.test_name(assertion.test).to_owned(),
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
                .map(|&mutant| case.mutants[mutant].mutant.id.clone())
                .collect(),
        });
        let mut found = Suggestions::empty(&case.findings.report);
        for (index, followed) in case.mutants.iter().enumerate() {
            let observed = reach.range((index, 0)..=(index, u32::MAX));
            let travels: BTreeMap<&String, Propagation> = observed
                .map(|(&(_, test), reach)| {
                    let profile = &case.findings.baseline.profiles[test as usize];
                    (&profile.test.name, travel(*reach))
                })
                .collect();
            let id = &followed.entry.id;
            if followed.is_unnoticed() {
                found.mutants.push(Unnoticed {
                    id: id.clone(),
                    name: followed.entry.name.clone(),
                    travels: travels
                        .values()
                        .copied()
                        .min()
                        .unwrap_or(Propagation::Unknown),
                });
            }
            found.pairs.extend(followed.missed_by().map(|test| {
                Pair {
                    id: id.clone(),
                    test: *test,
                    travels: travels
                        .get(&**test)
                        .copied()
                        .unwrap_or(Propagation::Unknown),
                }
            }));
        }
        found.suggestions = suggestions.collect();
        Advice {
            found,
            changes: proven.draft.changes,
        }
    }

    pub(crate) fn has_inner_oracles_in(&self, package: &str) -> bool {
        let is_in_package =
            |suggestion: &Suggestion| suggestion.test.split("::").next() == Some(package);
        self.found
            .suggestions
            .iter()
            .any(|suggestion| suggestion.kind == Kind::Inner && is_in_package(suggestion))
    }

    pub(crate) fn account(&self, allows_inner: bool) -> String {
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
        for (travel, heading) in TRAVELS {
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
