//! One command's sandbox: its folders, its lock, and its clean-up.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

use super::interrupt::check_interrupt;
use super::owner::Owner;
use super::undo::UndoLog;
use super::watchdog::{Leftovers, Watchdog};
use super::{os, self_check, supervisor, system};
use crate::events;
use crate::exit::Exit;
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Mode {
    /// What a policy does not allow is refused.
    Enforcing,
    /// Nothing is refused. Runs are still traced, and mutants' changes are undone.
    Permissive,
    /// Runs are not even traced.
    Off,
}

#[derive(Debug)]
pub(crate) struct Sandbox {
    mode: Mode,
    leftovers: Leftovers,
    undo_logs: AtomicU64,
    /// The watchdog is dropped after the clean-up, so that a kill during that is covered too.
    _watchdog: Watchdog,
    _lock: File,
}

impl Sandbox {
    /// Takes `folder` for this command alone, repairs what a killed one has left there, and checks
    /// that `mode` works. The permissive mode becomes [`Mode::Off`] where it does not.
    pub(crate) fn open(folder: &Path, mode: Mode) -> Result<Sandbox> {
        os::become_reaper();
        system::prepare_for_children();
        let lock = wait_for_lock(&folder.join("lock"))?;
        // Runs' temporary folders are in the system's, since the path of a socket must be short.
        let system = tempfile::Builder::new().prefix("mantic").tempdir();
        let system = system.context("cannot create a temporary directory")?;
        let leftovers = Leftovers {
            tools: Owner::of_tools(),
            folder: folder.to_owned(),
            system_folder: system.path().canonicalize()?,
        };
        leftovers.recover()?;
        let watchdog = Watchdog::start(&leftovers, &lock)?;
        let _ = system.keep();
        let mut sandbox = Sandbox {
            mode,
            leftovers,
            undo_logs: AtomicU64::new(0),
            _watchdog: watchdog,
            _lock: lock,
        };
        match mode {
            Mode::Enforcing => self_check::refuses_decoy(&sandbox).map_err(explain_absence)?,
            Mode::Permissive if self_check::sees_decoy(&sandbox).is_err() => {
                sandbox.mode = Mode::Off
            }
            Mode::Permissive | Mode::Off => {}
        }
        Ok(sandbox)
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    /// Whether it is known which files each run uses.
    pub(crate) fn is_tracing(&self) -> bool {
        self.mode != Mode::Off && supervisor::CAN_TRACE
    }

    pub(crate) fn enforces_and_traces(&self) -> bool {
        self.mode() == Mode::Enforcing && self.is_tracing()
    }

    /// A file that is gone when the command ends, even by a kill. Only this user can read it.
    pub(crate) fn temporary_file(&self, name: &str) -> PathBuf {
        self.leftovers.temporary_folder().join(name)
    }

    /// An empty log. If the command is killed, the changes that it holds are undone.
    pub(crate) fn undo_log(&self) -> UndoLog {
        let number = self.undo_logs.fetch_add(1, Ordering::Relaxed);
        UndoLog::new(self.leftovers.undo_folder().join(number.to_string()))
    }

    pub(super) fn temporary_folder_of(&self, launcher: Owner) -> PathBuf {
        let name = launcher.launcher_number().to_string();
        self.leftovers.system_folder.join(name)
    }

    /// The folders that hold nothing of the user's.
    pub(super) fn own_folders(&self) -> Vec<PathBuf> {
        vec![
            self.leftovers.folder.clone(),
            self.leftovers.system_folder.clone(),
        ]
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if let Err(error) = self.leftovers.clean_up() {
            events::warning(&format!("{error:#}"));
        }
    }
}

fn explain_absence(cause: anyhow::Error) -> anyhow::Error {
    if Exit::of(&cause) == Exit::Interrupted {
        return cause;
    }
    Exit::BadInput.error(format!(
        "the sandbox does not work here: {cause:#}\n\n\
         Mantic runs broken code, which without a sandbox can change or delete your files. The \
         sandbox needs Linux 5.19 or later on x86-64 or AArch64, with Landlock and seccomp, or \
         macOS with `sandbox-exec`. On Windows, use WSL 2. On a machine that holds nothing of \
         value, such as a CI runner, go on with --no-sandbox."
    ))
}

fn wait_for_lock(path: &Path) -> Result<File> {
    let file = files::create(path)?;
    let mut has_waited = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if has_waited => {}
            Err(TryLockError::WouldBlock) => {
                events::status("Waiting", "for another audit of this project")
            }
            Err(TryLockError::Error(error)) => {
                return Err(error).context(files::cannot("lock", path));
            }
        }
        has_waited = true;
        check_interrupt()?;
        std::thread::sleep(Duration::from_millis(100));
    }
}
