//! The runner under `cargo mantic test`: runs a test program as Cargo would, except that each
//! test with inner oracles gets a process of its own.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use mantic_runtime::woven::oracle::SHARED_PROCESS;

use super::exit_code;
use crate::build::plan::Plan;
use crate::build::{declared, environment};
use crate::project::{Layout, note_clean_state};
use crate::text::count;

/// The harness's flags that mean the same for a single test.
const FLAGS_FOR_ONE_TEST: &[&str] = &[
    "--ignored",
    "--include-ignored",
    "--nocapture",
    "--no-capture",
    "--show-output",
];

const FAILURE: u8 = 101;

pub(super) fn play(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let (program, arguments) = words.split_first().context("no test program was named")?;
    note_clean_state(layout, &plan.tree)?;
    let variables = environment::for_test(layout)?;
    let command = || -> Command {
        let mut words = plan
            .tools
            .runner
            .iter()
            .map(OsString::from)
            .chain([program.clone()]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).env_clear().envs(variables.clone());
        command
    };
    if Path::new(program)
        .file_stem()
        .is_some_and(|stem| stem == "rust_out")
    {
        // This is how rustdoc has a merged program run each doctest apart, when it runs it itself.
        let status = command()
            .args(arguments)
            .env("RUSTDOC_DOCTEST_BIN_PATH", program)
            .status()?;
        return Ok(exit_code(status));
    }

    let functions: BTreeSet<String> = declared::load(layout)?
        .into_iter()
        .map(|declaration| declaration.test)
        .collect();
    let list = |skips: &[String]| -> Result<BTreeSet<String>> {
        let output = command()
            .args(arguments)
            .args(skips)
            .arg("--list")
            .output()?;
        let lines = String::from_utf8_lossy(&output.stdout);
        Ok(lines
            .lines()
            .filter_map(|line| line.strip_suffix(": test"))
            .map(str::to_owned)
            .collect())
    };
    let only_lists = arguments
        .iter()
        .any(|argument| argument == "--list" || argument == "--help");
    let chosen = if only_lists || !has_oracles(program)? {
        BTreeSet::new()
    } else {
        list(&[])?
    };
    let with_oracles = chosen
        .iter()
        .filter(|name| name.split("::").any(|part| functions.contains(part)));
    let skips: Vec<String> = with_oracles.map(|name| format!("--skip={name}")).collect();
    let status = command().args(arguments).args(&skips).status()?;
    if skips.is_empty() {
        return Ok(exit_code(status));
    }

    // A skip also takes any test whose name merely contains it.
    let apart: Vec<String> = chosen.difference(&list(&skips)?).cloned().collect();
    let flags: Vec<&OsString> = arguments
        .iter()
        .filter(|argument| FLAGS_FOR_ONE_TEST.iter().any(|flag| argument == flag))
        .collect();
    let all_passed = run_apart(&apart, &flags, command)?;
    Ok(if all_passed {
        exit_code(status)
    } else {
        ExitCode::from(FAILURE)
    })
}

/// Whether any test in `program` turns oracles on. Only then is it sure to have a harness to ask.
fn has_oracles(program: &OsString) -> Result<bool> {
    let sign = regex::bytes::Regex::new(&regex::escape(SHARED_PROCESS))?;
    Ok(sign.is_match(&std::fs::read(program)?))
}

/// Returns whether none failed.
fn run_apart(names: &[String], flags: &[&OsString], command: impl Fn() -> Command) -> Result<bool> {
    let mut out = std::io::stdout();
    writeln!(
        out,
        "running {} apart, for their inner oracles",
        count(names.len(), "test")
    )?;
    let shows_output = flags
        .iter()
        .any(|flag| !flag.to_string_lossy().contains("ignored"));
    let (mut failed, mut ignored, mut details) = (0, 0, String::new());
    for name in names {
        let output = command().args(flags).args(["--exact", name]).output()?;
        let log = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .concat();
        let is_ignored = output.status.success() && log.contains("0 passed; 0 failed; 1 ignored");
        let verdict = match (output.status.success(), is_ignored) {
            (false, _) => "FAILED",
            (true, true) => "ignored",
            (true, false) => "ok",
        };
        writeln!(out, "test {name} ... {verdict}")?;
        failed += usize::from(!output.status.success());
        ignored += usize::from(is_ignored);
        if !output.status.success() || shows_output {
            details += &format!(
                "\n---- {name} ----\n{}\n",
                log.trim().trim_start_matches("running 1 test").trim()
            );
        }
    }
    let (result, passed) = (
        if failed == 0 { "ok" } else { "FAILED" },
        names.len() - failed - ignored,
    );
    writeln!(
        out,
        "{details}\ntest result: {result}. {passed} passed; {failed} failed; {ignored} ignored\n"
    )?;
    Ok(failed == 0)
}
