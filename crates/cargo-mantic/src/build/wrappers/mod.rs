//! The three tools that this program stands in for during a build, each a process of its own.
//!
//! - The rustc wrapper compiles a crate from an instrumented view of its source.
//! - The runner captures a test program instead of running it, except under `cargo mantic test`.
//! - The rustdoc wrapper gives the captured doctests their names.

mod call;
mod diagnostics;
mod inventory;
mod noticeboard;
mod overlay;
mod rollback;
mod runner;
mod rustc;
mod rustdoc;
mod survey;
mod tester;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result};

use super::plan::{FAILURE, Plan, RUNNER, RUSTC, RUSTDOC, SCRATCH_VARIABLE};
use crate::project::Layout;
use crate::{debug_log, files};

type Role = fn(&Layout, &Plan, Vec<OsString>) -> Result<ExitCode>;

/// Plays the role that this program was started as, if it was started as one.
pub(crate) fn run_wrapper() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let name = arguments.next()?;
    let role: Role = match Path::new(&name).file_stem()?.to_str()? {
        RUSTC => rustc::play,
        RUSTDOC => rustdoc::play,
        RUNNER => runner::play,
        _ => return None,
    };
    let layout = Layout {
        folder: env::var(SCRATCH_VARIABLE).ok()?.into(),
    };
    debug_log::append_to(&layout.temporary(debug_log::WRAPPERS_FILE_NAME));
    let play = || {
        role(
            &layout,
            &files::read_json(Plan::path(&layout))?,
            arguments.collect(),
        )
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(play));
    let outcome = outcome
        .ok()
        .context("this is a bug in Mantic; please report it")
        .flatten();
    Some(outcome.unwrap_or_else(|error| {
        let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
        let cause = format!("cannot build {package} for the audit: {error:#}");
        eprintln!("error: {cause}");
        let _ = files::write(layout.temporary(FAILURE), cause);
        ExitCode::FAILURE
    }))
}

/// The exit code that passes on how a tool ended.
fn exit_code(status: ExitStatus) -> ExitCode {
    if status.code().is_none() {
        eprintln!("error: the tool was stopped by {status}");
    }
    ExitCode::from(status.code().map_or(1, |code| code as u8))
}
