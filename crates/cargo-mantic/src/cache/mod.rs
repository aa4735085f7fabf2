//! What earlier audits have shown, for as long as it must still hold.
//!
//! A run of a test depends on the functions that it entered, on the paths that it asked about, and
//! on all else that its program was built from. A result is stored under a hash of those, so one
//! that is out of date is never found.

mod entries;
mod environment;
mod inputs;
mod journal;
mod outline;
mod results;
mod states;
mod tokens;

pub(crate) use inputs::TestInputs;
pub(crate) use results::ResultCache;
pub(crate) use states::workspace_files;
