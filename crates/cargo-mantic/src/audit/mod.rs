//! The audit from end to end, for every command that needs one.

mod choice;
mod entries;
mod session;
mod warnings;

pub(crate) use session::{Findings, Session};
