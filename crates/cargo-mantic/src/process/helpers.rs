//! The small jobs for which the command starts itself again.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode};

use super::{os, system};

/// The first argument of the helper that is a test's parent.
pub(super) const PARENT: &str = "--as-parent";

/// A command that runs this program as the helper `name`.
pub(super) fn command(name: &str) -> Command {
    let mut command = Command::new(os::this_program());
    command.arg(name);
    command
}

/// A command that runs `program` as the child of another process. It then leads no process group,
/// as under Cargo, and so can call `setsid`.
pub(crate) fn below_a_parent(program: &OsStr) -> Command {
    let mut command = command(PARENT);
    command.arg(program);
    command
}

/// The parent's `main`.
pub(super) fn be_parent(words: &[OsString]) -> ExitCode {
    let Some((program, arguments)) = words.split_first() else {
        return ExitCode::FAILURE;
    };
    let Ok(status) = Command::new(program).args(arguments).status() else {
        return ExitCode::FAILURE;
    };
    system::end_like(status);
    ExitCode::from(status.code().map_or(1, |code| code as u8))
}
