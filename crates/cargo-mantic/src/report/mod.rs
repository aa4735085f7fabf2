//! The results of an audit, as files and as text for people.
//!
//! Everything here is made from a [`Report`] alone, so it needs no project.

mod columns;
mod earlier;
mod explain;
mod folder;
mod format;
mod gate;
pub(crate) mod github;
mod junit;
mod listing;
mod lookup;
mod merge;
mod outputs;
mod page;
mod patch;
mod ranking;
#[cfg(test)]
mod samples;
mod sarif;
mod score;
mod screen;
mod snippet;
mod stryker;
pub(crate) mod suggestions;
mod summary;
mod test_index;
mod unmutated;
mod wording;

pub(crate) use earlier::Earlier;
pub(crate) use explain::explain;
pub(crate) use folder::{write_all, write_page};
pub(crate) use format::{CaughtBy, Entry, Part, Report, TestName, Tests};
pub(crate) use gate::Gate;
pub(crate) use listing::{findings, plain_line, plain_lines};
pub(crate) use lookup::Query;
pub(crate) use merge::Merger;
pub(crate) use outputs::RunOutput;
pub(crate) use patch::{file_patch, patch};
pub(crate) use screen::screenful;
pub(crate) use snippet::{printable, source_snippet};
pub(crate) use summary::Summary;
pub(crate) use wording::not_judged;
