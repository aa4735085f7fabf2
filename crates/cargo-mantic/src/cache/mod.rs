//! What earlier audits have shown, for as long as it must still hold.
//!
//! A run of a test depends on the functions that it entered, on the paths that it asked about, and
//! on all else that its program was built from. A result is stored under a hash of those, so one
//! that is out of date is never found.
//!
//! - [`ResultCache`] keeps each run of a test against a mutant.
//! - [`ReportCache`] keeps the last report, for when nothing at all has changed.

mod environment;
mod inputs;
mod journal;
mod outline;
mod report;
mod results;
mod states;
mod tokens;

pub(crate) use inputs::TestInputs;
pub(crate) use report::ReportCache;
pub(crate) use results::ResultCache;
pub(crate) use states::workspace_files;
