//! Cleaning up after a command, however it has ended.
//!
//! A command that is killed cannot do that itself. So it first starts a watchdog: a process that
//! waits on a pipe, which the system closes when the command dies.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Child, ExitCode, Stdio};

use anyhow::{Context, Result};

use super::owner::Owner;
use super::undo::{self, Age};
use super::{helpers, os, system};
use crate::files;

/// The first argument of the watchdog.
pub(super) const NAME: &str = "--as-watchdog";

/// Where to find all that a command may leave behind.
#[derive(Debug)]
pub(super) struct Leftovers {
    pub tools: Owner,
    /// The command's folder in Cargo's target folder.
    pub folder: PathBuf,
    /// The folder that holds its launchers' temporary folders.
    pub system_folder: PathBuf,
}

/// Dropping it dismisses the process, which then cleans nothing.
#[derive(Debug)]
pub(super) struct Watchdog(Child);

impl Leftovers {
    pub(super) fn temporary_folder(&self) -> PathBuf {
        self.folder.join("temporary")
    }

    pub(super) fn undo_folder(&self) -> PathBuf {
        self.folder.join("undo")
    }

    /// Deals with an earlier command whose watchdog died with it, as in a power cut.
    pub(super) fn recover(&self) -> Result<()> {
        undo::roll_back_all(&self.undo_folder(), Age::Unknown)?;
        files::remove(self.temporary_folder())?;
        files::create_private_folder(self.temporary_folder())
    }

    pub(super) fn clean_up(&self) -> Result<()> {
        os::end_processes(|_, owner| owner.is_launcher_beside(self.tools));
        let undone = undo::roll_back_all(&self.undo_folder(), Age::Fresh);
        let removed = files::remove(self.temporary_folder());
        undone.and(removed).and(files::remove(&self.system_folder))
    }
}

impl Watchdog {
    /// The watchdog shares `lock`, so that the next command waits for its clean-up.
    pub(super) fn start(leftovers: &Leftovers, lock: &File) -> Result<Watchdog> {
        let mut command = helpers::command(NAME);
        command
            .arg(leftovers.tools.0.to_string())
            .args([&leftovers.folder, &leftovers.system_folder])
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(lock.try_clone()?)
            .stderr(Stdio::null());
        // A kill of the command's whole group must spare it.
        system::put_in_own_group(&mut command);
        let child = command.spawn().context("cannot start the watchdog")?;
        Ok(Watchdog(child))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The watchdog's `main`.
pub(super) fn run(arguments: &[OsString]) -> ExitCode {
    let [tools, folder, system_folder] = arguments else {
        return ExitCode::FAILURE;
    };
    let Some(tools) = tools.to_str().and_then(|tag| tag.parse().ok()).map(Owner) else {
        return ExitCode::FAILURE;
    };
    let leftovers = Leftovers {
        tools,
        folder: folder.into(),
        system_folder: system_folder.into(),
    };
    os::end_forks_after_parent();
    if io::copy(&mut io::stdin(), &mut io::sink()).is_err() {
        return ExitCode::FAILURE;
    }
    // A daemon that a build has started, such as sccache, has a session of its own.
    os::end_processes(|process, owner| owner == tools && system::is_in_this_session(process));
    match leftovers.clean_up() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
