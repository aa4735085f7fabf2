//! The one way to start the user's code.

use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;

use anyhow::Result;

use super::access::AccessLog;
use super::fork_server::ForkServer;
use super::group::Group;
use super::owner::Owner;
use super::policy::{Confinement, Policy};
use super::sandbox::{Mode, Sandbox};
use super::supervisor::{self, Supervisor};
use super::usage::ResourceLimits;
use super::{os, system};
use crate::files;

/// Starts processes under one policy, for one run at a time.
///
/// A run lasts from [`begin_run`](Self::begin_run) to [`end_run`](Self::end_run). Dropping the
/// launcher ends a run that is still open.
#[derive(Debug)]
pub(crate) struct Launcher {
    owner: Owner,
    temporary_folder: PathBuf,
    confinement: Arc<Confinement>,
    /// `None` if runs are not traced.
    supervisor: Option<Supervisor>,
}

/// A command that a launcher can start.
#[derive(Debug)]
pub(crate) struct Contained(Command);

/// Whether other launchers' runs may go on at the same time as a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Concurrency {
    Alone,
    BesideOthers,
}

impl Launcher {
    /// `own_files` are those through which the command talks to the processes.
    pub(crate) fn new(
        sandbox: &Sandbox,
        policy: Arc<Policy>,
        own_files: &[&Path],
    ) -> Result<Launcher> {
        let owner = Owner::of_new_launcher();
        let temporary_folder = sandbox.temporary_folder_of(owner);
        files::create_folder(&temporary_folder)?;
        let own_files = own_files.iter().map(|&file| file.to_owned());
        let confinement = Arc::new(Confinement {
            owner,
            policy,
            is_enforcing: sandbox.mode() == Mode::Enforcing,
            private: own_files.chain([temporary_folder.clone()]).collect(),
            own_folders: sandbox.own_folders(),
        });
        let start = || Supervisor::start(Arc::clone(&confinement), sandbox.undo_log());
        let supervisor = sandbox.is_tracing().then(start).transpose()?;
        Ok(Launcher {
            owner,
            temporary_folder,
            confinement,
            supervisor,
        })
    }

    /// A folder that only this launcher's runs use, and that each finds empty.
    pub(crate) fn temporary_folder(&self) -> &Path {
        &self.temporary_folder
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.supervisor.is_some()
    }

    /// Whether the sandbox refuses things without telling what.
    pub(crate) fn refuses_unseen(&self) -> bool {
        !self.is_tracing() && self.confinement.is_enforcing && self.confinement.policy.restricts()
    }

    pub(crate) fn begin_run(&self, concurrency: Concurrency) {
        if let Some(supervisor) = &self.supervisor {
            supervisor.begin_run(concurrency == Concurrency::Alone);
        }
    }

    /// Gives `SA_RESTART` to the signal handlers of the open run. A call on a path never fails with
    /// `EINTR` by itself, but can while it waits to be checked.
    pub(crate) fn restart_interrupted_calls(&self) {
        if let Some(supervisor) = &self.supervisor {
            supervisor.restart_interrupted_calls();
        }
    }

    /// Whether the open run, whose first process is `root`, can provably never go on.
    pub(crate) fn is_deadlocked(&self, root: u32) -> bool {
        os::is_deadlocked(root, self.owner, self.are_sockets_its_own())
    }

    /// Whether the open run provably loops for ever. It must be ended afterwards, either way.
    pub(crate) fn loops_for_ever(&self, root: u32) -> bool {
        os::loops_for_ever(root, self.owner, self.are_sockets_its_own())
    }

    /// Takes the program, arguments, folder and variables of `command`. Its streams are to be set
    /// afterwards.
    pub(crate) fn contain(&self, command: Command) -> Contained {
        let mut command = supervisor::contain(command, &self.confinement);
        system::put_in_own_group(&mut command);
        Contained(command)
    }

    pub(crate) fn spawn(&self, command: Contained, limits: ResourceLimits) -> Result<Group> {
        Group::start(command.0, |command| self.start(command, limits))
    }

    /// The server's forks belong to whichever run is open when they are made.
    pub(crate) fn start_fork_server(&self, command: Contained) -> Option<ForkServer> {
        ForkServer::start(command.0, |command| {
            self.start(command, ResourceLimits::default())
        })
    }

    /// Looks at what the open run has done so far. `None` if it is not traced.
    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&AccessLog) -> T) -> Option<T> {
        Some(self.supervisor.as_ref()?.inspect(look))
    }

    /// Ends what the run has left running, and undoes its changes. `None` if it is not traced.
    pub(crate) fn end_run(&self) -> Result<Option<AccessLog>> {
        // Looking for processes costs a tenth of a short run, so it is done only with cause.
        if self.inspect(|log| log.has_started_processes || !log.changed.is_empty()) != Some(false) {
            os::end_children_of(self.owner);
        }
        let log = self.supervisor.as_ref().map(Supervisor::end_run);
        files::remove_contents(&self.temporary_folder)?;
        log.transpose()
    }

    fn are_sockets_its_own(&self) -> bool {
        self.inspect(|log| !log.is_opaque && !log.has_socket_timeouts) == Some(true)
    }

    fn start(&self, command: Command, limits: ResourceLimits) -> io::Result<Child> {
        match &self.supervisor {
            Some(supervisor) => supervisor.spawn(command, limits),
            None => os::spawn_owned(command, self.owner, limits),
        }
    }
}

impl Drop for Launcher {
    /// What cannot be undone now stays in the undo log, where the sandbox's clean-up reports it.
    fn drop(&mut self) {
        os::end_children_of(self.owner);
        let _ = self.end_run();
        let _ = files::remove(&self.temporary_folder);
    }
}

impl Deref for Contained {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.0
    }
}

impl DerefMut for Contained {
    fn deref_mut(&mut self) -> &mut Command {
        &mut self.0
    }
}
