//! `report.json`. Every later version must read what this one writes.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use camino::Utf8Path;
use internment::Intern;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::outputs::{self, Outputs};
use crate::digest::digest;
use crate::exit::Exit;
use crate::files;
use crate::model::{Gap, LogicLines, Oracle};
use crate::mutate::{self, Operator};
use crate::syntax::SourceText;
use crate::verdict::{Cause, Infection, Verdict};

pub(super) const FILE_NAME: &str = "report.json";
const FORMAT: u64 = 1;

const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');

/// A test's name. Under `--matrix` a report has millions, so the text of each is held only once.
pub(crate) type TestName = Intern<String>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    format: u64,
    /// The workspace's folder within its repository, if it is not the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace_path: Option<String>,
    /// The percentage that the score must reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    /// A hash of the options that have chosen the mutants, apart from a diff and a shard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// Only under `--known`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<Comparison>,
    pub mutants: Vec<Entry>,
    /// The code that should have mutants, and has none because Mantic could not handle it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_judged: Vec<Gap>,
    /// Whether only the lines of a diff were audited.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_diff: bool,
    /// For the audited lines of each file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logic_lines: Vec<LogicLines>,
    #[serde(default)]
    pub tests: Tests,
    /// The text of each file that has mutants, as it was audited.
    #[serde(default)]
    pub sources: BTreeMap<String, String>,
    /// Stored in a file of its own.
    #[serde(skip)]
    pub outputs: Outputs,
}

/// How an audit stands against its known report, beside each [`Entry::is_new`].
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Comparison {
    /// The ids of the caught mutants that were survivors or timeouts there.
    pub newly_caught: Vec<String>,
    /// If this report has replaced the known one: the survivors of that which it has not judged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub carried: Vec<String>,
}

/// Which part of an audit a shard's report is.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub index: usize,
    pub count: usize,
    /// Hashes of what all the shards must have in common.
    pub audit: BTreeMap<String, String>,
    /// The index of each of its mutants in the whole report.
    pub places: Vec<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tests {
    /// How many tests were used.
    pub count: usize,
    /// Their names, sorted. A report of release 0.1.0 lacks them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<TestName>,
    /// Those of them that neither reach nor catch any of the report's mutants.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub idle: Vec<TestName>,
    /// The tests that catch nothing, because they also fail without a mutant.
    pub unstable: Vec<String>,
    /// How many tests were left out for being marked `#[ignore]`.
    #[serde(skip_serializing_if = "is_zero")]
    pub ignored: usize,
    /// The packages of the workspace that use a mutated one, and whose tests were left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_packages: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: String,
    /// The id that release 0.1.0 gave this mutant, which a user may have stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_id: Option<String>,
    pub name: String,
    #[serde(default)]
    pub package: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub function: Option<String>,
    pub end_line: usize,
    pub end_column: usize,
    pub replacement: String,
    pub operator: Operator,
    pub verdict: Verdict,
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Whether this is a survivor or a timeout that the report of `--known` does not have as one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_new: bool,
    pub infection: Infection,
    pub caught_by: Vec<CaughtBy>,
    /// For an uninfected mutant, the input that would infect it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    /// How many tests reach it.
    #[serde(default)]
    pub test_count: usize,
    /// For a survivor or a timeout, a few of the tests involved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sample_tests: Vec<TestName>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reached_by: Option<Vec<TestName>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub infected_by: Option<Vec<TestName>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CaughtBy {
    pub test: TestName,
    pub oracle: Oracle,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Default for Report {
    fn default() -> Report {
        Report {
            format: FORMAT,
            shard: None,
            selection: None,
            known: None,
            workspace_path: None,
            min_score: None,
            mutants: Vec::new(),
            not_judged: Vec::new(),
            is_for_diff: false,
            logic_lines: Vec::new(),
            tests: Tests::default(),
            sources: BTreeMap::new(),
            outputs: Outputs::new(),
        }
    }
}

impl Report {
    pub(super) fn save(&self, folder: &Utf8Path) -> Result<()> {
        outputs::save(&self.outputs, folder)?;
        files::write_pretty_json(folder.join(FILE_NAME), self)
    }

    pub(crate) fn load(folder: &Utf8Path) -> Result<Report> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Err(Exit::BadInput.error(format!(
                "there is no report in {folder}; run `cargo mantic` first"
            )));
        }
        let mut report = Report::read(&path)?;
        report.outputs = outputs::load(folder);
        Ok(report)
    }

    /// The report alone, without its outputs. Fields that a later version has added are passed over.
    pub(super) fn read(path: &Utf8Path) -> Result<Report> {
        let unusable = |cause: String| Exit::BadInput.error(format!("cannot use {path}: {cause}"));
        let text =
            files::read_text(path).map_err(|error| unusable(error.root_cause().to_string()))?;
        Report::parse(&text).map_err(unusable)
    }

    fn parse(text: &str) -> Result<Report, String> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }

        let other_format = |format: u64| {
            format!("it has format {format}, and this Mantic reads format {FORMAT}; update Mantic")
        };
        let error = match serde_json::from_str::<Report>(text) {
            Ok(report) if report.format == FORMAT => return Ok(report),
            Ok(report) => return Err(other_format(report.format)),
            Err(error) => error,
        };
        Err(match serde_json::from_str(text) {
            // The report may name an operator or a kind of oracle that this version lacks.
            Ok(Versioned { format: FORMAT }) => {
                format!("{error}; update Mantic if a newer one wrote it, or run the audit again")
            }
            Ok(Versioned { format }) => other_format(format),
            Err(_) => format!("{error}; run `cargo mantic` again to make a new one"),
        })
    }

    /// Tells whether two audits were of the same text.
    pub(crate) fn sources_digest(&self) -> String {
        let parts: Vec<&String> = self
            .sources
            .iter()
            .flat_map(|(file, text)| [file, text])
            .collect();
        digest(&parts)
    }

    pub(crate) fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Entry> {
        self.mutants
            .iter()
            .filter(move |entry| entry.verdict == verdict)
    }

    /// The survivors and the timeouts.
    pub(crate) fn uncaught(&self) -> impl Iterator<Item = &Entry> {
        self.mutants.iter().filter(|entry| entry.is_uncaught())
    }

    /// Whether `entry` is a survivor or a timeout that `--known` lets pass.
    pub(super) fn is_known(&self, entry: &Entry) -> bool {
        self.known.is_some() && entry.is_uncaught() && !entry.is_new
    }

    pub(crate) fn with_cause(&self, cause: Cause) -> impl Iterator<Item = &Entry> {
        self.mutants
            .iter()
            .filter(move |entry| entry.cause == Some(cause))
    }

    /// Whether Mantic has judged all that the user has not left out.
    pub(crate) fn is_complete(&self) -> bool {
        self.not_judged.is_empty()
            && self.with_cause(Cause::NotJudged).next().is_none()
            && !self.mutants.iter().any(Entry::is_open)
    }

    pub(super) fn by_file(&self) -> BTreeMap<&str, Vec<&Entry>> {
        let mut files: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        for entry in &self.mutants {
            files.entry(&entry.file).or_default().push(entry);
        }
        files
    }

    /// The path of `file` from the repository's root, which is how CI servers know it.
    pub(super) fn path_of(&self, file: &str) -> String {
        match &self.workspace_path {
            Some(workspace) => format!("{workspace}/{file}"),
            None => file.to_owned(),
        }
    }

    /// The path of `file` from the repository's root, as a relative URI.
    pub(super) fn uri_of(&self, file: &str) -> String {
        utf8_percent_encode(&self.path_of(file), ESCAPED_IN_URIS).to_string()
    }

    /// The audited text of the entry's file, and the bytes that the mutant replaces in it.
    pub(crate) fn place_of(&self, entry: &Entry) -> Option<(&str, Range<usize>)> {
        let text = self.sources.get(&entry.file)?;
        let start = offset(text, entry.line, entry.column)?;
        let end = offset(text, entry.end_line, entry.end_column)?;
        (start <= end).then_some((text, start..end))
    }
}

impl Entry {
    /// Whether this is a survivor or a timeout.
    pub(crate) fn is_uncaught(&self) -> bool {
        self.verdict.is_survivor() || self.verdict == Verdict::Timeout
    }

    /// Whether the audit was stopped before it had this mutant's verdict.
    pub(crate) fn is_open(&self) -> bool {
        self.cause == Some(Cause::Open)
    }

    /// Every test that reaches the mutant if those are known, or else the sample.
    pub(super) fn known_tests(&self) -> &[TestName] {
        self.reached_by.as_ref().unwrap_or(&self.sample_tests)
    }

    /// The reason, if the sandbox has stopped the mutant.
    pub(crate) fn refusal(&self) -> Option<&str> {
        let is_refused = self.cause == Some(Cause::Refused);
        self.reason.as_deref().filter(|_| is_refused)
    }

    /// The name without its place.
    pub(crate) fn description(&self) -> &str {
        let place = format!("{}:{}:{}: ", self.file, self.line, self.column);
        self.name.strip_prefix(&place).unwrap_or(&self.name)
    }

    /// The name without its place and its function.
    pub(crate) fn action(&self) -> &str {
        mutate::action_of(self.description(), self.function.as_deref())
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

fn offset(text: &str, line: usize, column: usize) -> Option<usize> {
    let line_start = match line.checked_sub(2) {
        Some(breaks_before) => text.match_indices('\n').nth(breaks_before)?.0 + 1,
        None => SourceText::new(text).mark_length(),
    };
    let rest = &text[line_start..];
    let mut starts = rest.char_indices().map(|(at, _)| at).chain([rest.len()]);
    Some(line_start + starts.nth(column.checked_sub(1)?)?)
}
