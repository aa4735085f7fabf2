//! Stands in for the supervisor on the systems that have none.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use anyhow::{Result, bail};

use super::access::AccessLog;
use super::policy::Confinement;
use super::undo::UndoLog;
use super::usage::ResourceLimits;

const UNSUPPORTED: &str = "Mantic has none for this system";

pub(super) fn check_landlock(_decoy: &Path) -> Result<()> {
    bail!(UNSUPPORTED)
}

#[derive(Debug)]
pub(super) enum Supervisor {}

impl Supervisor {
    pub(super) fn start(_confinement: Confinement, _undo: UndoLog) -> Result<Supervisor> {
        bail!(UNSUPPORTED)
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
