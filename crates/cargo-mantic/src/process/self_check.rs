//! Tries the sandbox on a decoy, since kernels and containers differ in more ways than can be asked
//! about.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::access::AccessLog;
use super::launcher::{Concurrency, Launcher};
use super::policy::{Elsewhere, KnownChanges, Policy};
use super::sandbox::Sandbox;
use super::usage::ResourceLimits;
use super::{helpers, os, supervisor};
use crate::files;
use crate::model::Refusal;

/// The first argument of the helper that writes to a decoy.
pub(super) const PROBE_NAME: &str = "--as-probe";

const UNTOUCHED: &str = "untouched";
const LONGEST_PROBE: Duration = Duration::from_secs(30);

/// Checks that a write is refused. On Linux, Landlock and the supervisor must each do so.
pub(super) fn refuses_decoy(sandbox: &Sandbox) -> Result<()> {
    let decoy = sandbox.temporary_file("decoy");
    files::write(&decoy, UNTOUCHED)?;
    supervisor::check_landlock(&decoy)?;
    let log = run_probe(sandbox, &decoy)?;
    let is_logged = log.is_none_or(|log| log.refusals == [Refusal::Change(decoy.clone())]);
    ensure!(
        is_logged && files::read(&decoy)? == UNTOUCHED,
        "a write to a decoy file was not refused as it should be"
    );
    Ok(())
}

/// Checks that the supervisor sees a write.
pub(super) fn sees_decoy(sandbox: &Sandbox) -> Result<()> {
    let decoy = sandbox.temporary_file("decoy");
    ensure!(sandbox.is_tracing(), "processes cannot be traced");
    let log = run_probe(sandbox, &decoy)?.context("there is no log")?;
    ensure!(log.changed.contains(&decoy), "a write was not seen");
    Ok(())
}

fn run_probe(sandbox: &Sandbox, decoy: &Path) -> Result<Option<AccessLog>> {
    let policy = Policy {
        kept: Vec::new(),
        undone: Vec::new(),
        elsewhere: Elsewhere::Only(KnownChanges::default()),
        is_offline: false,
    };
    let launcher = Launcher::new(sandbox, Arc::new(policy), &[])?;
    let allowed = launcher.temporary_folder().join("allowed");
    let mut command = launcher.contain(helpers::command(PROBE_NAME));
    command
        .args([decoy, &allowed])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    launcher.begin_run(Concurrency::Alone);
    let finished = launcher
        .spawn(command, ResourceLimits::default())?
        .wait(|elapsed| elapsed > LONGEST_PROBE)?;
    ensure!(
        finished.succeeded() && allowed.exists(),
        "a process cannot run in it"
    );
    launcher.end_run()
}

/// The probe's `main`. Whether its write works is for the command to see.
pub(super) fn probe(arguments: &[OsString]) -> ExitCode {
    for decoy in arguments {
        let _ = fs::write(decoy, "changed");
    }
    if !supervisor::CAN_TRACE || os::owner_of(std::process::id()).is_some() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
