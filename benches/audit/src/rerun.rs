//! Wall time once everything has been built: with nothing changed, and after an edit.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::{items, text};

/// The fewest lines that the edited function has.
const FUNCTION_LINES: u64 = 10;

/// The statements of a function's body.
#[derive(Debug, PartialEq)]
struct Function {
    name: String,
    file: String,
    first_line: u64,
    last_line: u64,
}

pub(crate) fn measure(mantic: &Mantic, subject: &Subject, rounds: u32) -> Result<()> {
    let test = || subject.run(Command::new("cargo").arg("test"), &[0]);
    let audit = |flags: &[&str]| subject.run(mantic.command(subject).args(flags), Mantic::FINISHED);
    subject.write(".gitignore", "target\n")?;
    git(subject, &["init", "--quiet"])?;
    test()?;
    commit(subject)?;
    audit(&[])?;
    for _ in 0..rounds {
        print_row("nothing changed", audit(&[])?, test()?);
    }

    // One edit for each round, spread evenly over the crate.
    let functions = functions(&report(subject)?);
    for round in 0..rounds as usize {
        let index = (2 * round + 1) * functions.len() / (2 * rounds as usize);
        let function = functions.get(index).context("no function is long enough")?;
        println!("  after an edit to {}", function.name);
        edit(subject, function)?;
        let test_time = test()?;
        let since = audit(&["--since", "HEAD"])?;
        let mutants = items(&report(subject)?["mutants"]).count();
        print_row(
            &format!("--since HEAD, {mutants} mutants"),
            since,
            test_time,
        );
        print_row("a whole audit", audit(&[])?, test_time);
        commit(subject)?;
    }
    Ok(())
}

fn report(subject: &Subject) -> Result<Value> {
    read_json(&subject.beside("mantic/report.json"))
}

/// The functions that tests reach, as the mutants that replace their bodies show them.
fn functions(report: &Value) -> Vec<Function> {
    let is_wanted = |mutant: &&Value| mutant["operator"] == "body" && mutant["verdict"] == "caught";
    let function = |mutant: &Value| Function {
        name: text(&mutant["function"]),
        file: text(&mutant["file"]),
        first_line: mutant["line"].as_u64().unwrap_or_default(),
        last_line: mutant["end_line"].as_u64().unwrap_or_default(),
    };
    let mut functions: Vec<Function> = items(&report["mutants"])
        .filter(is_wanted)
        .map(function)
        .collect();
    functions.retain(|function| function.last_line - function.first_line + 1 >= FUNCTION_LINES);
    functions.dedup();
    functions
}

/// Adds a statement, and indents the others, so that the whole body is in the diff.
fn edit(subject: &Subject, function: &Function) -> Result<()> {
    let mut edited = String::new();
    for (number, line) in (1..).zip(subject.read(&function.file)?.split_inclusive('\n')) {
        if number == function.first_line {
            edited += "core::hint::black_box(0);";
        } else if (function.first_line..=function.last_line).contains(&number) {
            edited += " ";
        }
        edited += line;
    }
    subject.write(&function.file, &edited)
}

fn commit(subject: &Subject) -> Result<()> {
    git(subject, &["add", "--all"])?;
    git(subject, &["commit", "--quiet", "--message=Benchmark"])
}

fn git(subject: &Subject, arguments: &[&str]) -> Result<()> {
    let author = [
        "-c",
        "user.name=Benchmark",
        "-c",
        "user.email=benchmark@example.invalid",
    ];
    subject
        .run(Command::new("git").args(author).args(arguments), &[0])
        .map(drop)
}

fn print_row(what: &str, time: Duration, test_time: Duration) {
    let (seconds, test_seconds) = (time.as_secs_f64(), test_time.as_secs_f64());
    let ratio = time.div_duration_f64(test_time);
    println!("  {what:<28} {seconds:>6.2} s, {ratio:>5.2} x the {test_seconds:.2} s of cargo test");
}
