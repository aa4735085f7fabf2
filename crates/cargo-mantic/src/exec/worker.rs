//! One run of one test.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use camino::Utf8PathBuf;
use mantic_runtime::server::NAME_FROM_END;
use parking_lot::Mutex;

use super::program::TestCommand;
use super::servers::ForkServers;
use super::watch::{WaitingRun, Watch};
use crate::model::{
    Launch, PathAccess, Refusal, RunDeps, RunOutcome, RunSpec, Termination, WorkerIdx,
};
use crate::process::{
    self, AccessLog, Concurrency, Contained, Finished, ForkRequest, Launcher, Output, Policy,
    ResourceLimits,
};
use crate::project::{Layout, Scratch};
use crate::secrets;
use crate::table::{Setting, Table};

/// How many times the usual size a large stack has. Probes make no frame this much larger.
const LARGE_STACK_FACTOR: u64 = 16;
const USUAL_THREAD_STACK: u64 = 2 << 20;
const USUAL_MAIN_STACK: u64 = 8 << 20;

/// Set for every test. Backtraces are slow, a mutant must not rewrite a snapshot, and the driver's
/// own timeout would make a catch of a blocked call.
const FIXED_VARIABLES: [(&str, &str); 4] = [
    ("RUST_BACKTRACE", "0"),
    ("MANTIC_CALL_TIMEOUT", "0"),
    ("INSTA_UPDATE", "no"),
    ("INSTA_FORCE_PASS", "0"),
];

/// How Rust and the C library word a refusal by the system.
const SIGNS_OF_A_REFUSAL: [&str; 3] = [
    "PermissionDenied",
    "Permission denied",
    "Operation not permitted",
];

/// What one worker needs to run tests without meeting the other workers.
#[derive(Debug)]
pub(super) struct Worker {
    table: Table,
    table_variable: String,
    slot_count: u32,
    output: Output,
    /// Declared before the launcher, so that the servers end first.
    servers: Mutex<ForkServers>,
    launcher: Launcher,
}

/// The file that a worker's runs find in the layout's table variable.
pub(crate) fn table_path(layout: &Layout, WorkerIdx(number): WorkerIdx) -> Utf8PathBuf {
    layout.temporary(&format!("table-{number}"))
}

impl Worker {
    pub(super) fn new(
        scratch: &Scratch,
        policy: Arc<Policy>,
        number: usize,
        servers: ForkServers,
        slot_count: u32,
    ) -> Result<Worker> {
        let layout = &scratch.layout;
        let table = Table::create(&table_path(layout, WorkerIdx(number)), slot_count)?;
        let launcher = Launcher::new(&scratch.sandbox, policy, &[table.path.as_ref()])?;
        Ok(Worker {
            table,
            table_variable: layout.table_variable(),
            slot_count,
            output: Output::new_in(layout.temporary("").as_ref())?,
            servers: Mutex::new(servers),
            launcher,
        })
    }

    /// The outcome, and the paths that the run has changed. `None` if it has to be repeated alone.
    pub(super) fn run(
        &self,
        test: &TestCommand,
        spec: RunSpec,
        concurrency: Concurrency,
        waiting_runs: &AtomicUsize,
    ) -> Result<Option<(RunOutcome, BTreeSet<PathBuf>)>> {
        self.launcher.begin_run(concurrency);
        if spec.limits.restarts_calls {
            self.launcher.restart_interrupted_calls();
        }
        let mut watch = Watch {
            spec,
            slowdown: test.program.slowdown.load(Ordering::Relaxed),
            table: &self.table,
            output: &self.output,
            launcher: &self.launcher,
            waiting: WaitingRun::new(waiting_runs, spec.mostly_waits),
            termination: None,
        };
        let finished = self.execute(test, &mut watch);
        let log = self.launcher.end_run()?;
        if log.as_ref().is_some_and(|log| log.needs_to_run_alone) {
            return Ok(None);
        }
        let outcome = self.outcome(test, &watch, finished?, log.as_ref(), concurrency)?;
        Ok(Some((outcome, log.unwrap_or_default().changed)))
    }

    fn execute(&self, test: &TestCommand, watch: &mut Watch<'_>) -> Result<Finished> {
        let (spec, limits) = (watch.spec, watch.spec.limits);
        let prepare = || -> Result<()> {
            self.table.clear(self.watched_slots(spec))?;
            self.table.reset(Setting {
                active: spec.mutant,
                recording: spec.records_reach,
                clears_marks: false,
                without_inner: spec.skips_inner_oracles,
                budget: limits.steps,
                file_size: limits.file_size,
            })?;
            Ok(self.output.clear()?)
        };
        // Untraced, a fork shows neither what it writes nor what its program has loaded.
        let is_fork_known = self.launcher.is_tracing() && test.program.startup.get().is_some();
        let can_fork = test.can_fork
            && spec.launch != Launch::NewProcess
            && !(limits.shrinking || limits.has_parent)
            && !(spec.has_large_stack || spec.prints_backtrace)
            && (!spec.records_reach || is_fork_known);
        if can_fork && let Some(finished) = self.fork(test, watch, prepare)? {
            return Ok(finished);
        }
        prepare()?;
        let mut command = self.command(test, spec)?;
        command.envs(test.selector.clone());
        let resources = ResourceLimits {
            memory: None,
            file_size: limits.file_size,
            stack: spec
                .has_large_stack
                .then_some(LARGE_STACK_FACTOR * USUAL_MAIN_STACK),
        };
        let group = self.launcher.spawn(command, resources)?;
        let process = group.id();
        group.wait(|elapsed| watch.should_stop(process, elapsed))
    }

    fn outcome(
        &self,
        test: &TestCommand,
        watch: &Watch<'_>,
        finished: Finished,
        log: Option<&AccessLog>,
        concurrency: Concurrency,
    ) -> Result<RunOutcome> {
        let (spec, counters) = (watch.spec, self.table.counters()?);
        if counters.can_serve && !test.program.has_runner {
            test.program.can_serve.store(true, Ordering::Relaxed);
        }
        let termination = match finished.status {
            _ if finished.wrote_too_much() => Termination::Hung,
            None => watch.termination.unwrap_or(Termination::TimedOut),
            Some(status) if status.code().is_none() => Termination::Crashed,
            Some(_) => Termination::Exited,
        };
        let has_ended = matches!(termination, Termination::Exited | Termination::Crashed);
        let passed =
            has_ended && finished.status.is_some() && finished.succeeded() != test.should_fail;
        let bytes_written = finished.usage.written;
        let uses_shared_state = match (log, bytes_written) {
            (Some(log), _) => log.uses_shared_state(),
            _ if test.program.may_use_shared_state => true,
            (None, Some(written)) => written > self.output.length()?,
            // Writes are counted in the recorded run, where that is possible at all.
            (None, None) => spec.records_reach,
        };
        let output = match passed {
            _ if spec.keeps_whole_output => self.output.whole()?,
            true => String::new(),
            false => self.output.of_failure()?,
        };
        let is_refused = !passed
            && self.launcher.refuses_unseen()
            && SIGNS_OF_A_REFUSAL.iter().any(|sign| output.contains(sign));
        let refusals = match log {
            Some(log) => log.refusals.clone(),
            None => Vec::from_iter(is_refused.then_some(Refusal::Unknown)),
        };
        Ok(RunOutcome {
            passed,
            termination,
            output,
            duration: finished.duration,
            cpu_time: finished.usage.cpu_time,
            steps: counters.steps,
            peak_memory: finished.usage.peak_memory,
            bytes_written,
            ran_in_parallel: concurrency == Concurrency::BesideOthers,
            uses_shared_state,
            has_interrupting_handler: log.is_some_and(|log| log.has_interrupting_handler),
            refusals,
            const_probes_fail: counters.const_probes_fail,
            reached: self.table.levels(self.watched_slots(spec))?,
            deps: match spec.records_deps {
                true => self.take_deps(test, log)?,
                false => RunDeps::default(),
            },
        })
    }

    fn watched_slots(&self, spec: RunSpec) -> Range<u32> {
        match spec.mutant {
            Some(slot) => slot.0..slot.0 + 1,
            None if spec.records_reach => 0..self.slot_count,
            None => 0..0,
        }
    }

    /// What the last run has used, beyond its program's startup.
    fn take_deps(&self, test: &TestCommand, log: Option<&AccessLog>) -> Result<RunDeps> {
        let functions = self.table.entered()?;
        self.table.forget_entered()?;
        let startup = test.program.startup.get();
        // The cache knows the program itself function by function.
        let is_known = |access: &PathAccess| {
            access.path == test.program.path || startup.is_some_and(|it| it.paths.contains(access))
        };
        let used = log.into_iter().flat_map(|log| &log.paths);
        let paths: BTreeSet<PathAccess> = used.filter(|it| !is_known(it)).cloned().collect();
        let can_be_stored = paths
            .iter()
            .all(|access| access.path.to_str().is_some_and(|it| !secrets::are_in(it)));
        Ok(RunDeps {
            functions,
            paths: if can_be_stored {
                paths
            } else {
                BTreeSet::new()
            },
            is_opaque: !can_be_stored || log.is_some_and(|log| log.is_opaque),
        })
    }

    /// Runs `test` in a fork of its program, if that has a server.
    fn fork(
        &self,
        test: &TestCommand,
        watch: &mut Watch<'_>,
        prepare: impl Fn() -> Result<()>,
    ) -> Result<Option<Finished>> {
        let spec = watch.spec;
        let mut is_new = false;
        let mut servers = self.servers.lock();
        let place = servers.of(&test.program, spec.launch, || {
            is_new = true;
            prepare()?;
            self.table.ask_for_server()?;
            Ok(self
                .launcher
                .start_fork_server(self.command(test, RunSpec::default())?))
        })?;
        let Some(server) = place else {
            return Ok(None);
        };
        // A new server may not have read the table yet, and that is already prepared.
        if !is_new {
            prepare()?;
        }
        let request = ForkRequest {
            folder: test.program.folder.as_os_str(),
            test_name: test
                .arguments
                .iter()
                .nth_back(NAME_FROM_END - 1)
                .map(OsString::as_os_str),
            variable: test.selector.as_ref(),
            counts_writes: spec.records_reach,
        };
        let finished = server.run(&request, |fork, elapsed| watch.should_stop(fork, elapsed))?;
        if finished.is_none() {
            tracing::debug!(
                "the fork server of {:?} has failed; starting new processes",
                test.program.path
            );
            *place = None;
        }
        Ok(finished)
    }

    fn command(&self, test: &TestCommand, spec: RunSpec) -> Result<Contained> {
        let program = &test.program;
        let mut command = match spec.limits.has_parent {
            true => process::below_a_parent(&program.words[0]),
            false => Command::new(&program.words[0]),
        };
        command
            .args(&program.words[1..])
            .args(&test.arguments)
            .current_dir(&program.folder);
        // `Launcher::contain` can see these removals, where it could not see `env_clear`.
        for (name, _) in env::vars_os() {
            command.env_remove(name);
        }
        command.envs(
            program
                .environment
                .iter()
                .map(|(name, value)| (name, value)),
        );
        command.envs(FIXED_VARIABLES);
        if spec.prints_backtrace {
            command
                .env("RUST_BACKTRACE", "1")
                .env("RUST_LIB_BACKTRACE", "0");
        }
        if spec.has_large_stack {
            let chosen = program
                .variable("RUST_MIN_STACK")
                .and_then(|size| size.to_str()?.parse().ok());
            let size = LARGE_STACK_FACTOR.saturating_mul(chosen.unwrap_or(USUAL_THREAD_STACK));
            command.env("RUST_MIN_STACK", size.to_string());
        }
        if !spec.limits.shrinking {
            command.env("MANTIC_SHRINK", "0");
        }
        command.env(&self.table_variable, &self.table.path);
        // A build in the sandbox hands on the folder of its own launcher.
        let (own, given) = (self.launcher.temporary_folder(), program.variable("TMPDIR"));
        let is_of_a_launcher = given.is_some_and(|it| Path::new(it).parent() == own.parent());
        if is_of_a_launcher || given == env::var_os("TMPDIR").as_ref() {
            command.env("TMPDIR", own);
        }
        let mut command = self.launcher.contain(command);
        self.output.take_from(&mut command)?;
        Ok(command)
    }
}
