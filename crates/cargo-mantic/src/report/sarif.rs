//! `report.sarif`: the survivors and timeouts in SARIF 2.1.0, as GitHub's code scanning takes it.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::columns::Columns;
use super::format::{Entry, Report};
use super::wording::{self, ADVICE};
use crate::files::Draft;
use crate::verdict::Verdict;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub shows no more of a run, and would choose among more by their level alone.
const MAX_RESULTS: usize = 5_000;

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Value,
    invocations: [Value; 1],
    column_kind: &'static str,
    /// Held as text, which takes a fraction of the memory of a [`Value`].
    results: Vec<Box<RawValue>>,
}

pub(super) fn write(report: &Report, out: &mut Draft) -> io::Result<()> {
    let mut entries: Vec<&Entry> = ADVICE
        .iter()
        .flat_map(|(verdict, _)| report.with_verdict(*verdict))
        .collect();
    entries.sort_by_key(|entry| report.is_known(entry));
    let mut files: BTreeMap<&str, Columns<'_>> = BTreeMap::new();
    let mut results = Vec::new();
    for entry in entries.iter().take(MAX_RESULTS) {
        let columns = files
            .entry(&entry.file)
            .or_insert_with(|| Columns::of(report, &entry.file));
        results.push(to_raw_value(&finding(report, entry, columns))?);
    }
    let run = Run {
        tool: json!({ "driver": {
            "name": "Mantic",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": ADVICE.map(|(verdict, advice)| rule(verdict, advice)),
        } }),
        invocations: [invocation(report, entries.len() - results.len())],
        column_kind: "utf16CodeUnits",
        results,
    };
    let log = Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [run],
    };
    Ok(serde_json::to_writer(out, &log)?)
}

fn rule(verdict: Verdict, advice: &str) -> Value {
    let title = match verdict {
        Verdict::Unnoticed => "No test notices this fault",
        Verdict::Uninfected => "No test has an input that shows this fault",
        Verdict::Unreached => "No test runs this code",
        _ => "A test does not end with this fault",
    };
    let help = format!(
        "{advice} `cargo mantic show ID` explains a mutant. If it is harmless, run \
         `cargo mantic accept ID --reason TEXT`."
    );
    json!({
        "id": verdict.name(),
        "shortDescription": { "text": title },
        "fullDescription": { "text": advice },
        "help": { "text": help },
        "defaultConfiguration": { "level": "warning" },
        "properties": { "tags": ["testing"] },
    })
}

fn invocation(report: &Report, left_out: usize) -> Value {
    let notification =
        |level: &str, text: &str| json!({ "level": level, "message": { "text": literal(text) } });
    let mut notifications: Vec<Value> = wording::not_judged(report)
        .iter()
        .map(|line| notification("error", &format!("Not judged: {}", wording::visible(line))))
        .collect();
    if left_out > 0 {
        let text = format!("{left_out} more results are only in report.json.");
        notifications.push(notification("warning", &text));
    }
    let mut invocation = json!({ "executionSuccessful": report.is_complete() });
    if !notifications.is_empty() {
        invocation["toolExecutionNotifications"] = notifications.into();
    }
    invocation
}

fn finding(report: &Report, entry: &Entry, columns: &Columns<'_>) -> Value {
    let (start, end) = (columns.start(entry), columns.end(entry));
    let text = format!(
        "Mutant {}: {}.\n{}",
        entry.id,
        wording::visible(entry.description()),
        wording::short_account(entry)
    );
    let is_known = report.is_known(entry);
    let mut finding = json!({
        "ruleId": entry.verdict.name(),
        "level": if is_known { "note" } else { "warning" },
        "message": { "text": literal(&text) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": report.uri_of(&entry.file), "uriBaseId": "%SRCROOT%" },
            "region": {
                "startLine": start.line, "startColumn": start.column,
                "endLine": end.line, "endColumn": end.column,
            },
        } }],
        // GitHub's upload action adds GitHub's own fingerprint, and warns of any other of that
        // name.
        "partialFingerprints": { "mutantId/v1": entry.id },
    });
    if report.known.is_some() {
        finding["baselineState"] = if is_known { "unchanged" } else { "new" }.into();
    }
    finding
}

/// In a message, `{0}` is a placeholder and `[text](1)` is a link. Rust code can look like both.
fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if !text.contains("](") {
        return text;
    }
    text.replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
}
