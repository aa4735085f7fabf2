//! One run of one test.

use std::env;
use std::ffi::OsString;
use std::mem;
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::server::NAME_FROM_END;
use parking_lot::Mutex;

use super::servers::Servers;
use super::terms::{Conditions, Origin, Outcome};
use super::test::Test;
use crate::cache::Footprint;
use crate::exec::{
    AccessLog, Company, Finished, ForkRequest, Launcher, Output, Policy, ResourceLimits, Touch,
    is_at_standstill,
};
use crate::project::Scratch;
use crate::secrets;
use crate::table::{Setting, Table};
use crate::verdict::Ending;

/// How long an unmutated run that must be repeated alone is given to tidy up after itself.
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(5);

/// Set for every test. Backtraces are slow, a mutant must not rewrite a snapshot, and the driver's
/// own timeout would make a catch of a blocked call.
const FIXED_VARIABLES: [(&str, &str); 4] = [
    ("RUST_BACKTRACE", "0"),
    ("MANTIC_CALL_TIMEOUT", "0"),
    ("INSTA_UPDATE", "no"),
    ("INSTA_FORCE_PASS", "0"),
];

/// What one worker needs to run tests without meeting the other workers.
#[derive(Debug)]
pub(crate) struct Station {
    table: Table,
    table_variable: String,
    slot_count: u32,
    output: Output,
    /// These end before their launcher does.
    servers: Mutex<Servers>,
    launcher: Launcher,
    /// The paths that the runs have used since a footprint was last taken.
    used: Mutex<Footprint>,
}

impl Station {
    pub(super) fn new(
        scratch: &Scratch,
        policy: Arc<Policy>,
        number: usize,
        servers: Servers,
        slot_count: u32,
    ) -> Result<Station> {
        let layout = &scratch.layout;
        let table = Table::create(&layout.temporary(&format!("table-{number}")), slot_count)?;
        let launcher = Launcher::new(&scratch.sandbox, policy, &[table.path.as_ref()])?;
        Ok(Station {
            table,
            table_variable: layout.table_variable(),
            slot_count,
            output: Output::new_in(layout.temporary("").as_ref())?,
            servers: Mutex::new(servers),
            launcher,
            used: Mutex::default(),
        })
    }

    /// `None` if the run has to be repeated alone.
    pub(super) fn run(
        &self,
        test: &Test,
        conditions: Conditions,
        company: Company,
    ) -> Result<Option<Outcome>> {
        self.launcher.begin_run(company);
        let finished = self.execute(test, conditions);
        let log = self.launcher.end_run()?;
        if log.as_ref().is_some_and(|log| log.needs_to_run_alone) {
            return Ok(None);
        }
        self.outcome(test, conditions, finished?, log).map(Some)
    }

    fn execute(&self, test: &Test, conditions: Conditions) -> Result<Finished> {
        let limits = conditions.limits;
        let prepare = || -> Result<()> {
            self.table.clear(self.watched_slots(conditions))?;
            self.table.reset(Setting {
                active: conditions.mutant,
                recording: conditions.recording,
                without_inner: conditions.without_inner,
                budget: limits.steps,
                memory: limits.memory,
                file_size: limits.file_size,
            })?;
            Ok(self.output.clear()?)
        };
        let give_up = |process: u32, elapsed: Duration| {
            // Under a limit, a run that prints without end must reach it.
            if limits.file_size.is_none() {
                self.output.trim();
            }
            let is_void = self.launcher.inspect(|log| log.needs_to_run_alone) == Some(true);
            let is_stuck = || !self.is_exposed(test) && is_at_standstill(process);
            // A test may swallow the panic that ends a hang, so the table is watched too.
            self.table.counters().is_ok_and(|counters| counters.hung)
                || is_void && (conditions.mutant.is_some() || elapsed > TIME_TO_TIDY_UP)
                || limits
                    .time
                    .is_some_and(|limit| elapsed > limit || is_stuck())
        };
        // Untraced, a fork shows neither what it writes nor what its program has loaded.
        let is_fork_known = self.launcher.is_tracing() && test.program.startup.get().is_some();
        let can_fork = conditions.origin != Origin::Fresh
            && !limits.shrinking
            && (!conditions.recording || is_fork_known);
        if can_fork && let Some(finished) = self.fork(test, conditions, prepare, give_up)? {
            return Ok(finished);
        }
        prepare()?;
        let mut command = self.command(test, limits.shrinking)?;
        command.envs(test.variable.clone());
        let resources = ResourceLimits {
            memory: limits.memory,
            file_size: limits.file_size,
        };
        let group = self.launcher.spawn(command, resources)?;
        let process = group.id();
        group.wait(|elapsed| give_up(process, elapsed))
    }

    fn outcome(
        &self,
        test: &Test,
        conditions: Conditions,
        finished: Finished,
        log: Option<AccessLog>,
    ) -> Result<Outcome> {
        let counters = self.table.counters()?;
        if counters.can_serve && !test.program.has_runner {
            test.program.can_serve.store(true, Ordering::Relaxed);
        }
        let ending = match finished.status {
            _ if counters.hung || finished.wrote_too_much() => Ending::Hung,
            None => Ending::TimedOut,
            Some(status) if status.code().is_none() => Ending::Crashed,
            Some(_) => Ending::Exited,
        };
        let has_ended = matches!(ending, Ending::Exited | Ending::Crashed);
        let passed = has_ended && finished.succeeded() != test.should_fail;
        let printed = self.output.length()?;
        let written = finished.usage.written;
        let is_exposed = match &log {
            Some(log) => log.is_exposed(),
            None => {
                test.program.takes_shared_things
                    || written.map_or(conditions.recording, |written| written > printed)
            }
        };
        let mut log = log.unwrap_or_default();
        let mut used = self.used.lock();
        used.touches.append(&mut log.touches);
        used.is_opaque |= log.is_opaque;
        let output = match passed {
            _ if conditions.wants_whole_output => self.output.whole()?,
            true => String::new(),
            false => self.output.of_failure()?,
        };
        Ok(Outcome {
            passed,
            ending,
            output,
            duration: finished.duration,
            processor_time: finished.usage.processor_time,
            steps: counters.steps,
            peak_memory: finished.usage.peak_memory,
            written,
            is_exposed,
            changed: log.changed,
            refusals: log.refusals,
            const_probes_fail: counters.const_probes_fail,
            marks: self.table.marks(self.watched_slots(conditions))?,
        })
    }

    fn watched_slots(&self, conditions: Conditions) -> Range<u32> {
        match conditions.mutant {
            Some(slot) => slot..slot + 1,
            None if conditions.recording => 0..self.slot_count,
            None => 0..0,
        }
    }

    /// Whether the present run may have taken anything that other processes can reach.
    fn is_exposed(&self, test: &Test) -> bool {
        let traced = self.launcher.inspect(AccessLog::is_exposed);
        traced.unwrap_or(test.program.takes_shared_things)
    }

    /// What the runs of `test` have used since this was last called, beyond its program's startup.
    pub(super) fn take_footprint(&self, test: &Test) -> Result<Footprint> {
        let mut used = mem::take(&mut *self.used.lock());
        used.regions = self.table.entered()?;
        self.table.forget_entered()?;
        let startup = test.program.startup.get();
        let is_in_startup = |touch: &Touch| startup.is_some_and(|all| all.touches.contains(touch));
        // The program itself is known part by part.
        used.touches
            .retain(|touch| touch.path != test.program.path && !is_in_startup(touch));
        let can_be_stored =
            |touch: &Touch| touch.path.to_str().is_some_and(|it| !secrets::are_in(it));
        if !used.touches.iter().all(can_be_stored) {
            used.touches.clear();
            used.is_opaque = true;
        }
        Ok(used)
    }

    /// Runs `test` in a fork of its program, if that has a server.
    fn fork(
        &self,
        test: &Test,
        conditions: Conditions,
        prepare: impl Fn() -> Result<()>,
        give_up: impl Fn(u32, Duration) -> bool,
    ) -> Result<Option<Finished>> {
        let mut is_new = false;
        let mut servers = self.servers.lock();
        let place = servers.of(&test.program, conditions.origin, || {
            is_new = true;
            prepare()?;
            self.table.ask_for_server()?;
            Ok(self.launcher.start_fork_server(self.command(test, false)?))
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
            variable: test.variable.as_ref(),
            counts_writes: conditions.recording,
        };
        let finished = server.run(&request, give_up)?;
        if finished.is_none() {
            *place = None;
        }
        Ok(finished)
    }

    fn command(&self, test: &Test, shrinking: bool) -> Result<Command> {
        let program = &test.program;
        let mut command = Command::new(&program.words[0]);
        command
            .args(&program.words[1..])
            .args(&test.arguments)
            .current_dir(&program.folder);
        command.env_clear().envs(
            program
                .environment
                .iter()
                .map(|(name, value)| (name, value)),
        );
        command.envs(FIXED_VARIABLES);
        if !shrinking {
            command.env("MANTIC_SHRINK", "0");
        }
        command.env(&self.table_variable, &self.table.path);
        let given = program
            .environment
            .iter()
            .find(|(name, _)| name == "TMPDIR");
        let is_set_by_project = given.map(|(_, value)| value.clone()) != env::var_os("TMPDIR");
        if !is_set_by_project {
            command.env("TMPDIR", self.launcher.temporary_folder());
        }
        self.output.take_from(&mut command)?;
        Ok(command)
    }
}
