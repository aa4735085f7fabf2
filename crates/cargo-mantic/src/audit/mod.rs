//! The audit from end to end, for every command that needs one. Start reading at [`pipeline`].

mod accept;
mod baseline;
mod constant_readers;
mod constants;
mod diagnosis;
mod facts;
mod filter;
mod keys;
mod list;
mod logic_lines;
mod macro_builds;
mod mutant_runs;
mod optimise;
mod own_builds;
mod pipeline;
mod plain_failures;
mod rebuilds;
mod repairs;
mod session;
mod shard;
mod source_scan;
mod stateful;
mod to_report;
mod together;
mod unprobed;
mod warnings;

pub(crate) use accept::AcceptedIds;
pub(crate) use diagnosis::{Diagnosis, diagnose};
pub(crate) use list::list;
pub(crate) use pipeline::{AuditResult, report, run};
pub(crate) use session::Session;
pub(crate) use source_scan::SourceScan;
