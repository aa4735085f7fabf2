//! Has the compiler put LLVM's SanitizerCoverage into the crate under test, and into no other.
//!
//! Cargo has no stable way to give flags to one dependency, so this program wraps rustc.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use camino::Utf8Path;

use crate::files;

/// The name under which this program is the wrapper.
const NAME: &str = "mantic-coverage";
/// The names of the packages to instrument, with spaces between them.
const PACKAGES_VARIABLE: &str = "MANTIC_COVERAGE_PACKAGES";
const FLAGS: [&str; 5] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    // Otherwise the condition of a loop is not traced, and so counts no step.
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
];

/// Has `cargo` instrument `packages`. The wrapper's link goes in `folder`.
pub(super) fn install(cargo: &mut Command, folder: &Utf8Path, packages: &[&str]) -> Result<()> {
    // Windows' linker does not mark the ends of the counters, so a search there has no feedback.
    if cfg!(unix) {
        files::link(env::current_exe()?, folder.join(NAME))?;
        cargo
            .env("RUSTC_WRAPPER", folder.join(NAME))
            .env(PACKAGES_VARIABLE, packages.join(" "));
    }
    Ok(())
}

/// Runs the compiler, if this program was started as the wrapper.
pub(crate) fn run_wrapper() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    if Path::new(&arguments.next()?).file_name()? != NAME {
        return None;
    }
    let mut rustc = Command::new(arguments.next()?);
    let arguments: Vec<OsString> = arguments.collect();
    let [packages, package, name] = [PACKAGES_VARIABLE, "CARGO_PKG_NAME", "CARGO_CRATE_NAME"]
        .map(|it| env::var(it).unwrap_or_default());
    // A build script, and what it compiles by itself, is not linked to the functions that LLVM calls.
    let is_wanted = packages.split(' ').any(|it| it == package)
        && !name.is_empty()
        && !name.starts_with("build_script_");
    let status = rustc
        .args(arguments)
        .args(FLAGS.iter().filter(|_| is_wanted))
        .status();
    Some(ExitCode::from(
        status
            .ok()
            .and_then(|it| it.code())
            .map_or(1, |code| code as u8),
    ))
}
