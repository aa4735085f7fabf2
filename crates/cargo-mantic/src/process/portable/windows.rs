//! Windows, where a child has no limits and is not watched.

use std::io;
use std::process::{Child, Command};

use crate::process::owner::Owner;
use crate::process::usage::{Activity, ResourceLimits};

pub(in crate::process) fn spawn_owned(
    mut command: Command,
    _owner: Owner,
    _limits: ResourceLimits,
) -> io::Result<Child> {
    command.spawn()
}

pub(crate) fn total_memory() -> Option<u64> {
    None
}

pub(crate) fn activity_of(_root: u32) -> Option<Activity> {
    None
}
