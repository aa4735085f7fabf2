//! The folder of results.

use std::panic::resume_unwind;
use std::{io, thread};

use anyhow::Result;
use camino::Utf8Path;

use super::format::Report;
use super::{junit, page, sarif, stryker, suggestions};
use crate::files::{self, Draft};

type Format = fn(&Report, &mut Draft) -> io::Result<()>;

/// The files for other programs.
const EXPORTS: [(&str, Format); 3] = [
    ("stryker.json", stryker::write),
    ("report.sarif", sarif::write),
    ("junit.xml", junit::write),
];

/// Writes the report in every format, side by side. Each file is replaced in one step.
pub(crate) fn write_all(report: &Report, folder: &Utf8Path) -> Result<()> {
    thread::scope(|scope| {
        let mut writers = vec![
            scope.spawn(|| report.save(folder)),
            scope.spawn(|| write_page(report, folder)),
        ];
        writers.extend(EXPORTS.map(|(name, write)| {
            scope.spawn(move || files::write_with(folder.join(name), |out| write(report, out)))
        }));
        writers
            .into_iter()
            .try_for_each(|writer| writer.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// Writes `report.html`, with the folder's suggestions in it.
pub(crate) fn write_page(report: &Report, folder: &Utf8Path) -> Result<()> {
    let suggestions = suggestions::still_proven(report, folder);
    files::write_with(folder.join("report.html"), |out| {
        page::write(report, &suggestions, out)
    })
}
