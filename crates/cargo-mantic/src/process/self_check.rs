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
use super::{os, supervisor};
use crate::files;
use crate::model::Refusal;

/// The name under which this program writes to a decoy.
pub(super) const PROBE_NAME: &str = "mantic-probe";

const UNTOUCHED: &str = "untouched";
const LONGEST_PROBE: Duration = Duration::from_secs(30);

/// Checks that Landlock and the supervisor each refuse a write by themselves.
pub(super) fn refuses_decoy(sandbox: &Sandbox) -> Result<()> {
    let decoy = sandbox.temporary_file("decoy");
    files::write(&decoy, UNTOUCHED)?;
    supervisor::check_landlock(&decoy)?;
    let log = run_probe(sandbox, &decoy)?;
    ensure!(
        log.refusals == [Refusal::Change(decoy.clone())] && files::read(&decoy)? == UNTOUCHED,
        "a write to a decoy file was not refused as it should be"
    );
    Ok(())
}

/// Checks that the supervisor sees a write.
pub(super) fn sees_decoy(sandbox: &Sandbox) -> Result<()> {
    let decoy = sandbox.temporary_file("decoy");
    let log = run_probe(sandbox, &decoy)?;
    ensure!(log.changed.contains(&decoy), "a write was not seen");
    Ok(())
}

fn run_probe(sandbox: &Sandbox, decoy: &Path) -> Result<AccessLog> {
    let policy = Policy {
        kept: Vec::new(),
        undone: Vec::new(),
        elsewhere: Elsewhere::Only(KnownChanges::default()),
    };
    let launcher = Launcher::new(sandbox, Arc::new(policy), &[])?;
    let mut command = os::this_program_as(PROBE_NAME).context("this system has no sandbox")?;
    command
        .arg(decoy)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    launcher.begin_run(Concurrency::Alone);
    let finished = launcher
        .spawn(command, ResourceLimits::default())?
        .wait(|elapsed| elapsed > LONGEST_PROBE)?;
    ensure!(finished.succeeded(), "a process cannot run in it");
    launcher.end_run()?.context("processes cannot be traced")
}

/// The probe's `main`. Whether its write works is for the command to see.
pub(super) fn probe(arguments: &[OsString]) -> ExitCode {
    for decoy in arguments {
        let _ = fs::write(decoy, "changed");
    }
    if os::owner_of(std::process::id()).is_some() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
