//! Reports for the unit tests.

use serde_json::json;

use super::format::{Entry, Report};

/// A whole audit with these mutants, each written `ID VERDICT [FILE:LINE:COLUMN]`, between commas.
pub(super) fn report(mutants: &str) -> Report {
    let mut report = Report::default();
    report.selection = Some("all".to_owned());
    report.mutants = mutants.split(", ").map(entry).collect();
    for entry in &report.mutants {
        let text = "let value = first + second;\n".repeat(100);
        report.sources.insert(entry.file.clone(), text);
    }
    report
}

/// The verdict `open` stands for a skip with that cause.
fn entry(text: &str) -> Entry {
    let mut words = text.split(' ');
    let (id, verdict) = (words.next().unwrap(), words.next().unwrap());
    let place = words.next().unwrap_or("src/lib.rs:1:1");
    let [column, line, file] = Vec::from_iter(place.rsplitn(3, ':'))[..] else {
        panic!("{place} is no place");
    };
    let [line, column]: [usize; 2] = [line, column].map(|number| number.parse().unwrap());
    let cause = (verdict == "open").then_some(verdict);
    let entry = json!({
        "id": id, "name": format!("{place}: change {id} in f"), "function": "f",
        "file": file, "line": line, "column": column, "end_line": line, "end_column": column + 1,
        "replacement": "-", "operator": "arithmetic", "infection": "observed", "caught_by": [],
        "verdict": cause.map_or(verdict, |_| "skipped"), "cause": cause,
    });
    serde_json::from_value(entry).unwrap()
}
