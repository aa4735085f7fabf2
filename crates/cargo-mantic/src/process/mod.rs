//! Child processes: the only owner of them, and of all OS-specific code in the command.
//!
//! A child's output goes to files, never to a pipe that a grandchild could hold open.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod os;
mod server;
#[cfg(target_os = "linux")]
mod standstill;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "untraced.rs"
)]
mod trace;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[cfg(not(target_os = "linux"))]
pub(crate) use os::is_at_standstill;
pub(crate) use os::{Watcher, end_strays, symlink};
pub(crate) use server::{Request, Server};
#[cfg(target_os = "linux")]
pub(crate) use standstill::is_at_standstill;
pub(crate) use trace::Tracer;

use crate::exit::Exit;

/// How often a wait looks for an interrupt or asks its caller whether to go on.
const POLL: Duration = Duration::from_millis(50);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Makes this process fit to own children: it outlives a signal long enough to end them.
pub(crate) fn take_charge() -> Result<()> {
    for &signal in os::ENDING_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    os::prepare();
    Ok(())
}

/// Fails once the user has asked this process to stop.
pub(crate) fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Exit::Interrupted.error("interrupted"));
    }
    Ok(())
}

/// As [`Command::output`], but `None` if `give_up` has said so first. The child stays in this
/// process's group, and so ends with it.
pub(crate) fn output_unless(
    command: &mut Command,
    mut give_up: impl FnMut() -> bool,
) -> Result<Option<Output>> {
    let [stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
    let child = command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn();
    let mut child =
        child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    while !os::has_ended_within(&mut child, POLL / 5)? {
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

/// A child and all that it starts. Dropping it ends them.
#[derive(Debug)]
pub(crate) struct Group {
    child: Option<Child>,
    started: Instant,
}

/// How a child ended, and what it used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finished {
    /// `None` if it was stopped.
    pub status: Option<ExitStatus>,
    pub duration: Duration,
    pub usage: Usage,
}

/// What the system knows of a child's use of it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub peak_memory: Option<u64>,
    /// With that of the children that it has waited for.
    pub processor_time: Option<Duration>,
    /// The bytes that it and its children wrote anywhere, its output included.
    pub written: Option<u64>,
}

/// What some processes have asked the system about.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub touches: BTreeSet<Touch>,
    /// The paths that they have made, removed or opened for writing.
    pub changed: BTreeSet<PathBuf>,
    /// Whether they have taken a port, a lock or the like.
    pub shares: bool,
    /// Whether that is not all: they reached a socket, or a path could not be read.
    pub is_opaque: bool,
}

impl Trace {
    pub(crate) fn add(&mut self, other: Trace) {
        self.touches.extend(other.touches);
        self.changed.extend(other.changed);
        self.shares |= other.shares;
        self.is_opaque |= other.is_opaque;
    }
}

/// A path that a process has asked about, whether or not anything was there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub path: PathBuf,
    /// Whether it asked what is in a folder.
    pub is_listing: bool,
}

fn start(mut command: Command, tracer: Option<&Tracer>) -> io::Result<Child> {
    match tracer {
        Some(tracer) => tracer.spawn(command),
        None => command.spawn(),
    }
}

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> Result<Group> {
        Group::spawn_traced(std::mem::replace(command, Command::new("")), None)
    }

    /// A child that gives way to tests, and that is not taken for one of their strays.
    pub(crate) fn spawn_beside_tests(mut command: Command) -> Result<Group> {
        os::give_way(&mut command);
        let mut spared = os::spared();
        let group = Group::spawn_traced(command, None)?;
        spared.push(group.id());
        Ok(group)
    }

    pub(crate) fn spawn_traced(mut command: Command, tracer: Option<&Tracer>) -> Result<Group> {
        check_interrupt()?;
        os::isolate(command.stdin(Stdio::null()));
        let program = command.get_program().to_owned();
        let started = Instant::now();
        let child =
            start(command, tracer).with_context(|| format!("cannot run {}", program.display()))?;
        Ok(Group {
            child: Some(child),
            started,
        })
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.as_ref().map_or(0, Child::id)
    }

    /// Makes allocations fail beyond `bytes`, where the system can.
    pub(crate) fn limit_memory(&self, bytes: u64) {
        if let Some(child) = &self.child {
            os::limit_memory(child.id(), bytes);
        }
    }

    /// Waits for the child, or stops it when `give_up`, given the time so far, says so.
    pub(crate) fn wait(mut self, mut give_up: impl FnMut(Duration) -> bool) -> Result<Finished> {
        let child = self.child.as_mut().context("a child was awaited twice")?;
        let ended = loop {
            if os::has_ended_within(child, POLL)? {
                break true;
            }
            check_interrupt()?;
            if give_up(self.started.elapsed()) {
                break false;
            }
        };
        let duration = self.started.elapsed();
        let child = self.child.take().context("a child was awaited twice")?;
        let (status, usage) = os::finish(child)?;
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
            let _ = os::finish(child);
        }
    }
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}
