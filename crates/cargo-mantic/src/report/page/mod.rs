//! `report.html`: one page that holds its styles, its scripts and its data.

mod data;
mod suggestions;

use anyhow::Result;
use quick_xml::escape::escape;

use super::format::Report;
use super::summary::Summary;

pub(super) use suggestions::Suggestions;

const TEMPLATE: &str = include_str!("page.html");

const STYLES: [&str; 5] = [
    include_str!("styles/base.css"),
    include_str!("styles/frame.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/source.css"),
    include_str!("styles/details.css"),
];

/// Modules, each after those that it imports. They become one by losing their imports, so an import
/// must keep to one line, and no two modules may declare the same name.
const SCRIPTS: [&str; 17] = [
    include_str!("scripts/dom.js"),
    include_str!("scripts/report.js"),
    include_str!("scripts/state.js"),
    include_str!("scripts/widgets.js"),
    include_str!("scripts/table.js"),
    include_str!("scripts/filters.js"),
    include_str!("scripts/steps.js"),
    include_str!("scripts/syntax.js"),
    include_str!("scripts/lines.js"),
    include_str!("scripts/listing.js"),
    include_str!("scripts/details.js"),
    include_str!("scripts/files.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/overview.js"),
    include_str!("scripts/lists.js"),
    include_str!("scripts/theme.js"),
    include_str!("scripts/main.js"),
];

pub(super) fn render(report: &Report, suggestions: &Suggestions) -> Result<String> {
    // In JSON a `<` is always within a string. Without one, no text can end the script element.
    let data = serde_json::to_string(&data::Page::of(report, suggestions))?.replace('<', r"\u003c");
    Ok(TEMPLATE
        .replacen("/* styles */", &STYLES.join("\n"), 1)
        .replacen("/* scripts */", &script(), 1)
        .replacen("<!-- summary -->", &escape(Summary::of(report).plain()), 1)
        // Last, so that the user's text is never searched for these marks.
        .replacen("/* data */", &data, 1))
}

fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines());
    let kept: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
    kept.join("\n")
}
