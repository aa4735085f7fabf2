//! `stryker.json`: version 2 of the mutation-testing report schema.

use std::collections::BTreeMap;
use std::io;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::columns::Columns;
use super::format::{Entry, Report, TestName};
use super::test_index::TestIndex;
use super::wording;
use crate::files::Draft;
use crate::model::split_test_name;
use crate::mutate::Operator;
use crate::syntax::Position;
use crate::verdict::Verdict;

/// The scores at which Stryker's viewer changes colour by default.
const LOW: u8 = 60;
const HIGH: u8 = 80;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    schema_version: &'static str,
    framework: Value,
    thresholds: Value,
    files: BTreeMap<&'a str, File<'a>>,
    test_files: BTreeMap<&'a str, Target<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'static str,
    source: &'a str,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    mutator_name: Operator,
    description: &'a str,
    replacement: &'a str,
    location: Location,
    status: &'static str,
    status_reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    covered_by: Vec<TestNumber>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    killed_by: Vec<TestNumber>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

/// A report knows a test's target and not its file, so targets stand in for files.
#[derive(Default, Serialize)]
struct Target<'a> {
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    id: TestNumber,
    name: &'a str,
}

/// A test's number in the [`TestIndex`]. The schema wants it as a string.
struct TestNumber(usize);

impl Serialize for TestNumber {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

pub(super) fn write(report: &Report, out: &mut Draft) -> io::Result<()> {
    let mut test_index = TestIndex::default();
    let mut files = BTreeMap::new();
    for (path, entries) in report.by_file() {
        let columns = Columns::of(report, path);
        let mutants = entries
            .into_iter()
            .map(|entry| mutant(entry, &columns, &mut test_index));
        let file = File {
            language: "rust",
            source: columns.text,
            mutants: mutants.collect(),
        };
        files.insert(path, file);
    }
    let low = report.min_score.map_or(LOW, |score| score.ceil() as u8);
    Ok(serde_json::to_writer(
        out,
        &Document {
            schema_version: "2",
            framework: json!({ "name": "Mantic", "version": env!("CARGO_PKG_VERSION") }),
            thresholds: json!({ "low": low, "high": low.max(HIGH) }),
            files,
            test_files: targets(&test_index),
        },
    )?)
}

fn mutant<'a>(entry: &'a Entry, columns: &Columns<'_>, test_index: &mut TestIndex) -> Mutant<'a> {
    let mut id_of = |test: &TestName| TestNumber(test_index.number(*test));
    let known = entry.known_tests();
    // A mere sample would pass for the whole list.
    let covering = if known.len() == entry.test_count {
        known
    } else {
        &[]
    };
    let catching = entry.caught_by.iter().map(|catch| &catch.test);
    let verdict = entry.verdict.name();
    Mutant {
        id: &entry.id,
        mutator_name: entry.operator,
        description: entry.description(),
        replacement: &entry.replacement,
        location: Location {
            start: columns.start(entry),
            end: columns.end(entry),
        },
        status: if entry.is_open() {
            "Pending"
        } else {
            status(entry.verdict)
        },
        status_reason: format!("{verdict}: {}", wording::short_account(entry)),
        covered_by: covering.iter().map(&mut id_of).collect(),
        killed_by: catching.map(&mut id_of).collect(),
    }
}

fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Caught => "Killed",
        Verdict::Unnoticed | Verdict::Uninfected => "Survived",
        Verdict::Unreached => "NoCoverage",
        Verdict::Timeout => "Timeout",
        Verdict::Unviable => "CompileError",
        Verdict::Skipped => "Ignored",
    }
}

fn targets(test_index: &TestIndex) -> BTreeMap<&str, Target<'_>> {
    let mut targets: BTreeMap<&str, Target<'_>> = BTreeMap::new();
    for (number, test) in test_index.names.iter().enumerate() {
        let (target, name) = split_test_name(test);
        let id = TestNumber(number);
        let tests = &mut targets.entry(target).or_default().tests;
        tests.push(Test { id, name });
    }
    targets
}
