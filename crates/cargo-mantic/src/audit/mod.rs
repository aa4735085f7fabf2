//! The audit from end to end, for every command that needs one.

mod choice;
mod court;
mod entries;
mod evidence;
mod examination;
mod requests;
mod session;
mod shard;
mod warnings;

pub(crate) use examination::Findings;
pub(crate) use session::Session;
