//! Doctests, which an audit compiles while it runs the other tests.
//!
//! Under Cargo, the rustdoc wrapper only leaves a [`DeferredRustdoc`]. The audit then calls it again.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::capture::{self, BrokenDoctest, TestInvocation};
use super::environment;
use super::plan::RUSTDOC;
use super::shared_files;
use super::variables::{self, INHERITED_VARIABLE, Variables};
use crate::files;
use crate::process::Group;
use crate::project::Layout;

/// Set for the second call of the wrapper.
pub(super) const ORDERED_VARIABLE: &str = "MANTIC_ORDERED";

/// That of the files which describe optimised doctests.
pub(super) const OPTIMISED_EXTENSION: &str = "optimised";

/// Names Cargo's pool of jobs, which ends with Cargo.
const JOBSERVER_VARIABLE: &str = "CARGO_MAKEFLAGS";

#[derive(Debug, Default)]
pub(crate) struct Doctests {
    pub captures: Vec<TestInvocation>,
    pub broken: Vec<BrokenDoctest>,
}

/// One call of the rustdoc wrapper, as Cargo made it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct DeferredRustdoc {
    arguments: Vec<String>,
    folder: PathBuf,
    environment: Variables,
}

impl Doctests {
    /// The doctests that have been compiled so far.
    pub(super) fn read(layout: &Layout) -> Result<Doctests> {
        let folder = shared_files::captures(layout);
        Ok(Doctests {
            captures: capture::read_all(&folder, "doctests")?,
            broken: capture::read_all(&folder, "broken")?,
        })
    }
}

/// Compiles the doctests that an optimised build has left. One that fails keeps its first program.
pub(super) fn compile_optimised(layout: &Layout) -> Result<Vec<TestInvocation>> {
    if let Some(log) = DeferredRustdoc::run_all(layout)? {
        tracing::debug!("cannot optimise the doctests:\n{log}");
    }
    capture::read_all(&shared_files::captures(layout), OPTIMISED_EXTENSION)
}

pub(super) fn forget_optimised(layout: &Layout) -> Result<()> {
    for entry in shared_files::captures(layout).read_dir_utf8()? {
        let path = entry?.into_path();
        if path.extension() == Some(OPTIMISED_EXTENSION) {
            files::remove(path)?;
        }
    }
    Ok(())
}

impl DeferredRustdoc {
    /// Leaves the call that this process is.
    pub(super) fn leave(layout: &Layout, package: &str, arguments: Vec<String>) -> Result<()> {
        let call = DeferredRustdoc {
            arguments,
            folder: env::current_dir()?,
            environment: Variables::new(env::vars_os())?,
        };
        let folder = shared_files::captures(layout);
        files::write_json(folder.join(format!("{package}.order")), &call)
    }

    /// Makes every call that has been left. Returns the output of the first that fails.
    pub(super) fn run_all(layout: &Layout) -> Result<Option<String>> {
        let log = layout.temporary("rustdoc.log");
        for call in capture::read_all::<DeferredRustdoc>(&shared_files::captures(layout), "order")?
        {
            let output = files::create(&log)?;
            let mut command = Command::new(environment::wrapper_path(layout, RUSTDOC));
            command
                .args(call.arguments)
                .current_dir(call.folder)
                .env_clear()
                .envs(call.environment.all())
                .env(INHERITED_VARIABLE, variables::fingerprints())
                .env_remove(JOBSERVER_VARIABLE)
                .env(ORDERED_VARIABLE, "1")
                .stdout(output.try_clone()?)
                .stderr(output);
            if !Group::spawn_with_low_priority(command)?
                .wait(|_| false)?
                .succeeded()
            {
                return files::read_output(&log).map(Some);
            }
        }
        Ok(None)
    }
}
