//! Runs the real tool behind a wrapper, and logs its command line.

use std::ffi::OsStr;
use std::process::{Command, ExitCode, ExitStatus, Output};

use anyhow::{Context, Result};

use crate::digest::digest;
use crate::project::Layout;
use crate::{files, process};

/// Longer arguments go in a file. Windows allows 32 KiB in all, and Linux 128 KiB for each.
const MOST_ARGUMENT_BYTES: usize = if cfg!(windows) { 24 << 10 } else { 96 << 10 };

/// The command whose first word is the program.
pub(super) fn command(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut words = words.into_iter();
    let program = words.next().map(|program| program.as_ref().to_owned());
    let mut command = Command::new(program.unwrap_or_default());
    command.args(words);
    command
}

/// The arguments of rustc or rustdoc, with the lines of each `@FILE` in its place.
pub(super) fn with_files_read(arguments: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut whole = Vec::new();
    for argument in arguments.iter().map(AsRef::as_ref) {
        match argument.strip_prefix('@') {
            Some(path) => whole.extend(files::read(path)?.lines().map(str::to_owned)),
            None => whole.push(argument.to_owned()),
        }
    }
    Ok(whole)
}

/// `arguments`, or an `@FILE` that holds them if they could be too long for the system.
pub(super) fn shortened(arguments: Vec<String>, layout: &Layout) -> Result<Vec<String>> {
    if arguments.iter().map(String::len).sum::<usize>() <= MOST_ARGUMENT_BYTES {
        return Ok(arguments);
    }
    let file = layout.temporary(&format!("{}.arguments", digest(&arguments)));
    files::write(&file, arguments.join("\n"))?;
    Ok(vec![format!("@{file}")])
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
