//! What cargo-mutants prints on standard output.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::args::MutantsArgs;
use super::outcome::{Described, Outcome, Summary};
use crate::mutate::Mutant;
use crate::text::count;

/// Each summary's word in the last line.
const TOTALS: [(Summary, &str); 5] = [
    (Summary::MissedMutant, "missed"),
    (Summary::CaughtMutant, "caught"),
    (Summary::Unviable, "unviable"),
    (Summary::Timeout, "timeouts"),
    (Summary::Success, "succeeded"),
];

pub(crate) fn list_mutants(mutants: &[Described<'_>], args: &MutantsArgs) -> String {
    if args.json {
        let objects: Value = mutants.iter().map(|it| it.to_json_with_diff()).collect();
        return format!("{objects:#}\n");
    }
    let entry = |described: &Described<'_>| {
        let diff = args.diff.then(|| described.diff() + "\n");
        format!(
            "{}\n{}",
            name(described.mutant, args),
            diff.unwrap_or_default()
        )
    };
    mutants.iter().map(entry).collect()
}

pub(crate) fn list_files(mutants: &[Described<'_>], args: &MutantsArgs) -> String {
    let files = mutants
        .iter()
        .map(|it| (&it.mutant.file, &it.mutant.package));
    let files = BTreeSet::from_iter(files).into_iter();
    if args.json {
        let objects = files.map(|(path, package)| json!({ "path": path, "package": package }));
        return format!("{:#}\n", Value::from_iter(objects));
    }
    files.map(|(path, _)| format!("{path}\n")).collect()
}

pub(crate) fn results(outcomes: &[Outcome<'_>], args: &MutantsArgs, time: Duration) -> String {
    let mutants = count(outcomes.len(), "mutant");
    let mut text = format!("Found {mutants} to test\n");
    for outcome in outcomes {
        let word = match outcome.summary {
            Summary::MissedMutant => "MISSED",
            Summary::Timeout => "TIMEOUT",
            Summary::Success => "ok",
            Summary::CaughtMutant if args.caught => "caught",
            Summary::Unviable if args.unviable => "unviable",
            Summary::CaughtMutant | Summary::Unviable => continue,
        };
        text += &format!("{word:8} {}\n", name(outcome.described.mutant, args));
    }
    let total = |&(summary, word): &(Summary, &str)| match summary.count_in(outcomes) {
        0 => None,
        number => Some(format!("{number} {word}")),
    };
    let totals: Vec<String> = TOTALS.iter().filter_map(total).collect();
    let time = (!args.no_times).then(|| format!(" in {}s", time.as_secs()));
    text + &format!(
        "{mutants} tested{}: {}\n",
        time.unwrap_or_default(),
        totals.join(", ")
    )
}

fn name(mutant: &Mutant, args: &MutantsArgs) -> String {
    match args.line_col {
        Some(false) => format!("{}: {}", mutant.file, mutant.description),
        Some(true) | None => mutant.name(),
    }
}
