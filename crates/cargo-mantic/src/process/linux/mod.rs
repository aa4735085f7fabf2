//! What Linux offers for processes and files. `portable.rs` has the same for other systems.

mod activity;
mod attributes;
#[cfg(target_arch = "x86_64")]
mod cycle;
mod hang;
mod ownership;
mod process;
mod sockets;
mod watcher;

pub(crate) use activity::{activity_of, total_memory};
pub(super) use attributes::{Attributes, last_change};
pub(super) use hang::{is_deadlocked, loops_for_ever};
pub(super) use ownership::{
    adopt, all_processes, end_children_of, end_processes, is_in_this_session, owner_of,
};
pub(super) use process::{
    Channel, ENDING_SIGNALS, become_reaper, end_fork, exit_status, finish, has_ended_within,
    lower_priority, put_in_own_group, this_program_as,
};
pub(super) use sockets::sockets_in;
pub(crate) use watcher::Watcher;
