//! The rustdoc wrapper: has the doctests compiled and captured, and finds out which is which.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use super::runner::DOCTEST_MARKER;
use super::tool::{self, exit_code};
use crate::build::capture::{self, BrokenDoctest, CAPTURES_VARIABLE, Doctest, TestInvocation};
use crate::build::doctests::{DeferredRustdoc, OPTIMISED_EXTENSION, ORDERED_VARIABLE};
use crate::build::expansions::{self, ENDLESS_MACRO, Product};
use crate::build::plan::{Mode, Plan};
use crate::build::shared_files;
use crate::digest::digest;
use crate::project::Layout;
use crate::{files, secrets};

pub(super) fn main(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    // Cargo deletes its own file of arguments when this process ends.
    let whole = tool::with_files_read(&words)?;
    let is_for_tests = whole.iter().any(|word| word == "--test");
    let chooses_assertions = whole.iter().any(|it| it.contains("debug-assertions"));
    let words = tool::shortened(whole, layout)?;
    let mut command = Command::new(&plan.tools.rustdoc);
    command.args(&words);
    if !is_for_tests {
        return Ok(exit_code(tool::status(&mut command)?));
    }
    let package = env::var("CARGO_PKG_NAME")?;
    if plan.mode == Mode::Mutants && env::var_os(ORDERED_VARIABLE).is_none() {
        DeferredRustdoc::leave(layout, &package, words)?;
        return Ok(ExitCode::SUCCESS);
    }
    let is_optimised = !plan.optimises.is_empty();
    if is_optimised {
        if !plan.optimises.contains(&package) {
            return Ok(ExitCode::SUCCESS);
        }
        command.args(optimising_flags(plan, chooses_assertions));
    }
    let unnamed = layout.temporary(&format!("doctests-{package}"));
    files::empty_folder(&unnamed)?;
    command
        .args((!plan.keeps_debug_information).then_some("-Cstrip=debuginfo"))
        .env(CAPTURES_VARIABLE, &unnamed)
        .env_remove(ORDERED_VARIABLE)
        .env_remove("RUST_TEST_NOCAPTURE");
    let output = match plan.macro_packages.is_empty() {
        true => Some(tool::output(&mut command)?),
        false => expansions::compile(
            layout,
            &format!("doctests-{package}"),
            Product::Doctests,
            &mut command,
        )?,
    };
    let Some(output) = output else {
        eprintln!("error: {ENDLESS_MACRO}");
        return Ok(ExitCode::FAILURE);
    };
    let log = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() && !log.contains("test result: ") {
        std::io::stderr().write_all(&output.stderr)?;
        return Ok(exit_code(output.status));
    }

    let folder = shared_files::captures(layout);
    let mut captures: Vec<TestInvocation> = capture::read_all(&unnamed, "capture")?;
    for (name, output) in failures(&log) {
        let is_marked = |capture: &&mut TestInvocation| {
            output.contains(&format!("{DOCTEST_MARKER}{}\n", capture.program.display()))
        };
        match captures.iter_mut().find(is_marked) {
            Some(capture) => capture.doctests.push(unmerged(name, false)),
            None if is_optimised => {}
            None => {
                let path = folder.join(format!("{}.broken", digest(&[&package, name])));
                let broken = BrokenDoctest {
                    package: package.clone(),
                    name: name.to_owned(),
                    output: secrets::mask(output),
                };
                files::write_json(path, &broken)?;
            }
        }
    }
    name_should_panic_doctests(&log, &mut captures);
    let extension = if is_optimised {
        OPTIMISED_EXTENSION
    } else {
        "doctests"
    };
    for (number, capture) in captures.iter().enumerate() {
        files::write_json(
            folder.join(format!("{package}-{number}.{extension}")),
            capture,
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

/// rustdoc splits a filter at its spaces, so each doctest is chosen by the end of its name, which has
/// its line.
fn optimising_flags(plan: &Plan, chooses_assertions: bool) -> Vec<String> {
    let ends = plan
        .optimised_doctests
        .iter()
        .filter_map(|it| it.rsplit(' ').next());
    let assertions = (!chooses_assertions).then_some("-Cdebug-assertions=on");
    let flags = ["-Copt-level=2"]
        .into_iter()
        .chain(assertions)
        .map(str::to_owned);
    flags
        .chain(ends.map(|it| format!("--test-args={it}")))
        .collect()
}

fn unmerged(name: &str, should_panic: bool) -> Doctest {
    Doctest {
        name: name.to_owned(),
        should_panic,
        selector: None,
    }
}

/// The name and output of each failed doctest.
fn failures(log: &str) -> impl Iterator<Item = (&str, &str)> {
    log.split("\n---- ").skip(1).filter_map(|section| {
        let (name, output) = section.split_once(" stdout ----\n")?;
        Some((name, output.split("\nfailures:\n").next()?))
    })
}

/// Names the `should_panic` doctests. The runner's failure makes them pass, so they have no output
/// to be known by. Most programs have the doctest's place in a symbol; the rest are paired in
/// order.
fn name_should_panic_doctests(log: &str, captures: &mut [TestInvocation]) {
    let passed = log
        .lines()
        .filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok"));
    let names = passed.map(|name| name.trim_end_matches(" - should panic"));
    let mut names: Vec<&str> = names.filter(|name| name.ends_with(')')).collect();
    let mut unmatched = Vec::new();
    for capture in captures.iter_mut().filter(|c| c.doctests.is_empty()) {
        match position_by_symbol(&capture.program, &names) {
            Some(index) => capture.doctests.push(unmerged(names.remove(index), true)),
            None => unmatched.push(capture),
        }
    }
    let mut names = names.into_iter();
    for capture in unmatched {
        let name = names.next().unwrap_or("(unnamed example)");
        tracing::debug!("no symbol names a doctest's program, so it is taken to be {name}");
        capture.doctests.push(unmerged(name, true));
    }
}

fn position_by_symbol(program: &Path, names: &[&str]) -> Option<usize> {
    let symbols = files::read_output(program).ok()?;
    names.iter().position(|name| {
        let file = name.split(" - ").next().unwrap_or_default();
        let file = file.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let line = name
            .rsplit("(line ")
            .next()
            .unwrap_or_default()
            .trim_end_matches(')');
        symbols.contains(&format!("_doctest_main_{file}_{line}_"))
    })
}
