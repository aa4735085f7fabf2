//! Runs the real tool behind a wrapper, and logs its command line.

use std::ffi::OsStr;
use std::process::{Command, ExitCode, ExitStatus, Output};

use anyhow::{Context, Result};

use crate::process;

/// The command whose first word is the program.
pub(super) fn command(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut words = words.into_iter();
    let program = words.next().map(|program| program.as_ref().to_owned());
    let mut command = Command::new(program.unwrap_or_default());
    command.args(words);
    command
}

pub(super) fn output(command: &mut Command) -> Result<Output> {
    process::log_start(command);
    command.output().with_context(|| cannot_run(command))
}

/// Lets the tool write to this process's own output.
pub(super) fn status(command: &mut Command) -> Result<ExitStatus> {
    process::log_start(command);
    command.status().with_context(|| cannot_run(command))
}

/// The exit code that passes on how a tool ended.
pub(super) fn exit_code(status: ExitStatus) -> ExitCode {
    if status.code().is_none() {
        eprintln!("error: the tool was stopped by {status}");
    }
    ExitCode::from(status.code().map_or(1, |code| code as u8))
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}
