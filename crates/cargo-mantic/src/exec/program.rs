//! A test program, and how to make it run one test.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use super::filter::TestFilter;
use super::symbol_scan;
use crate::build::TestInvocation;
use crate::model::RunDeps;
use crate::secrets;

const THREADS_VARIABLE: &str = "RUST_TEST_THREADS";

#[derive(Debug)]
pub(crate) struct Program {
    pub path: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    /// What the program uses before any test, if it has been run without one.
    pub startup: OnceLock<RunDeps>,
    /// At most how many times slower than a build without probes the program runs.
    pub slowdown: AtomicU32,
    /// Where the program runs.
    pub folder: PathBuf,
    /// What to run, and the arguments that go before a test's own.
    pub(super) words: Vec<OsString>,
    /// Whether the program can take ports or file names, which its other processes might want.
    pub(super) may_use_shared_state: bool,
    /// Whether the user's runner starts the program, in which case its own arguments are not known.
    pub(super) has_runner: bool,
    /// How many tests the user lets the harness run at once, if that is set.
    pub(super) threads: Option<String>,
    /// Set once a run has shown that the program can be a fork server.
    pub(super) can_serve: AtomicBool,
}

#[derive(Debug)]
pub(crate) struct TestCommand {
    pub program: Arc<Program>,
    /// A test harness turns a wanted panic into success. A doctest has no harness.
    pub should_fail: bool,
    pub(super) arguments: Vec<OsString>,
    /// Whether the arguments have the form that a fork server can change from test to test.
    pub(super) can_fork: bool,
    /// The variable that picks a doctest from a program that holds several.
    pub(super) selector: Option<(String, String)>,
    /// Set if the user allows one test at a time, or once this test is seen to change files that
    /// other runs could see.
    pub(super) runs_alone: AtomicBool,
}

impl Program {
    /// `arguments` are for each of its runs.
    pub(super) fn new(
        invocation: &TestInvocation,
        filter: &TestFilter,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Arc<Program> {
        let programs = filter.runner.iter().chain([&invocation.program]);
        let arguments = arguments.into_iter().map(Into::into);
        let environment = invocation.environment.all();
        let variable = environment
            .iter()
            .find(|(name, _)| name == THREADS_VARIABLE);
        let threads =
            (filter.arguments.threads.clone()).or_else(|| Some(variable?.1.to_str()?.to_owned()));
        secrets::learn(&environment);
        Arc::new(Program {
            path: invocation.program.clone(),
            environment,
            startup: OnceLock::new(),
            slowdown: AtomicU32::new(1),
            words: programs.map(OsString::from).chain(arguments).collect(),
            folder: invocation.folder.clone(),
            may_use_shared_state: symbol_scan::may_use_shared_state(&invocation.program),
            has_runner: !filter.runner.is_empty(),
            threads,
            can_serve: AtomicBool::new(false),
        })
    }

    pub(super) fn variable(&self, name: &str) -> Option<&OsString> {
        let found = self.environment.iter().find(|(known, _)| known == name);
        found.map(|(_, value)| value)
    }
}

impl TestCommand {
    pub(super) fn new(program: &Arc<Program>, arguments: &[&str]) -> TestCommand {
        TestCommand {
            program: Arc::clone(program),
            should_fail: false,
            arguments: arguments.iter().map(OsString::from).collect(),
            can_fork: true,
            selector: None,
            runs_alone: AtomicBool::new(program.threads.as_deref() == Some("1")),
        }
    }
}
