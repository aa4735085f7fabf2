//! Compiles and runs the tests that are to be shown, so that each is known to do what it says.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use cargo_metadata::Package;

use super::{CALL_LIMITS, Harness, command_for_calls, line_in};
use crate::files;
use crate::process::{Concurrency, Group, activity_of};

/// A test has failed once it has used this much processor time, or has taken ten times as long.
const TEST_TIMEOUT: Duration = Duration::from_secs(3);
const FORMAT_TIMEOUT: Duration = Duration::from_secs(20);

/// One `#[test]` function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainTest<'a> {
    pub name: &'a str,
    pub code: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TestResult {
    Passes,
    Fails,
    /// The text completes "its test ..".
    Unusable(String),
}

impl Harness<'_> {
    /// Runs each test in a process of its own. `head` is one line that goes before them.
    pub(crate) fn run_tests(&self, head: &str, tests: &[PlainTest<'_>]) -> Result<Vec<TestResult>> {
        let mut results: Vec<Option<TestResult>> = vec![None; tests.len()];
        let program = loop {
            let open = Vec::from_iter(tests.iter().zip(&mut results).filter(|it| it.1.is_none()));
            if open.is_empty() {
                return Ok(results.into_iter().flatten().collect());
            }
            tracing::debug!(tests = open.len(), "building the tests to be shown");
            let code = String::from_iter(open.iter().map(|it| it.0.code));
            self.write("tests/shown.rs", &format!("{head}\n{code}"))?;
            let build = self.run_cargo(
                self.cargo.command_for_json("test"),
                &["--no-run", "--test=shown"],
            )?;
            if let Some(program) = build.program {
                break program;
            }
            let (mut first_line, mut has_blamed) = (2, false);
            for (test, result) in open {
                let lines = first_line..first_line + test.code.lines().count();
                first_line = lines.end;
                let mut errors = build.errors.iter();
                if let Some(error) =
                    errors.find(|it| line_in(it, "shown.rs").is_some_and(|it| lines.contains(&it)))
                {
                    tracing::debug!("this test does not compile:\n{}", test.code);
                    *result = Some(TestResult::Unusable(format!(
                        "does not compile ({})",
                        error.message
                    )));
                    has_blamed = true;
                }
            }
            ensure!(
                has_blamed,
                "the tests to be shown do not build:\n{}",
                build.report()
            );
        };
        let launcher = self.launcher(Vec::new())?;
        let run = |test: &PlainTest<'_>| {
            let mut command = command_for_calls(&program, &launcher);
            command.args(["--exact", test.name]);
            launcher.begin_run(Concurrency::Alone);
            let group = launcher.spawn(command, CALL_LIMITS)?;
            let process = group.id();
            let finished = group.wait(|elapsed| {
                let is_over =
                    |now: crate::process::Activity| !now.is_runnable || now.cpu_time > TEST_TIMEOUT;
                elapsed > TEST_TIMEOUT * 10
                    || elapsed > TEST_TIMEOUT && activity_of(process).is_some_and(is_over)
            })?;
            Ok(
                match launcher.end_run()?.unwrap_or_default().refusals.first() {
                    Some(refusal) => TestResult::Unusable(format!("tried to {refusal}")),
                    None if finished.succeeded() => TestResult::Passes,
                    None => TestResult::Fails,
                },
            )
        };
        tests
            .iter()
            .zip(results)
            .map(|(test, known)| known.map_or_else(|| run(test), Ok))
            .collect()
    }
}

/// The code as rustfmt lays it out to be shown, or as it is if that is not installed.
pub(crate) fn formatted(code: &str) -> Result<String> {
    formatted_with(
        code,
        &["--edition=2021", "--config=use_small_heuristics=Max"],
    )
}

/// The code as `cargo fmt` would leave it in `package`.
pub(crate) fn formatted_for(package: &Package, code: &str) -> Result<String> {
    let folders = package.manifest_path.ancestors().skip(1);
    let mut settings =
        folders.flat_map(|it| [".rustfmt.toml", "rustfmt.toml"].map(|name| it.join(name)));
    let settings = settings
        .find(|it| it.is_file())
        .map(|it| format!("--config-path={it}"));
    let edition = format!("--edition={}", package.edition);
    formatted_with(
        code,
        &Vec::from_iter(settings.iter().chain([&edition]).map(String::as_str)),
    )
}

fn formatted_with(code: &str, flags: &[&str]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("code.rs");
    files::write(&path, code)?;
    let mut command = Command::new("rustfmt");
    command
        .args(flags)
        .arg(&path)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    match Group::spawn(command) {
        Ok(group) => drop(group.wait(|elapsed| elapsed > FORMAT_TIMEOUT)?),
        Err(error) => tracing::debug!("the code stays unformatted: {error:#}"),
    }
    files::read(&path)
}
