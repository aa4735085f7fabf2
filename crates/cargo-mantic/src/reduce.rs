//! Few and cheap tests that catch every mutant which the whole suite catches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::cover::Cover;
use crate::files;
use crate::model::{Oracle, TestCase, TestId};
use crate::project::Ignored;
use crate::report::Report;
use crate::text::quoted;

/// `reduced.json`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Reduction {
    format: u32,
    pub keep: Vec<String>,
    pub redundant: Vec<String>,
    #[serde(skip)]
    kept_tests: Vec<TestId>,
    /// Whether some mutant is caught by injected inner oracles alone.
    #[serde(skip)]
    needs_injection: bool,
}

impl Reduction {
    /// `report` must have the whole matrix, and `tests` every test with its time. The runs of a `varying` test
    /// differ, as with random inputs, so that what it catches is partly luck.
    pub(crate) fn new(
        report: &Report,
        tests: &BTreeMap<&TestId, Duration>,
        varying: &BTreeSet<&str>,
    ) -> Reduction {
        let costs: BTreeMap<&str, Duration> =
            tests.iter().map(|(id, cost)| (id.name(), *cost)).collect();
        let mut catches: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        let mut only_catchers: BTreeSet<&str> = BTreeSet::new();
        for (index, entry) in report.mutants.iter().enumerate() {
            let tests = entry.caught_by.iter().map(|catch| catch.test.as_str());
            let (lucky, sure): (Vec<&str>, Vec<&str>) =
                tests.partition(|test| varying.contains(test));
            if sure.is_empty() {
                only_catchers.extend(lucky);
            }
            for test in sure {
                catches.entry(test).or_default().insert(index);
            }
        }
        let mut kept: BTreeSet<&str> = cover(&catches, &costs).into_iter().collect();
        kept.extend(only_catchers);
        let (keep, redundant) = costs
            .keys()
            .map(|&name| name.to_owned())
            .partition(|name| kept.contains(name.as_str()));
        let mut all_catches = report.mutants.iter().flat_map(|entry| &entry.caught_by);
        let needs_injection = all_catches
            .any(|catch| catch.oracle == Oracle::Inner && kept.contains(catch.test.as_str()));
        Reduction {
            format: 1,
            keep,
            redundant,
            kept_tests: tests
                .keys()
                .filter(|id| kept.contains(id.name()))
                .map(|&id| id.clone())
                .collect(),
            needs_injection,
        }
    }

    pub(crate) fn save(&self, folder: &Utf8Path) -> Result<()> {
        files::write_pretty_json(folder.join("reduced.json"), self)
    }

    /// A line for each test target, which runs its kept tests with these flags of Cargo's.
    pub(crate) fn commands(&self, flags: &[String], ignored: Ignored) -> String {
        let verb = if self.needs_injection {
            "cargo mantic test"
        } else {
            "cargo test"
        };
        let line = |tests: &[TestId]| -> String {
            let mut words = vec!["-p".to_owned(), tests[0].package.clone()];
            words.extend(tests[0].target.cargo_arguments());
            words.extend_from_slice(flags);
            let flag = ignored.flag().map(str::to_owned);
            let for_tests: Vec<String> = flag.into_iter().chain(filters(tests)).collect();
            words.extend((!for_tests.is_empty()).then(|| "--".to_owned()));
            words.extend(for_tests);
            let words: Vec<String> = words.iter().map(|word| quoted(word)).collect();
            format!("{verb} {}\n", words.join(" "))
        };
        let by_program = self.kept_tests.chunk_by(TestId::is_in_program_of);
        by_program.map(line).collect()
    }
}

/// The arguments that pick `tests` from their target.
fn filters(tests: &[TestId]) -> Vec<String> {
    let mut words = Vec::from_iter((!tests[0].is_doctest()).then(|| "--exact".to_owned()));
    for test in tests {
        words.push(match &test.case {
            TestCase::Function(path) => path.clone(),
            // rustdoc splits a filter at spaces, so a doctest is picked by the end of `(line N)`.
            TestCase::Doctest { line, .. } => format!("{line})"),
            TestCase::WholeProgram | TestCase::Together => return Vec::new(),
        });
    }
    words
}

/// Takes the test that catches the most new mutants until none is left, and then drops each that
/// the others have made redundant, slowest first.
fn cover<'a>(
    catches: &BTreeMap<&'a str, BTreeSet<usize>>,
    costs: &BTreeMap<&str, Duration>,
) -> Vec<&'a str> {
    let tests: Vec<&str> = catches.keys().copied().collect();
    let cost = |index: usize| costs.get(tests[index]);
    let mut cover = Cover::new(catches.values().collect(), &[]);
    cover.complete(|index, gain| (Reverse(gain), cost(index)));
    cover.chosen.sort_by_key(|&index| Reverse(cost(index)));
    let kept = cover.pruned(|_, _| true);
    kept.into_iter().map(|index| tests[index]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::TestTarget;

    /// `tests` are (name, milliseconds, the mutants that it catches).
    fn check(tests: &[(&'static str, u64, &[usize])], expected: &[&str]) {
        let catches = tests
            .iter()
            .map(|(name, _, caught)| (*name, caught.iter().copied().collect()))
            .collect();
        let costs = tests
            .iter()
            .map(|(name, cost, _)| (*name, Duration::from_millis(*cost)))
            .collect();
        let mut kept = cover(&catches, &costs);
        kept.sort_unstable();
        assert_eq!(kept, expected);
    }

    #[test]
    fn of_two_equal_tests_the_cheaper_is_kept() {
        check(&[("fast", 1, &[1, 2]), ("slow", 9, &[1, 2])], &["fast"]);
    }

    #[test]
    fn a_varying_test_never_stands_in_for_a_steady_one() {
        let mutant = |tests: &[&str]| {
            let caught_by: Vec<_> = tests
                .iter()
                .map(|test| json!({ "test": format!("a::lib {test}"), "oracle": "assertion" }))
                .collect();
            json!({
                "id": "", "name": "", "file": "", "line": 1, "column": 1, "end_line": 1, "end_column": 1,
                "replacement": "", "operator": "body", "verdict": "caught", "infection": "assumed",
                "caught_by": caught_by,
            })
        };
        let mutants = [mutant(&["random", "steady", "spare"]), mutant(&["random"])];
        let report = serde_json::from_value(json!({ "format": 1, "mutants": mutants })).unwrap();
        let tests =
            ["random", "steady", "spare"].map(|test| TestId::function("a", TestTarget::Lib, test));
        let costs = tests.each_ref().map(|test| (test, Duration::ZERO)).into();
        let reduction = Reduction::new(&report, &costs, &["a::lib random", "a::lib spare"].into());
        assert_eq!(reduction.keep, ["a::lib random", "a::lib steady"]);
    }

    #[test]
    fn a_first_choice_that_later_ones_cover_is_dropped() {
        check(
            &[
                ("wide", 1, &[1, 2, 3, 4]),
                ("left", 1, &[0, 1, 2]),
                ("right", 1, &[3, 4, 5]),
            ],
            &["left", "right"],
        );
    }
}
