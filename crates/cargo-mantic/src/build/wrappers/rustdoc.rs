//! The rustdoc wrapper: has the doctests compiled and captured, and finds out which is which.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::exit_code;
use super::runner::DOCTEST_MARKER;
use crate::build::capture::{self, BrokenDoctest, CAPTURES_VARIABLE, Doctest, TestInvocation};
use crate::build::doctests::{DeferredRustdoc, ORDERED_VARIABLE};
use crate::build::plan::{Mode, Plan};
use crate::digest::digest;
use crate::project::Layout;
use crate::{files, secrets};

pub(super) fn play(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let mut command = Command::new(&plan.tools.rustdoc);
    command.args(&words);
    if !words.iter().any(|word| word == "--test") {
        return Ok(exit_code(command.status()?));
    }
    let package = env::var("CARGO_PKG_NAME")?;
    if plan.mode == Mode::Mutants && env::var_os(ORDERED_VARIABLE).is_none() {
        DeferredRustdoc::leave(layout, &package, words)?;
        return Ok(ExitCode::SUCCESS);
    }
    let unnamed = layout.temporary(&format!("doctests-{package}"));
    files::empty_folder(&unnamed)?;
    command
        .arg("-Cstrip=debuginfo")
        .env(CAPTURES_VARIABLE, &unnamed)
        .env_remove(ORDERED_VARIABLE)
        .env_remove("RUST_TEST_NOCAPTURE");
    let output = command.output().context("cannot run rustdoc")?;
    let log = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() && !log.contains("test result: ") {
        std::io::stderr().write_all(&output.stderr)?;
        return Ok(exit_code(output.status));
    }

    let folder = layout.temporary("captures");
    let mut captures: Vec<TestInvocation> = capture::read_all(&unnamed, "capture")?;
    for (name, output) in failures(&log) {
        let is_marked = |capture: &&mut TestInvocation| {
            output.contains(&format!("{DOCTEST_MARKER}{}\n", capture.program.display()))
        };
        match captures.iter_mut().find(is_marked) {
            Some(capture) => capture.doctests.push(lone(name, false)),
            None => {
                let (package, name, output) =
                    (package.clone(), name.to_owned(), secrets::mask(output));
                let path = folder.join(format!("{}.broken", digest(&[&package, &name])));
                files::write_json(
                    path,
                    &BrokenDoctest {
                        package,
                        name,
                        output,
                    },
                )?;
            }
        }
    }
    name_those_that_should_panic(&log, &mut captures);
    for (number, capture) in captures.iter().enumerate() {
        files::write_json(folder.join(format!("{package}-{number}.doctests")), capture)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn lone(name: &str, should_panic: bool) -> Doctest {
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

/// The runner's failure makes these pass, with no output to tell them apart. Most have their
/// place in the name of a function, and the rest are paired in order.
fn name_those_that_should_panic(log: &str, captures: &mut [TestInvocation]) {
    let passed = log
        .lines()
        .filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok"));
    let names = passed.map(|name| name.trim_end_matches(" - should panic"));
    let mut names: Vec<&str> = names.filter(|name| name.ends_with(')')).collect();
    for capture in captures
        .iter_mut()
        .filter(|capture| capture.doctests.is_empty())
    {
        if let Some(index) = position_by_symbol(&capture.program, &names) {
            capture.doctests.push(lone(names.remove(index), true));
        }
    }
    let mut names = names.into_iter();
    for capture in captures
        .iter_mut()
        .filter(|capture| capture.doctests.is_empty())
    {
        capture
            .doctests
            .push(lone(names.next().unwrap_or("(unnamed example)"), true));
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
