//! Starting and ending one child on Windows, which has no process groups here.

use std::ffi::c_int;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use super::os;
use super::usage::Usage;

pub(super) fn ending_signals() -> Vec<c_int> {
    signal_hook::consts::TERM_SIGNALS.to_vec()
}

pub(super) fn prepare_for_children() {}

pub(super) fn put_in_own_group(_command: &mut Command) {}

pub(super) fn lower_priority(_command: &mut Command) {}

pub(super) fn has_ended_within(child: &mut Child, timeout: Duration) -> io::Result<bool> {
    os::wait_for_exit(child.id(), timeout, || Ok(child.try_wait()?.is_some()))
}

pub(super) fn finish(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
    child.kill()?;
    Ok((child.wait()?, Usage::default()))
}

pub(super) fn end_like(_status: ExitStatus) {}

pub(super) fn is_in_this_session(_process: u32) -> bool {
    false
}
