//! The sandbox of the systems that have no supervisor: `sandbox-exec`, which macOS has.
//!
//! It refuses what a policy does not allow. It neither traces a run nor undoes its changes, so a
//! mutant may change only the scratch copy, which the snapshot puts back.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::access::AccessLog;
use super::policy::{Confinement, Elsewhere};
use super::undo::UndoLog;
use super::usage::ResourceLimits;

pub(super) const CAN_TRACE: bool = false;

/// Of two rules that apply, the later one decides.
const FOR_MUTANTS: &str = r#"(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
"#;

const FOR_GENERATED_CALLS: &str = r#"(deny process-fork)
(deny process-exec)
(allow process-exec (literal (param "PROGRAM") "/usr/bin/env"))
(deny file-read-data)
(allow file-read-data (literal "/" (param "PROGRAM")))
(allow file-read-data (subpath "/System" "/Library" "/usr" "/dev" "/private/etc" "/private/var/db"))
"#;

/// `command` under `sandbox-exec`, with its arguments, variables and folder.
pub(super) fn contain(command: Command, confinement: &Confinement) -> Command {
    let policy = &confinement.policy;
    if !confinement.is_enforcing || !policy.restricts() {
        return command;
    }
    let mut contained = Command::new("sandbox-exec");
    let mut profile = FOR_MUTANTS.to_owned();
    let mut readable: &[PathBuf] = &[];
    if policy.is_offline {
        profile += "(deny network*)\n";
    }
    if let Elsewhere::Nothing { readable: folders } = &policy.elsewhere {
        profile += FOR_GENERATED_CALLS;
        readable = folders;
    }
    // Paths are parameters, so that none is ever read as a part of the profile.
    let mut define = |name: &str, path: &Path| {
        contained.arg("-D").arg(assignment(name, path));
    };
    define("PROGRAM", command.get_program().as_ref());
    let writable = (policy.kept.iter().chain(&policy.undone)).chain(&confinement.private);
    for (number, path) in writable.enumerate() {
        let name = format!("WRITABLE_{number}");
        profile += &format!("(allow file-read-data file-write* (subpath (param \"{name}\")))\n");
        define(&name, path);
    }
    for (number, path) in readable.iter().enumerate() {
        let name = format!("READABLE_{number}");
        profile += &format!("(allow file-read-data (subpath (param \"{name}\")))\n");
        define(&name, path);
    }
    // The system clears the loader's variables for `sandbox-exec`, so `env` sets them again.
    contained.args(["-p", &profile, "/usr/bin/env"]);
    for (name, value) in command.get_envs() {
        match (name.to_str(), value) {
            (Some(name), Some(value)) if name.starts_with("DYLD_") => {
                contained.arg(assignment(name, value.as_ref()))
            }
            (_, Some(value)) => contained.env(name, value),
            (_, None) => contained.env_remove(name),
        };
    }
    contained
        .arg(command.get_program())
        .args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        contained.current_dir(folder);
    }
    contained
}

fn assignment(name: &str, value: &Path) -> OsString {
    let mut word = OsString::from(format!("{name}="));
    word.push(value);
    word
}

/// The probe's run is the whole check here.
pub(super) fn check_landlock(_decoy: &Path) -> Result<()> {
    Ok(())
}

#[derive(Debug)]
pub(super) enum Supervisor {}

impl Supervisor {
    pub(super) fn start(_confinement: Arc<Confinement>, _undo: UndoLog) -> Result<Supervisor> {
        bail!("processes cannot be traced on this system")
    }

    pub(super) fn begin_run(&self, _is_alone: bool) {
        match *self {}
    }

    pub(super) fn restart_interrupted_calls(&self) {
        match *self {}
    }

    pub(super) fn spawn(&self, _command: Command, _limits: ResourceLimits) -> io::Result<Child> {
        match *self {}
    }

    pub(super) fn inspect<T>(&self, _look: impl FnOnce(&AccessLog) -> T) -> T {
        match *self {}
    }

    pub(super) fn end_run(&self) -> Result<AccessLog> {
        match *self {}
    }
}
