//! What a run in GitHub Actions adds: annotations, and a summary of the job.

mod annotations;
mod job_summary;

use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::format::Report;

use crate::files;

pub(crate) use annotations::annotations;

/// GitHub drops the whole of a step's summary if it is larger.
const MAX_SUMMARY_BYTES: u64 = 1 << 20;

/// Adds to the job's summary, if there is one.
pub(crate) fn add_job_summary(report: &Report) -> Result<()> {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let append = || -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&path)?;
        let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
        let text = job_summary::render(report, commit_address().as_deref(), room as usize);
        file.write_all(text.as_bytes())
    };
    append().with_context(|| files::cannot("add the job summary to", Path::new(&path)))
}

/// Where the files of the audited commit are on the web.
fn commit_address() -> Option<String> {
    let server = env::var("GITHUB_SERVER_URL").ok()?;
    let repository = env::var("GITHUB_REPOSITORY").ok()?;
    let commit = env::var("GITHUB_SHA").ok()?;
    Some(format!("{server}/{repository}/blob/{commit}"))
}
