//! Starting a child, waiting for it, and ending it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::interrupt::check_interrupt;
use super::owner::Owner;
use super::usage::{Finished, ResourceLimits};
use super::{os, system};
use crate::text::quoted;

/// How often a wait looks for an interrupt, and asks its caller whether to go on.
pub(super) const POLL: Duration = Duration::from_millis(10);

/// A child and what it starts. Dropping it ends them.
#[derive(Debug)]
pub(crate) struct Group {
    child: Option<Child>,
    started: Instant,
}

impl Group {
    /// Starts a tool, with all of the user's rights. It stays in this process's group, so that it
    /// can ask for a password on the terminal. A daemon that it starts is left running.
    pub(crate) fn spawn(command: Command) -> Result<Group> {
        Group::start(command, |command| {
            os::spawn_owned(command, Owner::of_tools(), ResourceLimits::default())
        })
    }

    /// Starts a tool that should leave the CPUs to any tests that run meanwhile.
    pub(crate) fn spawn_with_low_priority(mut command: Command) -> Result<Group> {
        system::lower_priority(&mut command);
        Group::spawn(command)
    }

    pub(super) fn start(
        mut command: Command,
        spawn: impl FnOnce(Command) -> io::Result<Child>,
    ) -> Result<Group> {
        check_interrupt()?;
        log_start(command.stdin(Stdio::null()));
        let program = command.get_program().to_owned();
        let started = Instant::now();
        let child = spawn(command).with_context(|| format!("cannot run {}", program.display()))?;
        Ok(Group {
            child: Some(child),
            started,
        })
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.as_ref().map_or(0, Child::id)
    }

    /// Waits for the child, or stops it when `give_up`, given the time so far, says so.
    pub(crate) fn wait(mut self, mut give_up: impl FnMut(Duration) -> bool) -> Result<Finished> {
        let child = self.child.as_mut().context("a child was awaited twice")?;
        let ended = loop {
            if system::has_ended_within(child, POLL)? {
                break true;
            }
            check_interrupt()?;
            if give_up(self.started.elapsed()) {
                break false;
            }
        };
        let duration = self.started.elapsed();
        // Ctrl-C also reaches a tool, which has then not failed by itself.
        check_interrupt()?;
        let child = self.child.take().context("a child was awaited twice")?;
        let (status, usage) = system::finish(child)?;
        Ok(Finished {
            status: ended.then_some(status),
            duration,
            usage,
        })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(child) = self.child.take() {
            // Nothing more can be done about a child that will not end.
            let _ = system::finish(child);
        }
    }
}

/// Like [`Command::output`], but `None` if `give_up` has said so first. The child stays in this
/// process's group, and so ends with it.
pub(crate) fn output_unless(
    command: &mut Command,
    mut give_up: impl FnMut() -> bool,
) -> Result<Option<Output>> {
    log_start(command);
    let [stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
    let child = command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn();
    let mut child =
        child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    while !system::has_ended_within(&mut child, POLL)? {
        if give_up() {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
    }
    let read = |mut file: File| -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    Ok(Some(Output {
        status: child.wait()?,
        stdout: read(stdout)?,
        stderr: read(stderr)?,
    }))
}

/// Logs the command line. The command's `Debug` form would have the environment too.
pub(crate) fn log_start(command: &Command) {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words: Vec<String> = words.map(|word| quoted(&word.to_string_lossy())).collect();
    tracing::debug!("starting {}", words.join(" "));
}

/// Whether a process ended by SIGKILL, which comes from outside, as when memory runs out.
pub(crate) fn was_killed(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGKILL);
    #[cfg(not(unix))]
    return status.code().is_none();
}
