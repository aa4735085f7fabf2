//! Whether an audit passes, by `--min-score` and `--known`.

use super::earlier::Changes;
use super::format::Report;
use super::score::ThresholdResult;
use super::summary::Summary;
use crate::exit::Exit;

/// The exit codes of a finished audit. Where two gates disagree, the first of these wins.
const PRECEDENCE: [Exit; 4] = [
    Exit::Timeouts,
    Exit::Survivors,
    Exit::NotJudged,
    Exit::Clean,
];

#[derive(Debug)]
pub(crate) struct Gate {
    pub exit: Exit,
    /// A sentence for each gate that the user has set.
    pub lines: Vec<String>,
}

impl Gate {
    /// A report must pass every gate that is set. With none, every mutant must be caught.
    pub(crate) fn of(report: &Report) -> Gate {
        let minimum = ThresholdResult::of(report).map(|it| (it.exit(), it.to_string()));
        let known = Changes::since_known(report).map(|it| judge_changes(report, &it));
        let (exits, lines): (Vec<Exit>, _) = minimum.into_iter().chain(known).unzip();
        let worst = PRECEDENCE.into_iter().find(|exit| exits.contains(exit));
        Gate {
            exit: worst.unwrap_or_else(|| Summary::of(report).exit()),
            lines,
        }
    }
}

fn judge_changes(report: &Report, changes: &Changes) -> (Exit, String) {
    let known = report.uncaught().filter(|entry| !entry.is_new).count();
    let line = format!("Compared with the known report: {changes}, {known} known");
    if changes.new_timeouts > 0 {
        (Exit::Timeouts, line)
    } else if changes.new_survivors > 0 {
        (Exit::Survivors, line)
    } else if !report.is_complete() {
        let doubt = "; the code that was not judged may have new ones";
        (Exit::NotJudged, line + doubt)
    } else {
        (Exit::Clean, line)
    }
}
