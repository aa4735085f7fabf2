//! What has changed since an earlier audit: the last one, or the one that `--known` names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;

use anyhow::Result;
use camino::Utf8Path;

use super::format::{Comparison, Entry, FILE_NAME, Report};
use crate::digest::digest;
use crate::exit::Exit;
use crate::syntax::SourceText;
use crate::text::count;
use crate::verdict::Verdict;

/// The verdicts of an earlier audit, by the [`Keys`] of its mutants.
#[derive(Debug)]
pub(crate) struct Earlier {
    /// The survivors and the timeouts.
    uncaught: BTreeSet<String>,
    caught: HashSet<String>,
    /// The audit's [`Report::selection`], if it judged all of that.
    whole_selection: Option<String>,
    /// Whether the new report takes the place of this one.
    is_replaced: bool,
}

/// How a report differs from an earlier one.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Changes {
    newly_caught: usize,
    pub(super) new_survivors: usize,
    pub(super) new_timeouts: usize,
}

/// The names under which a mutant is looked for in another report.
///
/// One is its id. The ids of release 0.1.0 pass to another mutant when a function is edited, so such
/// an id counts only together with the text of its line.
struct Keys<'a> {
    lines: HashMap<&'a str, Vec<&'a str>>,
}

impl Earlier {
    /// Reads the report of `--known`, before the audit that will write into `results`.
    pub(crate) fn known(path: &Utf8Path, results: &Utf8Path) -> Result<Earlier> {
        let path = match path.is_dir() {
            true => path.join(FILE_NAME),
            false => path.to_owned(),
        };
        if !path.exists() {
            return Err(Exit::BadInput.error(format!(
                "there is no known report at {path}; name the {FILE_NAME} of an earlier audit"
            )));
        }
        let mut report = Report::read(&path)?;
        let is_replaced = same_file::is_same_file(&path, results.join(FILE_NAME)).unwrap_or(false);
        if is_replaced {
            // Otherwise a failed gate would pass when it is run again.
            report.mutants.retain(|entry| !entry.is_new);
        }
        Ok(Earlier {
            is_replaced,
            ..Earlier::of(&report)
        })
    }

    /// The report that is in `results` now, if there is one that can be read.
    pub(crate) fn last(results: &Utf8Path) -> Option<Earlier> {
        let report = Report::read(&results.join(FILE_NAME)).ok()?;
        Some(Earlier::of(&report))
    }

    fn of(report: &Report) -> Earlier {
        let keys = Keys::of(report);
        let stored = |entry: &Entry| keys.stored(entry);
        let carried = report.known.iter().flat_map(|it| it.carried.clone());
        let is_whole = !report.is_for_diff && report.shard.is_none() && report.is_complete();
        Earlier {
            uncaught: report.uncaught().flat_map(stored).chain(carried).collect(),
            caught: (report.with_verdict(Verdict::Caught).flat_map(stored)).collect(),
            whole_selection: report.selection.clone().filter(|_| is_whole),
            is_replaced: false,
        }
    }

    /// Whether a mutant that `report` has and this audit lacks must be in new code.
    pub(crate) fn covers(&self, report: &Report) -> bool {
        self.whole_selection.is_some() && self.whole_selection == report.selection
    }

    /// Makes this the known report of `report`, in place of any other.
    pub(crate) fn apply_as_known(&self, report: &mut Report) {
        let newly_caught = self.mark_new(report, true);
        let mut carried = BTreeSet::new();
        if self.is_replaced {
            let keys = Keys::of(report);
            carried = self.uncaught.clone();
            for entry in report.mutants.iter().filter(|it| it.verdict.is_scored()) {
                for key in keys.stored(entry).into_iter().chain(keys.sought(entry)) {
                    carried.remove(&key);
                }
            }
        }
        report.known = Some(Comparison {
            newly_caught,
            carried: Vec::from_iter(carried),
        });
        if let Some(part) = &mut report.shard {
            let known = digest(&Vec::from_iter(&self.uncaught));
            part.audit.insert("known report".to_owned(), known);
        }
    }

    /// Marks the survivors that are surely new, and says what has changed. `None` if the two audits
    /// cannot be compared.
    pub(crate) fn describe_rerun(&self, report: &mut Report) -> Option<String> {
        let is_covered = self.covers(report);
        let newly_caught = self.mark_new(report, is_covered);
        let changes = Changes::new(report, newly_caught.len());
        if is_covered {
            return Some(changes.to_string());
        }
        let keys = Keys::of(report);
        let was_judged = |key: &String| self.caught.contains(key) || self.uncaught.contains(key);
        let is_shared = |entry: &&Entry| keys.sought(entry).iter().any(was_judged);
        let shared = report.mutants.iter().filter(is_shared).count();
        (shared > 0).then(|| format!("{changes} in the {} of both", count(shared, "mutant")))
    }

    /// Sets each [`Entry::is_new`], and returns the ids of the newly caught. `unseen_is_new` decides
    /// for the survivors that this audit has not judged.
    fn mark_new(&self, report: &mut Report, unseen_is_new: bool) -> Vec<String> {
        let keys = Keys::of(report);
        let sought = Vec::from_iter(report.mutants.iter().map(|entry| keys.sought(entry)));
        let mut newly_caught = Vec::new();
        for (entry, keys) in report.mutants.iter_mut().zip(sought) {
            let was_uncaught = keys.iter().any(|key| self.uncaught.contains(key));
            let was_caught = keys.iter().any(|key| self.caught.contains(key));
            entry.is_new = entry.is_uncaught() && !was_uncaught && (was_caught || unseen_is_new);
            if was_uncaught && entry.verdict == Verdict::Caught {
                newly_caught.push(entry.id.clone());
            }
        }
        newly_caught.sort();
        newly_caught
    }
}

impl Changes {
    /// `None` if the audit had no known report.
    pub(super) fn since_known(report: &Report) -> Option<Changes> {
        let known = report.known.as_ref()?;
        Some(Changes::new(report, known.newly_caught.len()))
    }

    fn new(report: &Report, newly_caught: usize) -> Changes {
        let new = || report.mutants.iter().filter(|entry| entry.is_new);
        Changes {
            newly_caught,
            new_survivors: new().filter(|it| it.verdict.is_survivor()).count(),
            new_timeouts: new().filter(|it| it.verdict == Verdict::Timeout).count(),
        }
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let survivors = count(self.new_survivors, "new survivor");
        write!(out, "{} newly caught, {survivors}", self.newly_caught)?;
        match self.new_timeouts {
            0 => Ok(()),
            timeouts => write!(out, ", {}", count(timeouts, "new timeout")),
        }
    }
}

impl<'a> Keys<'a> {
    fn of(report: &'a Report) -> Keys<'a> {
        let split = |(file, text): (&'a String, &'a String)| {
            let lines = SourceText::new(text).visible().lines();
            (file.as_str(), Vec::from_iter(lines))
        };
        Keys {
            lines: report.sources.iter().map(split).collect(),
        }
    }

    /// For a mutant of the earlier report. If it has no former id, its id may be one.
    fn stored(&self, entry: &Entry) -> Vec<String> {
        let as_former = Some(&entry.id).filter(|_| entry.former_id.is_none());
        self.with_former(entry, as_former)
    }

    /// For a mutant of the present report.
    fn sought(&self, entry: &Entry) -> Vec<String> {
        self.with_former(entry, entry.former_id.as_ref())
    }

    fn with_former(&self, entry: &Entry, former_id: Option<&String>) -> Vec<String> {
        let former_key = former_id.and_then(|id| {
            let lines = self.lines.get(entry.file.as_str())?;
            let line = lines.get(entry.line.checked_sub(1)?)?;
            Some(digest(&[id.as_str(), line.trim()]))
        });
        [entry.id.clone()].into_iter().chain(former_key).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Gate;
    use crate::report::samples::report;

    fn gate(known: &Report, mut present: Report) -> (Exit, String) {
        Earlier::of(known).apply_as_known(&mut present);
        let new = present.mutants.iter().filter(|entry| entry.is_new);
        let new = Vec::from_iter(new.map(|entry| entry.id.as_str())).join(" ");
        (Gate::of(&present).exit, new)
    }

    #[test]
    fn only_what_the_known_report_has_as_uncaught_passes() {
        let known = report("a unnoticed, b timeout, c caught, d open, e skipped");
        for (present, exit, new) in [
            ("a unreached, b timeout, c caught", Exit::Clean, ""),
            ("a timeout, b uninfected, z caught", Exit::Clean, ""),
            ("a unnoticed, c unnoticed", Exit::Survivors, "c"),
            ("d unreached, e unreached", Exit::Survivors, "d e"),
            ("y unreached, z timeout", Exit::Timeouts, "y z"),
            ("a open", Exit::NotJudged, ""),
            ("d open", Exit::NotJudged, ""),
        ] {
            let expected = (exit, new.to_owned());
            assert_eq!(gate(&known, report(present)), expected, "{present}");
        }
    }

    #[test]
    fn a_report_must_pass_the_minimum_score_as_well() {
        let known = report("a unnoticed");
        for (present, minimum, exit) in [
            ("a unnoticed, b caught", 50.0, Exit::Clean),
            ("a unnoticed, b caught", 51.0, Exit::Survivors),
            ("z unnoticed, b caught", 0.0, Exit::Survivors),
            ("a open, b caught", 0.0, Exit::NotJudged),
        ] {
            let mut present = report(present);
            present.min_score = Some(minimum);
            assert_eq!(gate(&known, present).0, exit);
        }
    }

    #[test]
    fn a_former_id_counts_only_on_the_same_line_of_code() {
        let released = report("old unnoticed src/lib.rs:1:5");
        let with_line = |text: &str| {
            let mut present = report("new unnoticed src/lib.rs:2:9");
            present.mutants[0].former_id = Some("old".to_owned());
            let source = format!("// moved\r\n    {text}\r\n");
            present.sources.insert("src/lib.rs".to_owned(), source);
            gate(&released, present).0
        };
        assert_eq!(with_line("let value = first + second;"), Exit::Clean);
        assert_eq!(with_line("let other = third + fourth;"), Exit::Survivors);
    }

    #[test]
    fn after_a_partial_audit_a_survivor_is_new_only_if_it_was_caught() {
        let rerun = |last: &Report| {
            let mut present = report("a caught, b unnoticed, c unreached");
            Earlier::of(last).describe_rerun(&mut present)
        };
        let mut last = report("a unnoticed, b caught");
        assert_eq!(rerun(&last).unwrap(), "1 newly caught, 2 new survivors");
        last.is_for_diff = true;
        assert_eq!(
            rerun(&last).unwrap(),
            "1 newly caught, 1 new survivor in the 2 mutants of both"
        );
        last.mutants.clear();
        assert_eq!(rerun(&last), None);
    }
}
