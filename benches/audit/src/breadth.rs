//! Whether widely used crates get a report with no settings.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;
use walkdir::WalkDir;

use crate::tools::{items, text};

/// A line for each crate: its kind, and its `NAME@VERSION`.
const CRATES: &str = include_str!("../breadth.txt");

/// A crate is audited in one shard for each this many lines, and only the first is run.
const LINES_PER_SHARD: usize = 500;

/// The same for a procedural macro, each of whose mutants has its tests compiled again.
const MACRO_LINES_PER_SHARD: usize = 50;

const TIME_LIMIT: &str = "10m";

/// Prints a row of a table for each crate whose line has one of `words`, or for all.
pub(crate) fn measure(mantic: &Mantic, folder: &Path, words: &[String]) -> Result<()> {
    println!("| Crate | Kind | Shard | Tests | Mutants | Caught | Not judged |");
    println!("|---|---|---|--:|--:|--:|--:|");
    let is_wanted = |line: &&str| words.is_empty() || words.iter().any(|it| line.contains(it));
    let mut failed: Vec<&str> = Vec::new();
    for line in CRATES.lines().filter(is_wanted) {
        let (kind, spec) = line.split_once(' ').context("a line lacks its kind")?;
        // The crates take turns in one folder, so that a dependency is built once for all.
        let subject = Subject::download(spec, folder);
        match subject.and_then(|subject| cells(mantic, &subject, kind)) {
            Ok(cells) => println!("| {} | {kind} | {cells} |", spec.replace('@', " ")),
            Err(error) => {
                eprintln!("{spec}: {error:#}");
                failed.push(spec);
            }
        }
    }
    ensure!(failed.is_empty(), "no report for {}", failed.join(", "));
    Ok(())
}

fn cells(mantic: &Mantic, subject: &Subject, kind: &str) -> Result<String> {
    let size = if kind == "macro" {
        MACRO_LINES_PER_SHARD
    } else {
        LINES_PER_SHARD
    };
    let shard = format!("0/{}", lines_of(subject).div_ceil(size).max(1));
    let limited = |program: &Path| {
        let mut command = Command::new("timeout");
        command.arg(TIME_LIMIT).arg(program);
        command
    };
    let mut audit = limited(&mantic.0);
    audit
        .args(["--shard", &shard, "-o"])
        .arg(subject.beside("mantic"));
    if let Err(error) = subject.run(&mut audit, Mantic::FINISHED) {
        return match subject.run(limited("cargo".as_ref()).arg("test"), &[0]) {
            Ok(_) => Err(error),
            Err(_) => Ok("its own `cargo test` fails | | | |".to_owned()),
        };
    }
    let report: Value = read_json(&subject.beside("mantic/report.json"))?;
    let count = |field: &str, value: &str| {
        let mutants = items(&report["mutants"]);
        mutants.filter(|it| text(&it[field]) == value).count()
    };
    Ok(format!(
        "{shard} | {} | {} | {} | {}",
        report["tests"]["count"],
        items(&report["mutants"]).count(),
        count("verdict", "caught"),
        count("cause", "not-judged") + items(&report["not_judged"]).count(),
    ))
}

fn lines_of(subject: &Subject) -> usize {
    let files = WalkDir::new(subject.root.join("src")).into_iter().flatten();
    let texts = files.filter_map(|file| fs::read_to_string(file.path()).ok());
    texts.map(|text| text.lines().count()).sum()
}
