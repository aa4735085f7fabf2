//! From captured test programs to single tests.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use cargo_metadata::{Artifact, Target};

use super::imports;
use super::pool::Pool;
use super::terms::Conditions;
use crate::build::{Built, Capture, Doctest};
use crate::cache::Footprint;
use crate::exit::Exit;
use crate::files;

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
    /// The parts of names to skip that no test has.
    pub unused_skips: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Test {
    /// `PACKAGE::TARGET NAME`.
    pub name: String,
    pub program: Arc<Program>,
    pub arguments: Vec<OsString>,
    pub variable: Option<(String, String)>,
    pub is_doctest: bool,
    /// A test harness turns a wanted panic into success. A doctest has no harness.
    pub should_fail: bool,
    /// Set once the test is seen to disturb others, or to be disturbed.
    pub runs_alone: AtomicBool,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub path: PathBuf,
    /// The flag that has Cargo build it. A doctest has none.
    pub cargo_flag: Option<String>,
    /// What to run, and the arguments that go before a test's own.
    pub words: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    /// Whether it can take ports or file names, which its other processes might want.
    pub takes_shared_things: bool,
    /// Whether the user's runner starts it, in which case its own arguments are not known.
    pub has_runner: bool,
    /// Set once a run has shown that it can be a fork server.
    pub can_serve: AtomicBool,
    /// What it uses before any test, if it has been run without one.
    pub startup: OnceLock<Footprint>,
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
        let is_tested = |package: &String| filter.packages.contains(package);
        let captures: Vec<&Capture> = built
            .captures
            .iter()
            .filter(|c| is_tested(&c.package))
            .collect();
        let listed = pool.map(&captures, |station, capture| {
            let artifact = built
                .artifacts
                .iter()
                .find(|artifact| is_program_of(artifact, capture));
            let program = Arc::new(Program::new(capture, artifact, &filter.runner));
            let Some(artifact) = artifact else {
                let test = |doctest| Test::of_doctest(&capture.package, &program, doctest);
                return Ok(capture.doctests.iter().map(test).collect());
            };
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
                        outcome.output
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
            Ok(all.difference(&ignored).map(test).collect::<Vec<Test>>())
        })?;

        let mut tests: Vec<Test> = listed.into_iter().flatten().collect();
        let broken = built
            .broken_doctests
            .iter()
            .filter(|doctest| is_tested(&doctest.package));
        let mut broken: Vec<(String, String)> = broken
            .map(|doctest| {
                (
                    doctest_name(&doctest.package, &doctest.name),
                    doctest.output.clone(),
                )
            })
            .collect();
        let names = tests
            .iter()
            .map(|test| &test.name)
            .chain(broken.iter().map(|(name, _)| name));
        let names: BTreeSet<&str> = names.map(String::as_str).collect();
        let is_unused = |part: &&String| {
            !names.contains(part.as_str()) && !names.iter().any(|name| name.contains(*part))
        };
        let unused_skips = filter.skip.iter().filter(is_unused).cloned().collect();
        let skipped: BTreeSet<String> = filter
            .skipped(&names)
            .into_iter()
            .map(str::to_owned)
            .collect();
        tests.retain(|test| !skipped.contains(&test.name));
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        broken.retain(|(name, _)| !skipped.contains(name));
        Ok(Suite {
            tests,
            broken,
            unused_skips,
        })
    }
}

impl Test {
    fn new(name: String, program: &Arc<Program>, arguments: &[&str]) -> Test {
        Test {
            name,
            program: Arc::clone(program),
            arguments: arguments.iter().map(OsString::from).collect(),
            variable: None,
            is_doctest: false,
            should_fail: false,
            runs_alone: AtomicBool::new(false),
        }
    }

    fn of_doctest(package: &str, program: &Arc<Program>, doctest: &Doctest) -> Test {
        Test {
            variable: doctest.selector.clone(),
            is_doctest: true,
            should_fail: doctest.should_panic,
            ..Test::new(doctest_name(package, &doctest.name), program, &[])
        }
    }
}

impl Program {
    fn new(capture: &Capture, artifact: Option<&Artifact>, runner: &[PathBuf]) -> Program {
        let programs = runner.iter().chain([&capture.program]).map(OsString::from);
        Program {
            path: capture.program.clone(),
            cargo_flag: artifact.map(|artifact| match kind(&artifact.target) {
                "lib" => "--lib".to_owned(),
                kind => format!("--{kind}={}", artifact.target.name),
            }),
            words: programs.chain(capture.arguments.iter().cloned()).collect(),
            folder: capture.folder.clone(),
            environment: capture.environment.clone(),
            takes_shared_things: imports::takes_shared_things(&capture.program),
            has_runner: !runner.is_empty(),
            can_serve: AtomicBool::new(false),
            startup: OnceLock::new(),
        }
    }
}

fn doctest_name(package: &str, name: &str) -> String {
    format!("{package}::doc {name}")
}

fn is_program_of(artifact: &Artifact, capture: &Capture) -> bool {
    let name = |path: &Path| path.file_name().map(OsString::from);
    artifact
        .executable
        .as_ref()
        .is_some_and(|path| name(path.as_std_path()) == name(&capture.program))
}

/// The manifest's name for the kind of `target`.
fn kind(target: &Target) -> &'static str {
    let kinds = [
        (target.is_bin(), "bin"),
        (target.is_test(), "test"),
        (target.is_example(), "example"),
        (target.is_bench(), "bench"),
    ];
    kinds
        .into_iter()
        .find(|(applies, _)| *applies)
        .map_or("lib", |(_, kind)| kind)
}

fn target_name(target: &Target) -> String {
    match kind(target) {
        "lib" => "lib".to_owned(),
        kind => format!("{kind}/{}", target.name),
    }
}

/// Only the manifest says whether a target has `harness = false`.
fn has_harness(artifact: &Artifact) -> Result<bool> {
    let manifest: toml::Table = files::read(&artifact.manifest_path)?
        .trim_start_matches('\u{feff}')
        .parse()?;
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
