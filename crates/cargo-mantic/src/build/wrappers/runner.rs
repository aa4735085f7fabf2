//! The runner: writes down how a test program would have been run.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use regex::Regex;

use super::test_runner;
use crate::build::capture::{CAPTURES_VARIABLE, Doctest, TestInvocation};
use crate::build::environment;
use crate::build::plan::{Mode, Plan};
use crate::build::shared_files;
use crate::build::variables::Variables;
use crate::files;
use crate::project::Layout;

/// What the runner prints for a lone doctest, before its program's path.
pub(super) const DOCTEST_MARKER: &str = "mantic captured ";

/// rustdoc's own way to run one doctest of a merged program.
const DOCTEST_SELECTOR: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

pub(super) fn main(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    if plan.mode == Mode::Test {
        return test_runner::main(layout, plan, words);
    }
    let (program, arguments) = words.split_first().context("no test program was named")?;
    let folder = env::current_dir()?;
    let mut capture = TestInvocation {
        package: env::var("CARGO_PKG_NAME")?,
        program: folder.join(program),
        arguments: arguments.to_vec(),
        folder,
        environment: Variables::new(environment::for_test(layout)?)?,
        doctests: Vec::new(),
    };
    let time = SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos();
    let name = format!("{time}-{}", std::process::id());
    let mut exit = ExitCode::SUCCESS;
    if test_runner::is_doctest(&capture.program) {
        match merged_doctests(&capture.program)? {
            Some(doctests) if doctests.is_empty() => return Ok(exit),
            doctests => capture.doctests = doctests.unwrap_or_default(),
        }
        // rustdoc deletes the program as soon as this process ends.
        let kept =
            shared_files::captures(layout).join(format!("{name}{}", env::consts::EXE_SUFFIX));
        files::share(&capture.program, &kept)?;
        if capture.doctests.is_empty() {
            // rustdoc passes no name, but prints a failure's output under it.
            println!("{DOCTEST_MARKER}{kept}");
            exit = ExitCode::FAILURE;
        }
        capture.program = kept.into();
    }
    let captures = Utf8PathBuf::from(env::var(CAPTURES_VARIABLE)?);
    files::write_json(captures.join(format!("{name}.capture")), &capture)?;
    Ok(exit)
}

/// The doctests that a merged program runs, from the source that rustdoc leaves beside it. If that
/// cannot be understood, the whole program is one test. `None` for the program of a lone doctest.
fn merged_doctests(program: &Path) -> Result<Option<Vec<Doctest>>> {
    let is_harness = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("doctest_runner_") && name.ends_with(".rs")
    };
    let mut beside = program
        .with_file_name("")
        .read_dir()?
        .flatten()
        .map(|entry| entry.path());
    let Some(harness) = beside.find(is_harness) else {
        return Ok(None);
    };
    let harness = files::read(harness)?;
    let declaration = Regex::new(
        r#"(?x) mod\ __doctest_(?<number>\d+) \s* \{ [^(]* new_doctest\( \s*
        (?<name>"(?:[^"\\]|\\.)*"),\ (?<ignore>\w+),\ "(?:[^"\\]|\\.)*",\ \d+,\ (?<no_run>\w+),\ (?<should_panic>\w+),"#,
    )?;
    let mut doctests = Vec::new();
    for found in declaration.captures_iter(&harness) {
        if &found["ignore"] == "false" && &found["no_run"] == "false" {
            doctests.push(Doctest {
                name: syn::parse_str::<syn::LitStr>(&found["name"])?.value(),
                should_panic: &found["should_panic"] == "true",
                selector: Some((DOCTEST_SELECTOR.to_owned(), found["number"].to_owned())),
            });
        }
    }
    if !declaration.is_match(&harness) || !harness.contains(DOCTEST_SELECTOR) {
        tracing::debug!("cannot read rustdoc's merged harness, so its doctests run as one test");
        let name = "(all merged examples)".to_owned();
        doctests = vec![Doctest {
            name,
            should_panic: false,
            selector: None,
        }];
    }
    Ok(Some(doctests))
}
