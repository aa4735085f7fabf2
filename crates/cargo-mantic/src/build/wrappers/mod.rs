//! The three tools that this program stands in for during a build, each a process of its own.
//!
//! - The rustc wrapper compiles a crate from an instrumented view of its source.
//! - The runner captures a test program instead of running it, except under `cargo mantic test`.
//! - The rustdoc wrapper gives the captured doctests their names.

mod oracle_errors;
mod overlay;
mod rejections;
mod retry;
mod retry_policy;
mod runner;
mod rustc;
mod rustc_args;
mod rustdoc;
mod scanner;
mod test_runner;
mod tool;
mod unit_inputs;

use std::env;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::plan::{FAILURE, Plan, RUNNER, RUSTC, RUSTDOC, SCRATCH_VARIABLE};
use crate::project::Layout;
use crate::{debug_log, files};

type Main = fn(&Layout, &Plan, Vec<OsString>) -> Result<ExitCode>;

/// Runs the wrapper under whose name this program was started. `None` for any other name.
pub(crate) fn run_wrapper() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let name = arguments.next()?;
    let main: Main = match Path::new(&name).file_stem()?.to_str()? {
        RUSTC => rustc::main,
        RUSTDOC => rustdoc::main,
        RUNNER => runner::main,
        _ => return None,
    };
    let layout = Layout {
        folder: env::var(SCRATCH_VARIABLE).ok()?.into(),
    };
    debug_log::append_to(&layout.temporary(debug_log::WRAPPERS_FILE_NAME));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let plan = files::read_json(Plan::path(&layout))?;
        main(&layout, &plan, arguments.collect())
    }));
    let outcome =
        outcome.unwrap_or_else(|_| Err(anyhow!("this is a bug in Mantic; please report it")));
    Some(outcome.unwrap_or_else(|error| {
        let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
        let cause = format!("cannot build {package} for the audit: {error:#}");
        eprintln!("error: {cause}");
        let _ = files::write(layout.temporary(FAILURE), cause);
        ExitCode::FAILURE
    }))
}
