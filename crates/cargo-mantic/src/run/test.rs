//! One test, and the program that it is in.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use cargo_metadata::{Artifact, Target};

use super::imports;
use crate::build::{Doctest, TestInvocation};
use crate::cache::Footprint;
use crate::secrets;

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
    pub package: String,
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

impl Test {
    pub(super) fn new(name: String, program: &Arc<Program>, arguments: &[&str]) -> Test {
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

    pub(super) fn of_doctest(package: &str, program: &Arc<Program>, doctest: &Doctest) -> Test {
        Test {
            variable: doctest.selector.clone(),
            is_doctest: true,
            should_fail: doctest.should_panic,
            ..Test::new(doctest_name(package, &doctest.name), program, &[])
        }
    }
}

impl Program {
    pub(super) fn new(
        capture: &TestInvocation,
        artifact: Option<&Artifact>,
        runner: &[PathBuf],
    ) -> Program {
        let programs = runner.iter().chain([&capture.program]).map(OsString::from);
        let environment = capture.environment.all();
        secrets::learn(&environment);
        Program {
            path: capture.program.clone(),
            package: capture.package.clone(),
            cargo_flag: artifact.map(|artifact| match kind(&artifact.target) {
                "lib" => "--lib".to_owned(),
                kind => format!("--{kind}={}", artifact.target.name),
            }),
            words: programs.chain(capture.arguments.iter().cloned()).collect(),
            folder: capture.folder.clone(),
            environment,
            takes_shared_things: imports::takes_shared_things(&capture.program),
            has_runner: !runner.is_empty(),
            can_serve: AtomicBool::new(false),
            startup: OnceLock::new(),
        }
    }
}

pub(super) fn doctest_name(package: &str, name: &str) -> String {
    format!("{package}::doc {name}")
}

/// The manifest's name for the kind of `target`.
pub(super) fn kind(target: &Target) -> &'static str {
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
