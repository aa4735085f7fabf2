//! What Linux offers for processes and files. `portable` has the same for other systems.

mod activity;
mod attributes;
#[cfg(target_arch = "x86_64")]
mod cycle;
mod fork;
mod hang;
mod ownership;
mod sockets;
mod watcher;

pub(crate) use activity::{activity_of, total_memory};
pub(super) use activity::{bytes_written, wait_for_exit};
pub(super) use attributes::{Attributes, last_change};
pub(super) use fork::{Channel, end_fork, exit_status};
pub(super) use hang::{is_deadlocked, loops_for_ever};
pub(super) use ownership::{
    adopt, all_processes, become_reaper, end_children_of, end_forks_after_parent, end_processes,
    in_session_below, owner_of, spawn_owned, this_program,
};
pub(super) use sockets::sockets_in;
pub(crate) use watcher::Watcher;
