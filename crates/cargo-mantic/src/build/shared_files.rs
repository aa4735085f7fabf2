//! The files through which the audit and its wrappers talk to each other.
//!
//! What is under [`Layout::state`] lasts as long as Cargo's build folder, since Cargo does not run
//! a wrapper again for a crate that is fresh. What is under [`Layout::temporary`] lasts one audit.

use camino::Utf8PathBuf;

use crate::project::Layout;

/// From the audit to every wrapper: the [`Plan`](super::plan::Plan).
pub(super) fn plan(layout: &Layout) -> Utf8PathBuf {
    layout.state("plan.json")
}

/// From the audit to Cargo: a folder with the [parts of the plan](super::plan_inputs).
pub(super) fn plan_parts(layout: &Layout) -> Utf8PathBuf {
    layout.state("plan-parts")
}

/// From the audit to the rustc wrapper and the runner: the workspace's inner oracles.
pub(super) fn declarations(layout: &Layout) -> Utf8PathBuf {
    layout.temporary("declared.json")
}

/// From the audit to Cargo: a file that changes when the inner oracles in `library` do.
pub(super) fn oracle_stamp(layout: &Layout, library: &str) -> Utf8PathBuf {
    layout.state("oracles").join(library)
}

/// Between rustc wrappers: the [`Slots`](super::slots::Slots) that are taken.
pub(super) fn slots(layout: &Layout) -> Utf8PathBuf {
    layout.state("slots.json")
}

/// Between rustc wrappers: the mutants that did not compile.
pub(super) fn rejections(layout: &Layout) -> Utf8PathBuf {
    layout.temporary("rejections")
}

/// Between rustc wrappers: a folder with the compiled runtimes.
pub(super) fn runtimes(layout: &Layout) -> Utf8PathBuf {
    layout.state("runtime")
}

/// From the rustc wrapper to the audit: a folder with a [`Record`](super::record::Record) for each
/// crate.
pub(super) fn records(layout: &Layout) -> Utf8PathBuf {
    layout.state("records")
}

/// From the runner and the rustdoc wrapper to the audit: a folder that says how to run each test
/// program.
pub(super) fn captures(layout: &Layout) -> Utf8PathBuf {
    layout.temporary("captures")
}

/// Between the audit and the wrappers: a folder that says which mutants of macros each compiler
/// runs, and which it is to activate.
pub(super) fn expansions(layout: &Layout) -> Utf8PathBuf {
    layout.state("expansions")
}

/// Exists if the program with this crate name runs no constructors, so that its probes do nothing.
pub(super) fn freestanding_mark(layout: &Layout, crate_name: &str) -> Utf8PathBuf {
    records(layout).join(format!("{crate_name}.freestanding"))
}
