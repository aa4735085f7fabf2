//! The outcome of `suggest`, and a summary of it for people.

use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use super::candidate::Candidate;
use super::changes::Changes;
use super::new_tests::NewTest;
use crate::model::TestIdx;
use crate::report::suggestions::{
    Kind, Left, Pair, Propagation, Suggestion, Suggestions, Unnoticed,
};
use crate::secrets;
use crate::terminal::{BOLD, DOUBTFUL};
use crate::text::count;

/// A mutant that has changed a value on this many inputs, and no result, is probably harmless.
pub(super) const TRIES_OF_A_HARMLESS_MUTANT: usize = 300;
const MAX_LISTED: usize = 20;

#[derive(Debug)]
pub(crate) struct Advice {
    pub found: Suggestions,
    pub changes: Changes,
    /// A sentence for each call on which the original seems to be wrong.
    suspects: Vec<String>,
    survivor_count: usize,
    /// How many more mutants `--inner` may catch.
    only_inner: usize,
}

/// What the stages have proven and observed.
pub(super) struct Outcome {
    pub assertions: Vec<Candidate>,
    pub tests: Vec<NewTest>,
    pub changes: Changes,
    /// For a followed mutant and a test, how far out the change shows.
    pub propagation: BTreeMap<(usize, TestIdx), Propagation>,
    /// By survivor: on how many generated inputs it has changed a value, and no result.
    pub tries: BTreeMap<usize, usize>,
    pub suspects: Vec<String>,
}

impl Advice {
    pub(super) fn new(context: &Context<'_>, outcome: Outcome, only_inner: usize) -> Advice {
        let assertions = outcome.assertions.iter().map(|assertion| Suggestion {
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
                .map(|&it| context.id_of(it).to_owned())
                .collect(),
        });
        let tests = outcome.tests.iter().map(|test| {
            let indent = &test.code[..test.code.len() - test.code.trim_start().len()];
            let lines = test
                .code
                .lines()
                .map(|it| it.strip_prefix(indent).unwrap_or(it));
            Suggestion {
                test: test.id.to_string(),
                file: test.file.clone(),
                kind: Kind::Test,
                code: Vec::from_iter(lines).join("\n"),
                catches: test
                    .catches
                    .iter()
                    .map(|&it| context.survivors[it].mutant.id.clone())
                    .collect(),
            }
        });
        let mut found = Suggestions::empty(&context.audit.report);
        found.suggestions = assertions.chain(tests).collect();
        add_propagation(&mut found, context, &outcome.propagation);
        let caught = BTreeSet::from_iter(found.suggestions.iter().flat_map(|it| &it.catches));
        let left = context
            .survivors
            .iter()
            .enumerate()
            .filter(|it| !caught.contains(&it.1.entry.id));
        found.left = Vec::from_iter(left.map(|(index, survivor)| Left {
            id: survivor.entry.id.clone(),
            name: survivor.entry.name.clone(),
            tries: outcome.tries.get(&index).copied().unwrap_or(0),
        }));
        Advice {
            found,
            changes: outcome.changes,
            suspects: outcome
                .suspects
                .iter()
                .map(|it| secrets::mask(it))
                .collect(),
            survivor_count: context.survivors.len(),
            only_inner,
        }
    }

    pub(crate) fn summary(&self) -> String {
        if self.survivor_count == 0 {
            return "No mutant has survived, so there is nothing to suggest.".to_owned();
        }
        let mut text = String::new();
        let (harmless, others): (Vec<&Left>, Vec<&Left>) = self
            .found
            .left
            .iter()
            .partition(|it| it.tries >= TRIES_OF_A_HARMLESS_MUTANT);
        if let Some(first) = harmless.first() {
            text += &format!(
                "\n{BOLD}Probably harmless: each was reached and infected on this many inputs, and no result changed.{BOLD:#}\n"
            );
            text += &listed(&harmless, |it| format!("{:>6} ", it.tries));
            text += &format!(
                "To accept one: cargo mantic accept {} --reason \"..\"\n",
                first.id
            );
        }
        if !others.is_empty() {
            text += &format!(
                "\n{BOLD}No test was found for these:{BOLD:#}\n{}",
                listed(&others, |_| String::new())
            );
        }
        for suspect in &self.suspects {
            text += &format!("\n{DOUBTFUL}suspect{DOUBTFUL:#}: {suspect}\n");
        }
        let of_kind = |kind: Kind| {
            self.found
                .suggestions
                .iter()
                .filter(move |it| it.kind == kind)
        };
        let plain = BTreeSet::from_iter(
            of_kind(Kind::Test)
                .chain(of_kind(Kind::Outer))
                .flat_map(|it| &it.catches),
        );
        let inner = BTreeSet::from_iter(of_kind(Kind::Inner).flat_map(|it| &it.catches));
        let (tests, assertions) = (
            count(of_kind(Kind::Test).count(), "new test"),
            count(of_kind(Kind::Outer).count(), "new assertion"),
        );
        text += &format!(
            "\n{tests} and {assertions} catch {} of {}\n",
            plain.len(),
            count(self.survivor_count, "survivor")
        );
        if let more @ 1.. = inner.difference(&plain).count() {
            text += &format!(
                "{} catch {more} more\n",
                count(of_kind(Kind::Inner).count(), "inner oracle")
            );
        }
        if self.only_inner > 0 {
            text += &format!(
                "With --inner, {} more could be caught inside the code.\n",
                self.only_inner
            );
        }
        text
    }
}

/// A line for each of the first mutants. `note` goes before a mutant's id.
fn listed(mutants: &[&Left], note: impl Fn(&Left) -> String) -> String {
    let lines = mutants
        .iter()
        .take(MAX_LISTED)
        .map(|it| format!("  {}{} {}\n", note(it), it.id, it.name));
    let rest = mutants.len().checked_sub(MAX_LISTED).filter(|it| *it > 0);
    lines
        .chain(rest.map(|it| format!("  and {it} more, which suggestions.json lists\n")))
        .collect()
}

/// Says how far the change of each followed mutant travels.
fn add_propagation(
    found: &mut Suggestions,
    context: &Context<'_>,
    propagation: &BTreeMap<(usize, TestIdx), Propagation>,
) {
    for (index, target) in context.mutants.iter().enumerate() {
        let observed = propagation.range((index, TestIdx(0))..(index + 1, TestIdx(0)));
        let travels: BTreeMap<&str, Propagation> = observed
            .map(|(&(_, test), how_far)| (context.audit.baseline.tests[test].id.name(), *how_far))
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
}
