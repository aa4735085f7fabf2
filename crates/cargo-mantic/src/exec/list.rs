//! From the programs of a build to single tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::{Artifact, Target};

use super::filter::TestFilter;
use super::program::{Program, TestCommand};
use crate::build::TestInvocation;
use crate::exit::Exit;
use crate::model::{Launch, RunOutcome, RunSpec, TestId, TestTarget};
use crate::project::Ignored;
use crate::{files, secrets};

/// The chosen tests of one program.
#[derive(Debug, Default)]
pub(super) struct Listed {
    pub tests: Vec<(TestId, TestCommand)>,
    /// How many more there would be with `--include-ignored`.
    pub ignored_count: usize,
}

pub(super) fn doctests(
    invocation: &TestInvocation,
    filter: &TestFilter,
) -> Vec<(TestId, TestCommand)> {
    let program = Program::new(invocation, filter, &invocation.arguments);
    let mut tests = Vec::new();
    for doctest in &invocation.doctests {
        // rustdoc has picked the lone doctests itself. An ignored one is never merged.
        let is_left_out = filter.arguments.ignored == Ignored::Only && doctest.selector.is_some();
        if is_left_out || !filter.arguments.selects(&doctest.name) {
            continue;
        }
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
    filter: &TestFilter,
    run: impl Fn(&TestCommand, RunSpec) -> Result<RunOutcome>,
) -> Result<Listed> {
    let (package, target) = (&invocation.package, test_target(&artifact.target));
    let arguments = &filter.arguments;
    if !has_harness(artifact, &target)? {
        let program = Program::new(invocation, filter, &arguments.given);
        let id = TestId::whole_program(package, target);
        return Ok(Listed {
            tests: vec![(id, TestCommand::new(&program, &[]))],
            ..Listed::default()
        });
    }
    let flags = arguments.others.iter().map(String::as_str);
    let program = Program::new(invocation, filter, flags.chain(arguments.ignored.flag()));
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
        let chosen = listed_tests(&outcome.output).filter(|path| filter.arguments.selects(path));
        Ok(chosen.map(str::to_owned).collect())
    };
    let all = list(&[])?;
    let ignored = match !all.is_empty() && arguments.ignored == Ignored::LeftOut {
        true => list(&["--ignored"])?,
        false => BTreeSet::new(),
    };
    let test = |path: &String| {
        let command = TestCommand::new(&program, &["--exact", path, "--test-threads=1"]);
        (TestId::function(package, target.clone(), path), command)
    };
    Ok(Listed {
        tests: all.difference(&ignored).map(test).collect(),
        ignored_count: ignored.len(),
    })
}

/// Runs `tests` in the order of their names, as `cargo test` does on one thread.
pub(super) fn together(program: &Arc<Program>, tests: &[&TestId]) -> TestCommand {
    in_one_process(program, tests, Some("1"))
}

/// Runs `tests` on as many threads as `cargo test` would.
pub(super) fn side_by_side(program: &Arc<Program>, tests: &[&TestId]) -> TestCommand {
    in_one_process(program, tests, program.threads.as_deref())
}

fn in_one_process(program: &Arc<Program>, tests: &[&TestId], threads: Option<&str>) -> TestCommand {
    let mut arguments = vec!["--exact"];
    arguments.extend(
        threads
            .into_iter()
            .flat_map(|count| ["--test-threads", count]),
    );
    arguments.extend(tests.iter().map(|test| test.case_name()));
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
