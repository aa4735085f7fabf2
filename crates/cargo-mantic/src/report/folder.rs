//! The folder of results.

use anyhow::Result;
use camino::Utf8Path;

use super::format::Report;
use super::page::{self, Suggestions};
use super::{junit, sarif, stryker};
use crate::files;

/// Writes the report in every format. Each file is replaced in one step.
pub(crate) fn write_all(report: &Report, folder: &Utf8Path) -> Result<()> {
    report.save(folder)?;
    let suggestions = Suggestions::for_report(report, folder);
    files::write(
        folder.join("report.html"),
        page::render(report, &suggestions)?,
    )?;
    files::write(folder.join("stryker.json"), stryker::render(report)?)?;
    files::write(folder.join("report.sarif"), sarif::render(report)?)?;
    files::write(folder.join("junit.xml"), junit::render(report)?)
}
