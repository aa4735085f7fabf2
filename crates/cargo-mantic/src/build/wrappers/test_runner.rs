//! The runner under `cargo mantic test`: runs a test program as Cargo would, except that each
//! test with inner oracles gets a process of its own.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use mantic_runtime::injected::oracle::SHARED_PROCESS;

use super::tool::{self, exit_code};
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

pub(super) fn main(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let (program, arguments) = words.split_first().context("no test program was named")?;
    note_clean_state(layout, &plan.tree)?;
    let variables = environment::for_test(layout)?;
    let command = || -> Command {
        let runner = plan.tools.runner.iter().map(OsString::from);
        let mut command = tool::command(runner.chain([program.clone()]));
        command.env_clear().envs(variables.clone());
        command
    };
    if is_doctest(program.as_ref()) {
        // This is how rustdoc has a merged program run each doctest apart, when it runs it itself.
        let mut command = command();
        command.env("RUSTDOC_DOCTEST_BIN_PATH", program);
        return Ok(exit_code(tool::status(command.args(arguments))?));
    }

    let functions: BTreeSet<String> = declared::load(layout)?
        .into_iter()
        .map(|declaration| declaration.test)
        .collect();
    let list = |skips: &[String]| -> Result<BTreeSet<String>> {
        let output = tool::output(command().args(arguments).args(skips).arg("--list"))?;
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
    let status = tool::status(command().args(arguments).args(&skips))?;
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

/// Whether `program` has the name that rustdoc gives to every program of doctests.
pub(super) fn is_doctest(program: &Path) -> bool {
    program.file_stem().is_some_and(|stem| stem == "rust_out")
}

/// Whether any test in `program` turns oracles on. Only then is it sure to have a harness to ask.
fn has_oracles(program: &OsString) -> Result<bool> {
    let sign = regex::bytes::Regex::new(&regex::escape(SHARED_PROCESS))?;
    Ok(sign.is_match(&fs_err::read(program)?))
}

/// Runs each test in a process of its own, and prints as libtest would. Returns whether none
/// failed.
fn run_apart(names: &[String], flags: &[&OsString], command: impl Fn() -> Command) -> Result<bool> {
    let mut out = std::io::stdout();
    writeln!(
        out,
        "running {} with inner oracles, one to a process",
        count(names.len(), "test")
    )?;
    let shows_output = flags
        .iter()
        .any(|flag| !flag.to_string_lossy().contains("ignored"));
    let (mut failed, mut ignored, mut details) = (0, 0, String::new());
    for name in names {
        let output = tool::output(command().args(flags).args(["--exact", name]))?;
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
    let result = if failed == 0 { "ok" } else { "FAILED" };
    let passed = names.len() - failed - ignored;
    writeln!(
        out,
        "{details}\ntest result: {result}. {passed} passed; {failed} failed; {ignored} ignored\n"
    )?;
    Ok(failed == 0)
}
