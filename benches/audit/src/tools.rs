//! How Mantic is run, and how its report is read.

use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

/// One cold audit.
#[derive(Debug)]
pub(crate) struct Run {
    pub time: Duration,
    /// Each mutant, as (its name, its verdict).
    pub verdicts: Vec<(String, String)>,
    pub tests: u64,
    /// How many mutants had no verdict yet when the audit was stopped.
    pub open: usize,
}

pub(crate) fn mantic(mantic: &Mantic, subject: &Subject, flags: &[&str]) -> Result<Run> {
    let time = subject.time(mantic.command(subject).args(flags), Mantic::FINISHED)?;
    let (path, seconds) = (subject.beside("mantic/report.json"), time.as_secs());
    ensure!(
        path.exists(),
        "the audit has ended after {seconds} s, before it had tested any mutant"
    );
    let report: Value = read_json(&path)?;
    let verdicts = items(&report["mutants"]).map(|m| (text(&m["name"]), text(&m["verdict"])));
    Ok(Run {
        time,
        verdicts: verdicts.collect(),
        tests: report["tests"]["count"].as_u64().unwrap_or_default(),
        open: items(&report["mutants"])
            .filter(|it| it["cause"] == "open")
            .count(),
    })
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn is_survivor(mutant: &Value) -> bool {
    ["unnoticed", "uninfected", "unreached"].contains(&&*text(&mutant["verdict"]))
}
