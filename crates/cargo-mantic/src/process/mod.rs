//! Child processes, and the sandbox that they run in.
//!
//! Tools such as Cargo are started with [`Group::spawn`]. The user's code, mutated or not, is
//! started by a [`Launcher`], which holds it to a [`Policy`] and undoes its changes afterwards.
//! A child's output goes to files, never to a pipe that a grandchild could hold open.

// Without a supervisor, much of a policy is never read.
#![cfg_attr(
    not(all(
        target_os = "linux",
        not(feature = "portable"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    allow(dead_code)
)]

mod access;
mod fork_server;
mod group;
mod helpers;
mod interrupt;
mod launcher;
/// What only Linux offers, or what stands in for it.
#[cfg_attr(
    all(target_os = "linux", not(feature = "portable")),
    path = "linux/mod.rs"
)]
#[cfg_attr(
    not(all(target_os = "linux", not(feature = "portable"))),
    path = "portable/mod.rs"
)]
mod os;
mod output;
mod owner;
mod policy;
mod sandbox;
mod self_check;
#[cfg_attr(
    not(all(
        target_os = "linux",
        not(feature = "portable"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "unsupervised.rs"
)]
mod supervisor;
/// What every system of a family offers.
#[cfg_attr(unix, path = "posix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;
mod undo;
mod usage;
mod watchdog;

use std::process::ExitCode;

pub(crate) use access::AccessLog;
pub(crate) use fork_server::{ForkRequest, ForkServer};
pub(crate) use group::{Group, log_start, output_unless, was_killed};
pub(crate) use helpers::below_a_parent;
pub(crate) use interrupt::{
    catch_interrupts, check_interrupt, has_deadline, is_signalled, set_deadline,
};
pub(crate) use launcher::{Concurrency, Contained, Launcher};
pub(crate) use os::{Watcher, activity_of, total_memory};
pub(crate) use output::Output;
pub(crate) use policy::{Elsewhere, KnownChanges, Policy};
pub(crate) use sandbox::{Mode, Sandbox};
pub(crate) use undo::UndoLog;
pub(crate) use usage::{Activity, Finished, ResourceLimits};

/// Does the job of the sandbox's helper that this program was started as, if it was.
pub(crate) fn run_helper() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let name = arguments.next()?;
    let arguments: Vec<_> = arguments.collect();
    match name.to_str()? {
        helpers::PARENT => Some(helpers::be_parent(&arguments)),
        watchdog::NAME => Some(watchdog::run(&arguments)),
        self_check::PROBE_NAME => Some(self_check::probe(&arguments)),
        _ => None,
    }
}
