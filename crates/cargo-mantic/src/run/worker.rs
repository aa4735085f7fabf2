//! One run of one test.

use std::env;
use std::ffi::OsString;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use mantic_runtime::server::NAME_FROM_END;
use parking_lot::Mutex;
use tempfile::TempDir;

use super::output::Output;
use super::servers::Servers;
use super::terms::{Conditions, Origin, Outcome};
use super::test::Test;
use super::tracks::Tracks;
use crate::cache::Footprint;
use crate::files;
use crate::process::{Finished, Group, Request, Server, Touch, Tracer, is_at_standstill};
use crate::project::Layout;
use crate::table::{Setting, Table};
use crate::verdict::Ending;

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
    /// In the system's own folder, since the path of a socket must be short.
    temporary: TempDir,
    servers: Mutex<Servers>,
    tracks: Option<Tracks>,
}

impl Station {
    pub(super) fn new(
        layout: &Layout,
        number: usize,
        servers: Servers,
        slot_count: u32,
    ) -> Result<Station> {
        let temporary = tempfile::Builder::new().prefix("mantic").tempdir();
        Ok(Station {
            table: Table::create(&layout.temporary(&format!("table-{number}")), slot_count)?,
            table_variable: layout.table_variable(),
            slot_count,
            servers: Mutex::new(servers),
            tracks: None,
            output: Output(files::create(
                layout.temporary(&format!("output-{number}")),
            )?),
            temporary: temporary.context("cannot create a temporary folder")?,
        })
    }

    pub(super) fn run(&self, test: &Test, conditions: Conditions) -> Result<Outcome> {
        let Conditions {
            mutant,
            recording,
            limits,
            ..
        } = conditions;
        let watched = match mutant {
            Some(slot) => slot..slot + 1,
            None if recording => 0..self.slot_count,
            None => 0..0,
        };
        let prepare = || -> Result<()> {
            self.table.clear(watched.clone())?;
            self.table.reset(Setting {
                active: mutant,
                recording,
                without_inner: conditions.without_inner,
                budget: limits.steps,
                memory: limits.memory,
            })?;
            Ok(self.output.clear()?)
        };
        // A test may swallow the panic that ends a hang, so the table is watched too.
        let has_hung = || self.table.counters().is_ok_and(|counters| counters.hung);
        let give_up = |process: u32, elapsed: Duration| {
            let is_stuck = || !self.is_exposed(test) && is_at_standstill(process);
            has_hung()
                || limits
                    .time
                    .is_some_and(|limit| elapsed > limit || is_stuck())
        };
        // A fork shows neither what it writes nor what its program has loaded.
        let is_fork_known = self.tracks.is_some() && test.program.startup.get().is_some();
        let forked = match conditions.origin {
            Origin::Fresh => None,
            _ if limits.shrinking => None,
            _ if recording && !is_fork_known => None,
            origin => self.fork(test, origin, prepare, give_up)?,
        };
        let finished = match forked {
            Some(finished) => finished,
            None => {
                prepare()?;
                let mut command = self.command(test, limits.shrinking)?;
                command.envs(test.variable.clone());
                let group = Group::spawn_traced(command, self.tracer())?;
                if let Some(bytes) = limits.memory {
                    group.limit_memory(bytes);
                }
                let process = group.id();
                group.wait(|elapsed| give_up(process, elapsed))?
            }
        };

        let counters = self.table.counters()?;
        if counters.can_serve && !test.program.has_runner {
            test.program.can_serve.store(true, Ordering::Relaxed);
        }
        let ending = match finished.status {
            _ if counters.hung => Ending::Hung,
            None => Ending::TimedOut,
            Some(status) if status.code().is_none() => Ending::Crashed,
            Some(_) => Ending::Exited,
        };
        let has_ended = matches!(ending, Ending::Exited | Ending::Crashed);
        let passed = has_ended && finished.succeeded() != test.should_fail;
        let printed = self.output.length()?;
        let wrote_elsewhere = finished
            .usage
            .written
            .map_or(recording, |written| written > printed);
        let is_exposed = self.is_exposed(test) || self.tracks.is_none() && wrote_elsewhere;
        let changed = self
            .tracks
            .as_ref()
            .map(Tracks::end_run)
            .unwrap_or_default();
        self.empty_temporary_folder();
        let mut output = String::new();
        if !passed {
            output = self.output.of_failure()?;
        }
        if conditions.wants_whole_output {
            output = self.output.whole()?;
        }
        Ok(Outcome {
            passed,
            ending,
            output,
            duration: finished.duration,
            processor_time: finished.usage.processor_time,
            steps: counters.steps,
            peak_memory: finished.usage.peak_memory,
            is_exposed,
            changed,
            const_probes_fail: counters.const_probes_fail,
            marks: self.table.marks(watched)?,
        })
    }

    /// Returns whether the system allows it.
    pub(super) fn start_tracing(&mut self) -> Result<bool> {
        self.table.forget_entered()?;
        let own = vec![self.temporary.path().into(), self.table.path.clone().into()];
        self.tracks = Tracks::new(own);
        Ok(self.tracks.is_some())
    }

    fn tracer(&self) -> Option<&Tracer> {
        self.tracks.as_ref().map(|tracks| &tracks.tracer)
    }

    /// Whether the present run may have taken anything that other processes can reach.
    fn is_exposed(&self, test: &Test) -> bool {
        self.tracks
            .as_ref()
            .map_or(test.program.takes_shared_things, Tracks::is_exposed)
    }

    /// What the runs of `test` have used since this was last called, beyond its program's startup.
    pub(super) fn take_footprint(&self, test: &Test) -> Result<Footprint> {
        let regions = self.table.entered()?;
        self.table.forget_entered()?;
        let mut trace = self.tracks.as_ref().map(Tracks::take).unwrap_or_default();
        let startup = test.program.startup.get();
        let is_in_startup = |touch: &Touch| startup.is_some_and(|all| all.touches.contains(touch));
        // The program itself is known part by part.
        trace
            .touches
            .retain(|touch| touch.path != test.program.path && !is_in_startup(touch));
        let is_nameable = trace
            .touches
            .iter()
            .all(|touch| touch.path.to_str().is_some());
        trace.touches.retain(|_| is_nameable);
        Ok(Footprint {
            regions,
            touches: trace.touches,
            is_opaque: trace.is_opaque || !is_nameable,
        })
    }

    /// Runs `test` in a fork of its program, if that has a server.
    fn fork(
        &self,
        test: &Test,
        origin: Origin,
        prepare: impl Fn() -> Result<()>,
        give_up: impl Fn(u32, Duration) -> bool,
    ) -> Result<Option<Finished>> {
        let mut is_new = false;
        let mut servers = self.servers.lock();
        let place = servers.of(&test.program, origin, || {
            is_new = true;
            prepare()?;
            self.table.ask_for_server()?;
            Ok(Server::start(self.command(test, false)?, self.tracer()))
        })?;
        let Some(server) = place else {
            return Ok(None);
        };
        // A new server may not have read the table yet, and that is already prepared.
        if !is_new {
            prepare()?;
        }
        let request = Request {
            folder: test.program.folder.as_os_str(),
            test_name: test
                .arguments
                .iter()
                .nth_back(NAME_FROM_END - 1)
                .map(OsString::as_os_str),
            variable: test.variable.as_ref(),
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
            command.env("TMPDIR", self.temporary.path());
        }
        self.output.take_from(&mut command)?;
        Ok(command)
    }

    /// What cannot be removed does no more harm here than in the system's folder.
    fn empty_temporary_folder(&self) {
        match self.temporary.path().read_dir() {
            Ok(entries) => entries
                .flatten()
                .for_each(|entry| drop(files::remove(entry.path()))),
            Err(_) => drop(files::create_folder(self.temporary.path())),
        }
    }
}
