//! From the programs of a build to single tests.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::{Artifact, Target};

use super::program::{Program, TestCommand};
use crate::build::TestInvocation;
use crate::exit::Exit;
use crate::model::{Launch, RunOutcome, RunSpec, TestCase, TestId, TestTarget};
use crate::{files, secrets};

pub(super) fn doctests(
    invocation: &TestInvocation,
    runner: &[PathBuf],
) -> Vec<(TestId, TestCommand)> {
    let program = Program::new(invocation, runner);
    let mut tests = Vec::new();
    for doctest in &invocation.doctests {
        let command = TestCommand {
            selector: doctest.selector.clone(),
            should_fail: doctest.should_panic,
            ..TestCommand::new(&program, &[])
        };
        tests.push((TestId::doctest(&invocation.package, &doctest.name), command));
    }
    tests
}

/// The tests that `cargo test` would run in a program that Cargo has built.
pub(super) fn tests(
    invocation: &TestInvocation,
    artifact: &Artifact,
    runner: &[PathBuf],
    run: impl Fn(&TestCommand, RunSpec) -> Result<RunOutcome>,
) -> Result<Vec<(TestId, TestCommand)>> {
    let program = Program::new(invocation, runner);
    let (package, target) = (&invocation.package, test_target(&artifact.target));
    if !has_harness(artifact, &target)? {
        let id = TestId::whole_program(package, target);
        return Ok(vec![(id, TestCommand::new(&program, &[]))]);
    }
    let list = |flags: &[&str]| -> Result<BTreeSet<String>> {
        let arguments = [&["--list", "--format=terse"], flags].concat();
        let spec = RunSpec {
            keeps_whole_output: true,
            records_deps: true,
            launch: Launch::NewProcess,
            ..RunSpec::default()
        };
        let outcome = run(&TestCommand::new(&program, &arguments), spec)?;
        program.startup.get_or_init(|| outcome.deps);
        if !outcome.passed {
            let output = secrets::mask(&outcome.output);
            let message = format!("{package}::{target} cannot list its tests:\n{output}");
            return Err(Exit::Baseline.error(message));
        }
        Ok(listed_tests(&outcome.output).map(str::to_owned).collect())
    };
    let mut paths = list(&[])?;
    if !paths.is_empty() {
        paths = &paths - &list(&["--ignored"])?;
    }
    let test = |path: &String| {
        let command = TestCommand::new(&program, &["--exact", path, "--test-threads=1"]);
        (TestId::function(package, target.clone(), path), command)
    };
    Ok(paths.iter().map(test).collect())
}

/// Runs `tests` in the order of their names, as `cargo test` does on one thread.
pub(super) fn together(program: &Arc<Program>, tests: &[&TestId]) -> TestCommand {
    let mut arguments = vec!["--exact", "--test-threads=1"];
    arguments.extend(tests.iter().filter_map(|test| match &test.case {
        TestCase::Function(path) => Some(path.as_str()),
        _ => None,
    }));
    TestCommand {
        can_fork: false,
        ..TestCommand::new(program, &arguments)
    }
}

/// The names in libtest's terse list. `cargo test` runs a benchmark once, as a test.
fn listed_tests(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines();
    lines.filter_map(|line| {
        line.strip_suffix(": test")
            .or(line.strip_suffix(": benchmark"))
    })
}

pub(crate) fn test_target(target: &Target) -> TestTarget {
    match target.name.clone() {
        name if target.is_bin() => TestTarget::Bin(name),
        name if target.is_test() => TestTarget::Test(name),
        name if target.is_example() => TestTarget::Example(name),
        name if target.is_bench() => TestTarget::Bench(name),
        _ => TestTarget::Lib,
    }
}

/// Only the manifest says whether a target has `harness = false`.
fn has_harness(artifact: &Artifact, target: &TestTarget) -> Result<bool> {
    let manifest: toml::Table = files::read_text(&artifact.manifest_path)?.parse()?;
    let (kind, name) = target.kind_and_name();
    let is_named = |entry: &&toml::Value| entry.get("name").and_then(toml::Value::as_str) == name;
    let entry = match manifest.get(kind) {
        Some(toml::Value::Array(entries)) => entries.iter().find(is_named),
        other => other,
    };
    let harness = entry.and_then(|entry| entry.get("harness")?.as_bool());
    Ok(harness.unwrap_or(true))
}
