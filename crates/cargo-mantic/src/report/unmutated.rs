//! The logic that has no mutant, and of which the score therefore says nothing.

use super::format::Report;
use crate::model::LogicLines;
use crate::text::count;

/// Each changed line of logic without a mutant, as `FILE:LINE`. A whole audit has none.
pub(super) fn changed_lines(report: &Report) -> Vec<String> {
    let mut places = Vec::new();
    for lines in report.logic_lines.iter().filter(|_| report.is_for_diff) {
        places.extend(
            lines
                .without_mutants
                .iter()
                .map(|line| format!("{}:{line}", lines.file)),
        );
    }
    places
}

/// For each file of a whole audit that has logic without a mutant, its share. The largest is last.
pub(super) fn shares(report: &Report) -> Vec<String> {
    let mut files = Vec::from_iter(&report.logic_lines);
    files.retain(|lines| !report.is_for_diff && !lines.without_mutants.is_empty());
    files.sort_by_key(|lines| percentage(lines));
    let describe = |lines: &LogicLines| {
        let (share, without, all) = (
            percentage(lines),
            lines.without_mutants.len(),
            count(lines.count, "line"),
        );
        format!("{}: {share}% ({without} of {all} of logic)", lines.file)
    };
    files.into_iter().map(describe).collect()
}

/// Rounded up, so that no such file reads 0%.
fn percentage(lines: &LogicLines) -> usize {
    (100 * lines.without_mutants.len()).div_ceil(lines.count.max(1))
}
