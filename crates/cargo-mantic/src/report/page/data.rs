//! The data in the page. Only `scripts/report.js` reads it, so it is not a stored format.

use std::collections::HashMap;

use serde::Serialize;

use crate::model::Oracle;
use crate::mutate::Operator;
use crate::report::columns::Columns;
use crate::report::format::{CaughtBy, Entry, Report, TestName};
use crate::report::gate::Gate;
use crate::report::suggestions::Suggestion;
use crate::report::test_index::TestIndex;
use crate::report::wording;
use crate::syntax::Position;
use crate::verdict::Verdict;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page<'a> {
    version: &'static str,
    packages: Vec<&'a str>,
    /// How the audit stands against `--min-score` and `--known`.
    gates: Vec<String>,
    has_matrix: bool,
    is_for_diff: bool,
    test_count: usize,
    idle_tests: &'a [TestName],
    ignored_tests: usize,
    untested_packages: &'a [String],
    unstable_tests: &'a [String],
    not_judged: Vec<String>,
    /// Elsewhere a test is an index here.
    tests: Vec<TestName>,
    files: Vec<File<'a>>,
    suggestions: &'a [Suggestion],
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    text: &'a str,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    former_id: Option<&'a str>,
    /// An index of the page's packages.
    package: usize,
    description: &'a str,
    action: &'a str,
    owner: Option<&'a str>,
    /// In characters, as the terminal prints it. `start` and `end` count as a browser does.
    column: usize,
    start: Position,
    end: Position,
    replacement: &'a str,
    operator: Operator,
    verdict: Verdict,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_unfinished: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_new: bool,
    explanation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreached: Option<UnreachedCode<'a>>,
    catches: Vec<Catch<'a>>,
    test_count: usize,
    tests: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    infected: Option<Vec<usize>>,
}

/// A branch or a function that no test runs, and that has several mutants.
#[derive(Clone, Serialize)]
struct UnreachedCode<'a> {
    /// The id of its first mutant.
    first: &'a str,
    title: String,
}

#[derive(Serialize)]
struct Catch<'a> {
    test: usize,
    oracle: Oracle,
    message: Option<&'a str>,
}

impl<'a> Page<'a> {
    pub(super) fn of(report: &'a Report, suggestions: &'a [Suggestion]) -> Page<'a> {
        let entries = &report.mutants;
        let mut packages: Vec<&str> = entries.iter().map(|entry| &*entry.package).collect();
        packages.sort_unstable();
        packages.dedup();
        let mut test_index = TestIndex::default();
        let flaky = report.tests.unstable.iter().map(TestName::from_ref);
        for test in report.tests.names.iter().copied().chain(flaky) {
            test_index.number(test);
        }
        let mut files = Vec::new();
        let mut unreached = unreached_code(report);
        for (path, entries) in report.by_file() {
            let columns = Columns::of(report, path);
            let mutants = entries.into_iter().map(|entry| Mutant {
                unreached: unreached.remove(&*entry.id),
                ..mutant(entry, &packages, &columns, &mut test_index)
            });
            files.push(File {
                path,
                text: columns.text,
                mutants: mutants.collect(),
            });
        }
        Page {
            version: env!("CARGO_PKG_VERSION"),
            packages,
            gates: Gate::of(report).lines,
            has_matrix: entries.iter().any(|entry| entry.reached_by.is_some()),
            is_for_diff: report.is_for_diff,
            test_count: report.tests.count,
            idle_tests: &report.tests.idle,
            ignored_tests: report.tests.ignored,
            untested_packages: &report.tests.other_packages,
            unstable_tests: &report.tests.unstable,
            not_judged: wording::not_judged(report),
            tests: test_index.names,
            files,
            suggestions,
        }
    }
}

/// By the ids of the mutants in it.
fn unreached_code(report: &Report) -> HashMap<&str, UnreachedCode<'_>> {
    let mut by_id = HashMap::new();
    for group in wording::groups(report, Verdict::Unreached) {
        if let [first, _, ..] = group[..] {
            let code = UnreachedCode {
                first: &first.id,
                title: wording::unreached_code(report, &group),
            };
            by_id.extend(group.iter().map(|entry| (&*entry.id, code.clone())));
        }
    }
    by_id
}

fn mutant<'a>(
    entry: &'a Entry,
    packages: &[&str],
    columns: &Columns<'_>,
    test_index: &mut TestIndex,
) -> Mutant<'a> {
    let catch = |catch: &'a CaughtBy| Catch {
        test: test_index.number(catch.test),
        oracle: catch.oracle,
        message: catch.message.as_deref(),
    };
    let catches = entry.caught_by.iter().map(catch).collect();
    // Of the tests that reach a timeout, only the one that was stopped explains it.
    let tests = match entry.verdict {
        Verdict::Timeout => &entry.sample_tests,
        _ => entry.known_tests(),
    };
    let mut numbers = |tests: &[TestName]| -> Vec<usize> {
        tests.iter().map(|&test| test_index.number(test)).collect()
    };
    Mutant {
        id: &entry.id,
        former_id: entry.former_id.as_deref(),
        package: packages.partition_point(|&package| package < entry.package.as_str()),
        description: entry.description(),
        action: entry.action(),
        owner: entry.function.as_deref(),
        column: entry.column,
        start: columns.start(entry),
        end: columns.end(entry),
        replacement: &entry.replacement,
        operator: entry.operator,
        verdict: entry.verdict,
        explanation: wording::explanation(entry),
        is_unfinished: entry.is_open(),
        is_new: entry.is_new,
        reason: entry.reason.as_deref(),
        remedy: wording::remedy(entry),
        unreached: None,
        catches,
        test_count: entry.test_count,
        tests: numbers(tests),
        infected: entry.infected_by.as_deref().map(numbers),
    }
}
