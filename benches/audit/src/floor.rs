//! The least time that an audit could take: one plain build, and the runs that show each survivor
//! to be one, in optimised code and on every CPU.

use std::collections::BTreeMap;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::{items, text};

/// Call it after an audit with `flags`. `features` are Cargo's own.
pub(crate) fn measure(
    mantic: &Mantic,
    subject: &Subject,
    flags: &[&str],
    features: &[&str],
) -> Result<Duration> {
    let runs = runs_of_survivors(mantic, subject, flags)?;
    let build = || {
        let mut command = Command::new("cargo");
        command
            .args(["test", "--no-run", "--message-format=json"])
            .args(features);
        command
    };
    let build_time = subject.time(&mut build(), &[0])?;
    let optimised = subject
        .prepare(build().env("CARGO_PROFILE_TEST_OPT_LEVEL", "3"))
        .output()?;
    ensure!(optimised.status.success(), "the optimised build has failed");
    let programs = programs_in(&String::from_utf8_lossy(&optimised.stdout));

    let mut test_time = Duration::ZERO;
    for (test, count) in runs {
        // A doctest has no program here, and counts as taking no time.
        let (target, path) = test.split_once(' ').unwrap_or_default();
        if let Some(program) = target.split_once("::").and_then(|it| programs.get(it.1)) {
            test_time +=
                count * subject.run(Command::new(program).args(["--exact", path]), &[0])?;
        }
    }
    Ok(build_time + test_time / thread::available_parallelism()?.get() as u32)
}

/// For each test, how many unnoticed mutants infect it. Only `--matrix` reports that.
fn runs_of_survivors(
    mantic: &Mantic,
    subject: &Subject,
    flags: &[&str],
) -> Result<BTreeMap<String, u32>> {
    let report = || read_json::<Value>(&subject.beside("mantic/report.json"));
    let is_unnoticed = |mutant: &&Value| mutant["verdict"] == "unnoticed";
    let mut command = mantic.command(subject);
    command.args(flags).args(["--matrix", "--re=^$"]);
    for mutant in items(&report()?["mutants"]).filter(is_unnoticed) {
        command.arg(format!("--re=^{}$", regex::escape(&text(&mutant["name"]))));
    }
    subject.run(&mut command, Mantic::FINISHED)?;
    let mut runs = BTreeMap::new();
    for test in items(&report()?["mutants"]).flat_map(|it| items(&it["infected_by"])) {
        *runs.entry(text(test)).or_default() += 1;
    }
    Ok(runs)
}

/// The test programs in Cargo's messages, by the names that a report has for their targets.
fn programs_in(messages: &str) -> BTreeMap<String, String> {
    let program = |message: Value| {
        let (kind, name) = (
            text(&message["target"]["kind"][0]),
            text(&message["target"]["name"]),
        );
        let target = match kind.as_str() {
            "bin" | "test" | "example" | "bench" => format!("{kind}/{name}"),
            _ => "lib".to_owned(),
        };
        (message["profile"]["test"] == true).then(|| (target, text(&message["executable"])))
    };
    messages
        .lines()
        .filter_map(|it| program(serde_json::from_str(it).ok()?))
        .collect()
}
