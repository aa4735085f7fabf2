//! What the page shows of `suggestions.json`.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::report::format::Report;

#[derive(Debug, Default, Deserialize)]
pub(in crate::report) struct Suggestions {
    sources_digest: String,
    pub(super) suggestions: Vec<Suggestion>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Suggestion {
    test: String,
    file: String,
    kind: String,
    code: String,
    catches: Vec<String>,
}

impl Suggestions {
    /// Those in `folder`, if they were proven on the sources of this report.
    pub(in crate::report) fn for_report(report: &Report, folder: &Utf8Path) -> Suggestions {
        let stored = files::read_json::<Suggestions>(folder.join("suggestions.json")).ok();
        stored
            .filter(|stored| stored.sources_digest == report.sources_digest())
            .unwrap_or_default()
    }
}
