//! A table of the page.

use std::fs;

use anyhow::{Context, Result};
use bench_harness::in_workspace;

/// Markdown, with text in the first column and figures in the others.
#[derive(Debug)]
pub(super) struct Table(String);

/// The cells of a row, from values of any types that can be shown.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use cells;

impl Table {
    pub(super) fn new(headings: Vec<String>) -> Table {
        let alignments = format!("|---|{}\n", "--:|".repeat(headings.len() - 1));
        let mut table = Table(String::new());
        table.row(headings);
        table.0 += &alignments;
        table
    }

    pub(super) fn row(&mut self, cells: Vec<String>) {
        let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
        self.0 += &format!("| {} |\n", cells.join(" | "));
    }

    /// Prints the table, and puts it in the place of the page's table of this name.
    pub(super) fn save(&self, name: &str) -> Result<()> {
        println!("{}", self.0);
        let path = in_workspace("docs/experiments.md");
        let page = fs::read_to_string(&path)?;
        let (start, end) = (format!("<!-- {name} -->"), "<!-- end -->");
        let missing = || format!("docs/experiments.md lacks `{start}`, or `{end}` after it");
        let (before, rest) = page.split_once(&start).with_context(missing)?;
        let (_, after) = rest.split_once(end).with_context(missing)?;
        Ok(fs::write(
            path,
            format!("{before}{start}\n{}{end}{after}", self.0),
        )?)
    }
}

pub(super) fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}

/// A count, with its share of `whole`.
pub(super) fn share(part: usize, whole: usize) -> String {
    format!("{} ({:.0}%)", grouped(part), percent(part, whole))
}

/// A count, with commas between its thousands.
pub(super) fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `NAME@VERSION`, as prose has it.
pub(super) fn crate_name(spec: &str) -> String {
    spec.replace('@', " ")
}
