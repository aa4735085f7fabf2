//! How a command that has a report ends.

use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;

use crate::cli::{GlobalArgs, ThresholdArgs};
use crate::events;
use crate::exit::Exit;
use crate::report::{self, Report, Summary, ThresholdResult, github};
use crate::terminal;

/// Writes every format into `folder`, tells the terminal and CI, and chooses the exit code.
/// No project is needed for that.
pub(super) fn write_and_summarise(
    mut report: Report,
    global: &GlobalArgs,
    folder: &Utf8Path,
    threshold: &ThresholdArgs,
    started: Instant,
) -> Result<Exit> {
    report.min_score = threshold.min_score.or(report.min_score);
    report::write_all(&report, folder)?;

    let summary = Summary::of(&report);
    terminal::print(&format!("{}{summary}", listing(&report)));
    let threshold_result = ThresholdResult::of(&report);
    if let Some(threshold_result) = threshold_result {
        terminal::print(&format!("{threshold_result}\n"));
    }
    // The merge would say it all again.
    if report.shard.is_none() {
        tell_github(&report);
    }

    let seconds = started.elapsed().as_secs_f64();
    events::status(
        "Finished",
        &format!("in {seconds:.1} s; the report is in {folder}"),
    );
    if summary.exit() != Exit::Clean {
        name_next_steps(&report, global);
    }
    Ok(threshold_result.map_or(summary.exit(), ThresholdResult::exit))
}

fn name_next_steps(report: &Report, global: &GlobalArgs) {
    let show = global.command_line("show ID");
    events::status(
        "Next",
        &format!("open report.html there, or explain one mutant with `{show}`"),
    );
    if report.mutants.iter().any(|it| it.verdict.is_survivor()) {
        events::status(
            "Next",
            "`cargo mantic suggest` takes the audit's flags, and writes the missing tests",
        );
    }
}

fn tell_github(report: &Report) {
    if terminal::is_on_github() {
        terminal::print_exactly(&github::annotations(report));
    }
    // The verdicts are in, and a summary that cannot be kept must not hide them.
    if let Err(error) = github::add_job_summary(report) {
        events::warning(&format!("{error:#}"));
    }
}

fn listing(report: &Report) -> String {
    if terminal::is_interactive() {
        report::snippets(report)
    } else {
        report::plain_lines(report)
    }
}
