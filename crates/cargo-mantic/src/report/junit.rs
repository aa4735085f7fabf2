//! `junit.xml`: a suite for each file, and a case for each mutant.

use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::{ElementWriter, Writer};

use super::format::{Entry, Report};
use super::wording::{self, visible};
use crate::files::Draft;
use crate::verdict::Verdict;

type Xml<'a> = Writer<&'a mut Draft>;

pub(super) fn write(report: &Report, out: &mut Draft) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all: Vec<&Entry> = report.mutants.iter().collect();
    counted(xml.create_element("testsuites"), "Mantic", &all).write_inner_content(|xml| {
        let mut files = report.by_file().into_iter();
        files.try_for_each(|(file, entries)| suite(xml, report, file, &entries))
    })?;
    Ok(())
}

fn suite(xml: &mut Xml<'_>, report: &Report, file: &str, entries: &[&Entry]) -> io::Result<()> {
    let path = visible(&report.path_of(file));
    let skipped = number_of("skipped", entries);
    counted(xml.create_element("testsuite"), &path, entries)
        .with_attribute(("skipped", skipped.as_str()))
        .write_inner_content(|xml| entries.iter().try_for_each(|entry| case(xml, &path, entry)))?;
    Ok(())
}

fn case(xml: &mut Xml<'_>, path: &str, entry: &Entry) -> io::Result<()> {
    // Servers follow a case from run to run by its name, so that has the id and not the line.
    let name = visible(&format!("{} [{}]", entry.description(), entry.id));
    let element = xml.create_element("testcase").with_attributes([
        ("name", name.as_str()),
        ("classname", path),
        ("file", path),
        ("line", entry.line.to_string().as_str()),
    ]);
    let Some(tag) = outcome(entry.verdict) else {
        return element.write_empty().map(drop);
    };
    let verdict = entry.verdict.name();
    let message = match wording::remedy(entry).or_else(|| entry.reason.clone()) {
        Some(detail) => visible(&format!("{verdict}: {detail}")),
        None => verdict.to_owned(),
    };
    let text = format!(
        "{}\n{}",
        visible(&entry.name),
        wording::short_account(entry)
    );
    element.write_inner_content(|xml| {
        xml.create_element(tag)
            .with_attribute(("message", message.as_str()))
            .with_attributes(entry.verdict.is_scored().then_some(("type", verdict)))
            .write_text_content(BytesText::new(&text))
            .map(drop)
    })?;
    Ok(())
}

/// The element inside a case that did not pass.
fn outcome(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Caught => None,
        Verdict::Unnoticed | Verdict::Uninfected | Verdict::Unreached => Some("failure"),
        Verdict::Timeout => Some("error"),
        Verdict::Unviable | Verdict::Skipped => Some("skipped"),
    }
}

fn counted<'a, W>(
    element: ElementWriter<'a, W>,
    name: &str,
    entries: &[&Entry],
) -> ElementWriter<'a, W> {
    element.with_attributes([
        ("name", name),
        ("tests", entries.len().to_string().as_str()),
        ("failures", number_of("failure", entries).as_str()),
        ("errors", number_of("error", entries).as_str()),
    ])
}

fn number_of(tag: &str, entries: &[&Entry]) -> String {
    let has_tag = |entry: &&&Entry| outcome(entry.verdict) == Some(tag);
    entries.iter().filter(has_tag).count().to_string()
}
