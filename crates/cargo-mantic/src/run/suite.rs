//! From captured test programs to single tests.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::{Artifact, Target};

use super::pool::Pool;
use super::terms::Conditions;
use super::test::{Program, Test, doctest_name, kind};
use super::worker::Station;
use crate::build::{Built, Doctest, Doctests, TestInvocation};
use crate::exit::Exit;
use crate::{files, secrets};

/// Which tests to run, and how.
#[derive(Debug)]
pub(crate) struct TestFilter {
    pub packages: BTreeSet<String>,
    /// Parts of the names of tests to leave out.
    pub skip: Vec<String>,
    /// The user's runner, which goes before each program.
    pub runner: Vec<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Suite {
    pub tests: Vec<Test>,
    /// The doctests that fail without running, as (name, output).
    pub broken: Vec<(String, String)>,
    /// The parts of names to skip that some test has.
    pub used_skips: Vec<String>,
}

impl TestFilter {
    /// Those of `names` to leave out. A test's whole name stands for that test alone.
    fn skipped<'a>(&self, names: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let (whole, parts): (Vec<&String>, Vec<&String>) = self
            .skip
            .iter()
            .partition(|part| names.contains(part.as_str()));
        let whole: BTreeSet<&str> = whole.into_iter().map(String::as_str).collect();
        let is_skipped =
            |name: &&str| whole.contains(name) || parts.iter().any(|part| name.contains(*part));
        names.iter().copied().filter(is_skipped).collect()
    }
}

impl Suite {
    pub(crate) fn list(built: &Built, filter: &TestFilter, pool: &Pool<'_>) -> Result<Suite> {
        let is_tested = |capture: &&TestInvocation| filter.packages.contains(&capture.package);
        let captures: Vec<&TestInvocation> = built.captures.iter().filter(is_tested).collect();
        let listed = pool.map(&captures, |station, capture| {
            let mut artifacts = built.artifacts.iter();
            match artifacts.find(|artifact| is_program_of(artifact, capture)) {
                Some(artifact) => tests_of(capture, artifact, filter, (pool, station)),
                None => Ok(Vec::new()),
            }
        })?;
        let (mut tests, broken) = doctests_of(&built.doctests, filter);
        tests.extend(listed.into_iter().flatten());
        Ok(Suite::new(tests, broken, filter))
    }

    pub(crate) fn of_doctests(doctests: &Doctests, filter: &TestFilter) -> Suite {
        let (tests, broken) = doctests_of(doctests, filter);
        Suite::new(tests, broken, filter)
    }

    fn new(mut tests: Vec<Test>, mut broken: Vec<(String, String)>, filter: &TestFilter) -> Suite {
        let names = tests
            .iter()
            .map(|test| &test.name)
            .chain(broken.iter().map(|(name, _)| name));
        let names: BTreeSet<&str> = names.map(String::as_str).collect();
        let is_used = |part: &&String| {
            names.contains(part.as_str()) || names.iter().any(|name| name.contains(*part))
        };
        let used_skips = filter.skip.iter().filter(is_used).cloned().collect();
        let skipped: BTreeSet<String> = filter
            .skipped(&names)
            .into_iter()
            .map(str::to_owned)
            .collect();
        tests.retain(|test| !skipped.contains(&test.name));
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        broken.retain(|(name, _)| !skipped.contains(name));
        Suite {
            tests,
            broken,
            used_skips,
        }
    }
}

/// Those that run, and the broken ones.
fn doctests_of(doctests: &Doctests, filter: &TestFilter) -> (Vec<Test>, Vec<(String, String)>) {
    let is_tested = |package: &String| filter.packages.contains(package);
    let (mut tests, mut broken) = (Vec::new(), Vec::new());
    for capture in doctests
        .captures
        .iter()
        .filter(|capture| is_tested(&capture.package))
    {
        let program = Arc::new(Program::new(capture, None, &filter.runner));
        let test = |doctest: &Doctest| Test::of_doctest(&capture.package, &program, doctest);
        tests.extend(capture.doctests.iter().map(test));
    }
    for doctest in doctests
        .broken
        .iter()
        .filter(|doctest| is_tested(&doctest.package))
    {
        broken.push((
            doctest_name(&doctest.package, &doctest.name),
            doctest.output.clone(),
        ));
    }
    (tests, broken)
}

fn tests_of(
    capture: &TestInvocation,
    artifact: &Artifact,
    filter: &TestFilter,
    (pool, station): (&Pool<'_>, &Station),
) -> Result<Vec<Test>> {
    let program = Arc::new(Program::new(capture, Some(artifact), &filter.runner));
    let target = format!("{}::{}", capture.package, target_name(&artifact.target));
    if !has_harness(artifact)? {
        return Ok(vec![Test::new(format!("{target} main"), &program, &[])]);
    }
    let names = |flags: &[&str]| -> Result<BTreeSet<String>> {
        let lister = Test::new(
            target.clone(),
            &program,
            &[&["--list", "--format=terse"], flags].concat(),
        );
        let outcome = pool.run(station, &lister, Conditions::LISTING)?;
        let used = station.take_footprint(&lister)?;
        program.startup.get_or_init(|| used);
        if !outcome.passed {
            return Err(Exit::Baseline.error(format!(
                "{target} cannot list its tests:\n{}",
                secrets::mask(&outcome.output)
            )));
        }
        // `cargo test` runs a benchmark once, as a test.
        let name = |line: &str| {
            Some(
                line.strip_suffix(": test")
                    .or(line.strip_suffix(": benchmark"))?
                    .to_owned(),
            )
        };
        Ok(outcome.output.lines().filter_map(name).collect())
    };
    let all = names(&[])?;
    let ignored = if all.is_empty() {
        BTreeSet::new()
    } else {
        names(&["--ignored"])?
    };
    let test = |name: &String| {
        Test::new(
            format!("{target} {name}"),
            &program,
            &["--exact", name, "--test-threads=1"],
        )
    };
    Ok(all.difference(&ignored).map(test).collect())
}

fn is_program_of(artifact: &Artifact, capture: &TestInvocation) -> bool {
    let name = |path: &Path| path.file_name().map(OsString::from);
    artifact
        .executable
        .as_ref()
        .is_some_and(|path| name(path.as_std_path()) == name(&capture.program))
}

fn target_name(target: &Target) -> String {
    match kind(target) {
        "lib" => "lib".to_owned(),
        kind => format!("{kind}/{}", target.name),
    }
}

/// Only the manifest says whether a target has `harness = false`.
fn has_harness(artifact: &Artifact) -> Result<bool> {
    let manifest: toml::Table = files::read_text(&artifact.manifest_path)?.parse()?;
    let is_named = |entry: &&toml::Value| {
        entry.get("name").and_then(toml::Value::as_str) == Some(&artifact.target.name)
    };
    let entry = match manifest.get(kind(&artifact.target)) {
        Some(toml::Value::Array(entries)) => entries.iter().find(is_named),
        other => other,
    };
    Ok(entry
        .and_then(|entry| entry.get("harness")?.as_bool())
        .unwrap_or(true))
}
