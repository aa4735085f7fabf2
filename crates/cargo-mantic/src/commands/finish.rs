//! How a command that has a report ends.

use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;

use crate::cli::{GateArgs, GlobalArgs};
use crate::events;
use crate::exit::Exit;
use crate::report::{self, Earlier, Gate, Report, Summary, github};
use crate::terminal::{self, Screen};
use crate::verdict::Verdict;

/// A verb and the rest of its sentence, for [`events::status`].
type Status = (&'static str, String);

/// What is settled before the work, about its end. No project is needed for it.
#[derive(Debug)]
pub(super) struct Ending<'a> {
    global: &'a GlobalArgs,
    min_score: Option<f64>,
    known: Option<Earlier>,
    folder: &'a Utf8Path,
    started: Instant,
}

impl<'a> Ending<'a> {
    /// Reads the known report now, so that a bad one fails early.
    pub(super) fn prepare(
        global: &'a GlobalArgs,
        gate: &GateArgs,
        folder: &'a Utf8Path,
        started: Instant,
    ) -> Result<Ending<'a>> {
        let known = gate.known.as_ref().map(|path| Earlier::known(path, folder));
        Ok(Ending {
            global,
            min_score: gate.min_score,
            known: known.transpose()?,
            folder,
            started,
        })
    }

    /// Writes every format into the folder, tells the terminal and CI, and chooses the exit code.
    pub(super) fn write_and_summarise(self, mut report: Report) -> Result<Exit> {
        report.min_score = self.min_score.or(report.min_score);
        if let Some(known) = &self.known {
            known.apply_as_known(&mut report);
            if !known.covers(&report) && report.mutants.iter().any(|entry| entry.is_new) {
                events::warning(
                    "the known report is of a partial audit, of other options or of another \
                     version; a survivor that it has not judged counts as new",
                );
            }
        }
        let last = report.known.is_none().then(|| Earlier::last(self.folder));
        report::write_all(&report, self.folder)?;
        // The merge would say it all again.
        let for_github = report.shard.is_none().then(|| tell_github(&report));

        // The files and GitHub have been told, and call a survivor new only under `--known`.
        let changes = last.flatten().and_then(|it| it.describe_rerun(&mut report));
        let gate = Gate::of(&report);
        let mut statuses = Vec::from_iter(
            changes.map(|changes| ("Compared", format!("with the last audit: {changes}"))),
        );
        statuses.push(self.finished());
        statuses.extend(self.next_step(&report, gate.exit));

        let mut summary = Summary::of(&report).to_string();
        summary.extend(gate.lines.iter().map(|line| format!("{line}\n")));
        terminal::print(&(self.listing(&report, &summary, &statuses) + &summary));
        terminal::print_exactly(&for_github.unwrap_or_default());
        for (verb, detail) in &statuses {
            events::status(verb, detail);
        }
        Ok(gate.exit)
    }

    fn listing(&self, report: &Report, summary: &str, statuses: &[Status]) -> String {
        if !terminal::is_interactive() {
            return report::plain_lines(report, None);
        }
        let mut ending = summary.to_owned();
        ending.extend(
            statuses
                .iter()
                .map(|it| terminal::status_line(it.0, &it.1) + "\n"),
        );
        let show = self.global.command_line("show");
        report::screenful(report, Screen::current(), &ending, &show)
    }

    fn finished(&self) -> Status {
        let seconds = self.started.elapsed().as_secs_f64();
        let page = self.folder.join("report.html");
        let here = std::env::current_dir().unwrap_or_default();
        let page = page.strip_prefix(here).unwrap_or(&page);
        ("Finished", format!("in {seconds:.1} s; see {page}"))
    }

    /// The one thing most worth doing about an audit that has failed.
    fn next_step(&self, report: &Report, exit: Exit) -> Option<Status> {
        let is_timeout = |verdict: Verdict| verdict == Verdict::Timeout;
        let culprit = report.uncaught().find(|entry| match report.known {
            Some(_) => entry.is_new,
            None => is_timeout(entry.verdict),
        });
        let step = match culprit {
            _ if exit == Exit::Clean => return None,
            Some(entry) => {
                let show = self.global.command_line(&format!("show {}", entry.id));
                let kind = match is_timeout(entry.verdict) {
                    true => "timeout",
                    false => "new survivor",
                };
                format!("`{show}` explains the first {kind}")
            }
            None if report.mutants.iter().any(|entry| entry.is_open()) => {
                "run the audit again; it goes on where it stopped".to_owned()
            }
            None if exit == Exit::Survivors => {
                "`cargo mantic suggest`, with the same flags, writes missing tests".to_owned()
            }
            None => return None,
        };
        Some(("Next", step))
    }
}

/// Adds to the job's summary, and returns the annotations to print. Elsewhere it does neither.
fn tell_github(report: &Report) -> String {
    // The verdicts are in, and a summary that cannot be kept must not hide them.
    if let Err(error) = github::add_job_summary(report) {
        events::warning(&format!("{error:#}"));
    }
    match terminal::is_on_github() {
        true => github::annotations(report),
        false => String::new(),
    }
}
