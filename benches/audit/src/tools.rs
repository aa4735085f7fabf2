//! How each mutation tester is run, and how its results are read.

use std::fs;
use std::process::Command;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, Result};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

/// One cold run of a tool.
#[derive(Debug)]
pub(crate) struct Run {
    pub time: Duration,
    /// Each mutant, as (its name, its verdict in the tool's own word).
    pub verdicts: Vec<(String, String)>,
}

pub(crate) fn mantic(mantic: &Mantic, subject: &Subject, flags: &[&str]) -> Result<Run> {
    let time = subject.time(mantic.command(subject).args(flags), Mantic::FINISHED)?;
    let report: Value = read_json(&subject.beside("mantic/report.json"))?;
    let verdicts = items(&report["mutants"]).map(|m| (text(&m["name"]), text(&m["verdict"])));
    Ok(Run {
        time,
        verdicts: verdicts.collect(),
    })
}

pub(crate) fn is_installed(subcommand: &str) -> bool {
    let output = Command::new("cargo")
        .args([subcommand, "--version"])
        .output();
    output.is_ok_and(|output| output.status.success())
}

/// Runs cargo-mutants on one mutant in `sample`, with a job for each processor.
pub(crate) fn cargo_mutants(subject: &Subject, sample: u32) -> Result<Run> {
    let output = subject.beside("");
    let mut command = Command::new("cargo");
    command.args([
        "mutants",
        "--sharding=round-robin",
        &format!("--shard=0/{sample}"),
    ]);
    command
        .arg(format!("--jobs={}", available_parallelism()?))
        .arg("--output")
        .arg(&output);
    let time = subject.time(&mut command, &[0, 2, 3])?;
    let mut verdicts = Vec::new();
    for verdict in ["caught", "missed", "timeout", "unviable"] {
        let names = fs::read_to_string(output.join(format!("mutants.out/{verdict}.txt")))?;
        verdicts.extend(
            names
                .lines()
                .map(|name| (name.to_owned(), verdict.to_owned())),
        );
    }
    Ok(Run { time, verdicts })
}

/// Runs cargo-gamma on one mutant in `sample`.
pub(crate) fn cargo_gamma(subject: &Subject, sample: u32) -> Result<Run> {
    let output = subject.beside("gamma");
    let mut command = Command::new("cargo");
    command.args([
        "gamma",
        "run",
        "--incremental=no",
        "--shard-index=0",
        &format!("--shard-count={sample}"),
    ]);
    // Its memory limits need a control group of its own, which a container rarely has.
    command
        .args(["--memory=off", "--cache-dir"])
        .arg(subject.beside("gamma-cache"));
    let time = subject.time(command.arg("--artifact-dir").arg(&output), &[0])?;
    let report: Value = read_json(&output.join("gamma-report.json"))?;
    let files = report["files"]
        .as_object()
        .context("its report lists no files")?;
    let mutants = files.values().flat_map(|file| items(&file["mutants"]));
    let verdicts = mutants.map(|mutant| (text(&mutant["id"]), text(&mutant["status"])));
    Ok(Run {
        time,
        verdicts: verdicts.collect(),
    })
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
