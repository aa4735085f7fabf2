//! `report.html`: one page that holds its styles, its scripts and its data.

mod data;

use std::io::{self, Write};

use quick_xml::escape::escape;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::format::Report;
use super::suggestions::Suggestion;
use super::summary::Summary;
use crate::files::Draft;

const TEMPLATE: &str = include_str!("page.html");

const STYLES: [&str; 6] = [
    include_str!("styles/base.css"),
    include_str!("styles/frame.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/source.css"),
    include_str!("styles/details.css"),
    include_str!("styles/phone.css"),
];

/// Modules, each after those that it imports. They become one by losing their imports, so an import
/// must keep to one line, and no two modules may declare the same name.
const SCRIPTS: [&str; 26] = [
    include_str!("scripts/dom.js"),
    include_str!("scripts/joints.js"),
    include_str!("scripts/report.js"),
    include_str!("scripts/state.js"),
    include_str!("scripts/search.js"),
    include_str!("scripts/filters.js"),
    include_str!("scripts/notice.js"),
    include_str!("scripts/places.js"),
    include_str!("scripts/widgets.js"),
    include_str!("scripts/table.js"),
    include_str!("scripts/filter-bar.js"),
    include_str!("scripts/missing.js"),
    include_str!("scripts/steps.js"),
    include_str!("scripts/syntax.js"),
    include_str!("scripts/lines.js"),
    include_str!("scripts/listing.js"),
    include_str!("scripts/commands.js"),
    include_str!("scripts/details.js"),
    include_str!("scripts/files.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/overview.js"),
    include_str!("scripts/mutant-list.js"),
    include_str!("scripts/test-list.js"),
    include_str!("scripts/theme.js"),
    include_str!("scripts/keys.js"),
    include_str!("scripts/main.js"),
];

/// Writes JSON without a `<`, so that no text in it can end its script element.
struct WithoutTags;

impl Formatter for WithoutTags {
    fn write_string_fragment<W>(&mut self, out: &mut W, text: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        if text.contains('<') {
            out.write_all(text.replace('<', r"\u003c").as_bytes())
        } else {
            out.write_all(text.as_bytes())
        }
    }
}

pub(super) fn write(
    report: &Report,
    suggestions: &[Suggestion],
    out: &mut Draft,
) -> io::Result<()> {
    let frame = TEMPLATE
        .replacen("/* styles */", &STYLES.join("\n"), 1)
        .replacen("/* scripts */", &script(), 1)
        .replacen("<!-- summary -->", &escape(Summary::of(report).plain()), 1);
    let (before, after) = frame
        .split_once("/* data */")
        .expect("the template has a place for the data");
    out.write_all(before.as_bytes())?;
    let mut json = Serializer::with_formatter(&mut *out, WithoutTags);
    data::Page::of(report, suggestions).serialize(&mut json)?;
    out.write_all(after.as_bytes())
}

fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines());
    let kept: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
    kept.join("\n")
}
