//! The end of an audit on a terminal: as much of the report as fits on one screen.

use std::cmp::Reverse;

use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::format::{Entry, Report};
use super::score::Score;
use super::snippet::printable;
use super::wording::{self, ADVICE};
use super::{listing, ranking, unmutated};
use crate::terminal::{BOLD, DOUBTFUL, Screen};
use crate::text::count;
use crate::verdict::Verdict;

const MAX_FINDINGS: usize = 5;
/// If fewer snippets fit, the findings get two lines each instead.
const MIN_SNIPPETS: usize = 3;
const MAX_FILES: usize = 10;
/// The fewest rows that a table is cut down to.
const MIN_FILES: usize = 3;
/// For the places of one kind that have no verdict.
const MAX_PLACES: usize = 3;

/// How much is shown.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    findings: usize,
    has_snippets: bool,
    files: usize,
}

/// The findings most worth fixing, and a table by file. They leave room for `ending`, which is
/// printed after them. `show` is the command that lists all findings.
pub(crate) fn screenful(report: &Report, screen: Screen, ending: &str, show: &str) -> String {
    let places = places("no mutant ", &unmutated::changed_lines(report))
        + &places("not judged", &wording::not_judged(report));
    let findings = ranking::findings(report);
    let render = |extent: Extent| {
        let shown = findings.iter().take(extent.findings);
        let mut parts = match extent.has_snippets {
            true => Vec::from_iter(shown.map(|group| listing::finding(report, group, 1))),
            false => vec![
                shown
                    .map(|it| in_brief(report, it, screen.columns))
                    .collect(),
            ],
        };
        let mut rest = table(report, extent.files, screen.columns);
        if extent.findings < findings.len() {
            rest += &format!("`{show}` lists all {} findings.\n", findings.len());
        }
        parts.extend([rest, places.clone()]);
        parts.retain(|part| !part.is_empty());
        String::from_iter(parts.iter().map(|part| format!("\n{part}"))) + "\n"
    };
    // The prompt takes one more row.
    let fits = |text: &String| screen.rows_of(text) + screen.rows_of(ending) < screen.rows;
    let largest = extents().map(render).find(fits);
    largest.unwrap_or_else(|| render(Extent::default()))
}

/// From the largest down. A finding is worth more than the files that it displaces.
fn extents() -> impl Iterator<Item = Extent> {
    let with_snippets = (MIN_SNIPPETS..=MAX_FINDINGS).rev().map(|it| (it, true));
    let without = (0..=MAX_FINDINGS).rev().map(|it| (it, false));
    let with_tables = |(findings, has_snippets)| {
        (MIN_FILES..=MAX_FILES).rev().map(move |files| Extent {
            findings,
            has_snippets,
            files,
        })
    };
    with_snippets.chain(without).flat_map(with_tables)
}

/// A finding and what to do about it, on two lines that never wrap.
fn in_brief(report: &Report, group: &[&Entry], columns: usize) -> String {
    let entry = group[0];
    let subject = match (entry.verdict, group.len() - 1) {
        (_, 0) => entry.description().to_owned(),
        (Verdict::Unreached, _) => listing::unreached_title(report, group),
        (_, others) => format!("{}, and {others} more", entry.description()),
    };
    let standing = wording::standing(entry);
    let place = printable(&format!("{}:{}", entry.file, entry.line));
    let subject = printable(&subject);
    let remedy = printable(&wording::remedy(entry).unwrap_or_default());
    let lines = [
        format!("{DOUBTFUL}{standing:<10}{DOUBTFUL:#} {place}: {subject}"),
        format!("{:10} {remedy}", ""),
    ];
    String::from_iter(lines.map(|line| format!("{}\n", truncate_str(&line, columns, "…"))))
}

/// A row for each of the `most` files with most to fix. The summary is enough for a single file.
fn table(report: &Report, most: usize, columns: usize) -> String {
    let mut files = Vec::from_iter(report.by_file());
    let number = |entries: &[&Entry], counts: &dyn Fn(&Entry) -> bool| {
        entries.iter().filter(|entry| counts(entry)).count()
    };
    let file_count = files.len();
    files.retain(|(_, entries)| number(entries, &Entry::is_uncaught) > 0);
    if file_count < 2 || files.is_empty() || most == 0 {
        return String::new();
    }
    let new = |entries: &[&Entry]| number(entries, &|entry| entry.is_new);
    files.sort_by_key(|(_, it)| Reverse((new(it), number(it, &Entry::is_uncaught))));
    let has_new = new(&files[0].1) > 0;
    let mut verdicts = Vec::from(ADVICE.map(|(verdict, _)| verdict));
    verdicts.retain(|verdict| report.with_verdict(*verdict).next().is_some());

    let mut heading = vec!["file".to_owned(), "score".to_owned()];
    heading.extend(verdicts.iter().map(|verdict| verdict.name().to_owned()));
    heading.extend(has_new.then(|| "new".to_owned()));
    let mut rows = vec![heading];
    let mut add_row = |name: String, entries: &[&Entry]| {
        let score = Score::of(entries.iter().copied()).map(|score| score.to_string());
        let mut row = vec![name, score.unwrap_or_default()];
        let with = |verdict: &Verdict| number(entries, &|it| it.verdict == *verdict).to_string();
        row.extend(verdicts.iter().map(with));
        row.extend(has_new.then(|| new(entries).to_string()));
        rows.push(row);
    };
    // A row that sums up the others must stand for at least two.
    let named = if files.len() > most {
        most - 1
    } else {
        files.len()
    };
    for (file, entries) in &files[..named] {
        add_row(printable(file), entries);
    }
    if named < files.len() {
        let others = files[named..].iter().flat_map(|(_, it)| it.iter().copied());
        let name = count(files.len() - named, "other file");
        add_row(name, &Vec::from_iter(others));
    }
    aligned(&rows, columns)
}

/// The first row is the heading. Names lose their start if the table would be wider than `columns`.
fn aligned(rows: &[Vec<String>], columns: usize) -> String {
    let width = |column: usize| rows.iter().map(|it| measure_text_width(&it[column])).max();
    let widths = Vec::from_iter((0..rows[0].len()).filter_map(width));
    let numbers_width: usize = widths[1..].iter().map(|width| width + 2).sum();
    let name_width = widths[0].min(columns.saturating_sub(numbers_width).max(16));
    let line = |row: &Vec<String>| {
        let name = ending_of(&row[0], name_width);
        let mut line = pad_str(&name, name_width, Alignment::Left, None).into_owned();
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        line
    };
    let body = String::from_iter(rows[1..].iter().map(|row| line(row) + "\n"));
    format!("{BOLD}{}{BOLD:#}\n{body}", line(&rows[0]))
}

fn ending_of(name: &str, width: usize) -> String {
    if measure_text_width(name) <= width {
        return name.to_owned();
    }
    let mut endings = name.char_indices().map(|(at, _)| &name[at..]);
    let ending = endings.find(|ending| measure_text_width(ending) < width);
    format!("…{}", ending.unwrap_or_default())
}

fn places(label: &str, lines: &[String]) -> String {
    let line = |line: &String| format!("{label} {}\n", printable(line));
    let mut text = String::from_iter(lines.iter().take(MAX_PLACES).map(line));
    if lines.len() > MAX_PLACES {
        text += &line(&format!("and {} more", lines.len() - MAX_PLACES));
    }
    text
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use expect_test::expect;

    use super::*;
    use crate::report::samples::report;

    /// Twelve files. The one numbered `n` has a caught mutant, and `n` survivors of each kind.
    fn large_report() -> Report {
        let mut mutants = Vec::new();
        for file in 10..22 {
            let verdicts = ["unnoticed", "uninfected", "unreached"].repeat(file);
            for (line, verdict) in (1..).zip(["caught"].into_iter().chain(verdicts)) {
                let path = format!("crates/warehouse/src/orders/returns/part_{file}.rs");
                mutants.push(format!("{file}{line} {verdict} {path}:{line}:5"));
            }
        }
        report(&mutants.join(", "))
    }

    #[test]
    fn a_large_report_fits_screens_of_any_usual_size() {
        let (report, ending) = (large_report(), "line\n".repeat(8));
        for (rows, columns) in [(16, 80), (24, 80), (24, 40), (40, 120), (200, 200)] {
            let screen = Screen { rows, columns };
            let text = screenful(&report, screen, &ending, "show") + &ending;
            assert!(screen.rows_of(&text) < rows, "{rows} rows:\n{text}");
            assert!(text.contains("all 384 findings"), "{text}");
        }
    }

    #[test]
    fn a_new_survivor_and_its_file_come_first() {
        let mut report = large_report();
        report.mutants[2].is_new = true;
        let (rows, columns) = (24, 72);
        let text = screenful(&report, Screen { rows, columns }, "", "show");
        expect![[r#"

            new uninfected crates/warehouse/src/orders/returns/part_10.rs:3: change…
                       Add an input on which it changes a value.
            unreached  crates/warehouse/src/orders/returns/part_21.rs:4: all of `f`…
                       Add a test that runs this code.
            unnoticed  crates/warehouse/src/orders/returns/part_10.rs:2: change 102…
                       Add an assertion on what this code computes.
            unreached  crates/warehouse/src/orders/returns/part_20.rs:4: all of `f`…
                       Add a test that runs this code.
            unnoticed  crates/warehouse/src/orders/returns/part_11.rs:2: change 112…
                       Add an assertion on what this code computes.

            file                        score  unnoticed  uninfected  unreached  new
            …orders/returns/part_10.rs   3.2%         10          10         10    1
            …orders/returns/part_21.rs   1.5%         21          21         21    0
            …orders/returns/part_20.rs   1.6%         20          20         20    0
            …orders/returns/part_19.rs   1.7%         19          19         19    0
            …orders/returns/part_18.rs   1.8%         18          18         18    0
            …orders/returns/part_17.rs   1.9%         17          17         17    0
            …orders/returns/part_16.rs   2.0%         16          16         16    0
            5 other files                2.5%         65          65         65    0
            `show` lists all 384 findings.

        "#]]
        .assert_eq(&strip_str(&text).to_string());
    }
}
