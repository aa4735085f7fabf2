//! The results of an audit, as a file and as text for people.

mod format;
mod listing;
mod patch;
mod snippet;
mod story;
mod summary;

pub(crate) use format::{CaughtBy, Entry, Report, Tests};
pub(crate) use listing::{plain_lines, snippets};
pub(crate) use patch::{file_patch, patch};
pub(crate) use story::story;
pub(crate) use summary::Summary;
