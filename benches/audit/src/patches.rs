//! Whether a verdict is what `cargo test` says with the mutant's patch applied.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use clap::Args;
use serde_json::Value;

use crate::tools::{self, is_survivor, items, text};

/// Tests that take this many times as long as usual, and [`GRACE`] more, have hung.
const HANG_FACTOR: u32 = 10;
const GRACE: Duration = Duration::from_secs(2);

const BUILD_TIME: Duration = Duration::from_secs(120);
const MEMORY_LIMIT: u64 = 4 << 30;

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// How many caught mutants to apply, and how many survivors
    #[arg(long, default_value_t = 30)]
    each: usize,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Of the caught mutants, apply only those that were caught as hangs
    #[arg(long)]
    hangs: bool,
    /// Take one sample, of the mutants that release 0.1.0 did not have
    #[arg(long, conflicts_with = "hangs")]
    new: bool,
}

/// What `cargo test` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Truth {
    Passes,
    Fails,
    Hangs,
    DoesNotBuild,
}

pub(crate) fn measure(mantic: &Mantic, subject: &Subject, options: &Options) -> Result<()> {
    tools::mantic(mantic, subject, &[])?;
    let report: Value = read_json(&subject.beside("mantic/report.json"))?;
    subject.run(&mut cargo_test(BUILD_TIME), &[0])?;
    let limit = GRACE + HANG_FACTOR * subject.run(&mut cargo_test(BUILD_TIME), &[0])?;

    for (kind, mut mutants, size) in samples(&report, options) {
        let total = mutants.len();
        fastrand::Rng::with_seed(options.seed).shuffle(&mut mutants);
        mutants.truncate(size);
        let mut truths = Vec::new();
        for mutant in &mutants {
            let truth = with_patch(mantic, subject, mutant, || truth(subject, limit))?;
            let agrees = match truth {
                Truth::Passes => mutant["verdict"] != "caught",
                Truth::Fails | Truth::Hangs => mutant["verdict"] == "caught",
                Truth::DoesNotBuild => false,
            };
            if !agrees {
                let (verdict, name) = (text(&mutant["verdict"]), text(&mutant["name"]));
                println!("  {verdict}, but `cargo test` says {truth:?}: {name}");
            }
            truths.push(truth);
        }
        let count = |wanted: Truth| truths.iter().filter(|truth| **truth == wanted).count();
        println!(
            "  {} of {total} {kind}: {} pass, {} fail, {} hang, {} do not build",
            truths.len(),
            count(Truth::Passes),
            count(Truth::Fails),
            count(Truth::Hangs),
            count(Truth::DoesNotBuild),
        );
    }
    Ok(())
}

/// What to draw from, as (its name, its mutants, how many of them to apply).
fn samples<'r>(report: &'r Value, options: &Options) -> Vec<(&'static str, Vec<&'r Value>, usize)> {
    let all_that = |is_it: &dyn Fn(&Value) -> bool| -> Vec<&'r Value> {
        items(&report["mutants"])
            .filter(|mutant| is_it(mutant))
            .collect()
    };
    let is_caught = |mutant: &Value| {
        mutant["verdict"] == "caught"
            && (!options.hangs || mutant["caught_by"][0]["oracle"] == "hang")
    };
    let is_new = |mutant: &Value| {
        mutant["former_id"].is_null() && (is_caught(mutant) || is_survivor(mutant))
    };
    let mut samples = match options.new {
        true => vec![("new", all_that(&is_new), options.each)],
        false => vec![
            ("caught", all_that(&is_caught), options.each),
            ("surviving", all_that(&is_survivor), options.each),
        ],
    };
    samples.push((
        "equivalent",
        all_that(&|mutant| mutant["cause"] == "equivalent"),
        usize::MAX,
    ));
    samples
}

/// Calls `work` while the patch that `show --diff` prints is applied.
fn with_patch<T>(
    mantic: &Mantic,
    subject: &Subject,
    mutant: &Value,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (file, patch) = (text(&mutant["file"]), subject.beside("mutant.diff"));
    let original = subject.read(&file)?;
    let mut show = mantic.command(subject);
    let shown = subject
        .prepare(show.args(["show", &text(&mutant["id"]), "--diff"]))
        .output()?;
    ensure!(shown.status.success(), "`show` has failed");
    fs::write(&patch, shown.stdout)?;
    subject.run(
        Command::new("patch")
            .args(["--binary", "-p1", "-i"])
            .arg(patch),
        &[0],
    )?;
    let result = work();
    subject.write(&file, &original)?;
    result
}

fn truth(subject: &Subject, limit: Duration) -> Result<Truth> {
    let status = |command: &mut Command| {
        let quiet = command.stdout(Stdio::null()).stderr(Stdio::null());
        subject
            .prepare(quiet)
            .status()
            .context("cannot run `timeout`")
    };
    if !status(cargo_test(BUILD_TIME).arg("--no-run"))?.success() {
        // A macro that compiles is caught by a user that then does not.
        let mut build = Command::new("cargo");
        build.arg("build").env("RUSTFLAGS", "--cap-lints=allow");
        let is_macro = subject.read("Cargo.toml")?.contains("proc-macro = true");
        return Ok(match is_macro && status(&mut build)?.success() {
            true => Truth::Fails,
            false => Truth::DoesNotBuild,
        });
    }
    Ok(match status(&mut cargo_test(limit))?.code() {
        Some(0) => Truth::Passes,
        Some(101) => Truth::Fails,
        _ => Truth::Hangs,
    })
}

/// Lints are capped, as they are in an audit.
fn cargo_test(limit: Duration) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--signal=KILL", &limit.as_secs_f64().to_string()]);
    command.args([
        "prlimit",
        &format!("--data={MEMORY_LIMIT}"),
        "cargo",
        "test",
    ]);
    command.env("RUSTFLAGS", "--cap-lints=allow");
    command
}
