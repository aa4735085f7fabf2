//! Turns a user's script into jobs for a server farm.
//!
//! Each input file is fetched, worked on, and its result stored. No test has an assertion: the
//! contracts are the oracles, and `spec` has their longer sentences.

mod job;
mod script;
mod server;
// mantic: skip it is the specification
mod spec;
mod submission;

pub use job::{Job, JobId, Task};
pub use script::{Script, ScriptError};
pub use server::Server;
pub use submission::Submission;
