//! The folder `mutants.out`.

use std::collections::HashMap;
use std::time::SystemTime;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::outcome::{Outcome, Summary};
use crate::files;
use crate::mutate::Mutant;
use crate::project::MUTANTS_FOLDERS;

/// The release of cargo-mutants whose formats these are.
const VERSION: &str = "27.1.0";

const LISTS: [(&str, Summary); 4] = [
    ("missed.txt", Summary::MissedMutant),
    ("caught.txt", Summary::CaughtMutant),
    ("timeout.txt", Summary::Timeout),
    ("unviable.txt", Summary::Unviable),
];

const BASELINE_LOG: &str = "log/baseline.log";

/// The exit code of a failed build or test.
const FAILURE: i32 = 101;

#[derive(Debug)]
pub(crate) struct Folder {
    pub path: Utf8PathBuf,
    started: SystemTime,
}

impl Folder {
    /// Makes an empty one in `parent`. As under cargo-mutants, the last becomes `mutants.out.old`.
    pub(crate) fn create(parent: &Utf8Path) -> Result<Folder> {
        let [path, old] = MUTANTS_FOLDERS.map(|name| parent.join(name));
        if path.exists() {
            files::remove(&old)?;
            fs_err::rename(&path, old)?;
        }
        files::create_folder(path.join("diff"))?;
        files::create_folder(path.join("log"))?;
        let started = SystemTime::now();
        Ok(Folder { path, started })
    }

    /// `baseline_failure` says why there are no `outcomes`, if that is so.
    pub(crate) fn write(
        &self,
        outcomes: &[Outcome<'_>],
        baseline_failure: Option<&str>,
    ) -> Result<()> {
        for (name, summary) in LISTS {
            let listed = outcomes.iter().filter(|it| it.summary == summary);
            let lines = listed.map(|it| it.described.mutant.name() + "\n");
            files::write(self.path.join(name), lines.collect::<String>())?;
        }
        let mut entries = vec![self.write_baseline(baseline_failure)?];
        let mut mutants: Vec<Value> = Vec::new();
        let mut stems = FileStems::default();
        for outcome in outcomes {
            let stem = stems.next(outcome.described.mutant);
            let (log_path, diff_path) = (format!("log/{stem}.log"), format!("diff/{stem}.diff"));
            let mutant = outcome.described.to_json_with_diff();
            files::write(self.path.join(&log_path), &outcome.log)?;
            files::write(
                self.path.join(&diff_path),
                mutant["diff"].as_str().unwrap_or_default(),
            )?;
            mutants.push(mutant);
            entries.push(json!({
                "scenario": { "Mutant": outcome.described.to_json() },
                "summary": outcome.summary,
                "log_path": log_path,
                "diff_path": diff_path,
                "phase_results": phases(outcome.summary),
            }));
        }
        files::write_pretty_json(self.path.join("mutants.json"), &mutants)?;
        let whole = json!({
            "outcomes": entries,
            "total_mutants": outcomes.len(),
            "missed": Summary::MissedMutant.count_in(outcomes),
            "caught": Summary::CaughtMutant.count_in(outcomes),
            "timeout": Summary::Timeout.count_in(outcomes),
            "unviable": Summary::Unviable.count_in(outcomes),
            "success": Summary::Success.count_in(outcomes),
            "start_time": timestamp(self.started),
            "end_time": timestamp(SystemTime::now()),
            "cargo_mutants_version": VERSION,
        });
        files::write_pretty_json(self.path.join("outcomes.json"), &whole)
    }

    fn write_baseline(&self, failure: Option<&str>) -> Result<Value> {
        let log = failure.unwrap_or("Nothing has failed without a mutant.");
        files::write(self.path.join(BASELINE_LOG), format!("{log}\n"))?;
        let (summary, like) = match failure {
            None => ("Success", Summary::MissedMutant),
            Some(_) => ("Failure", Summary::CaughtMutant),
        };
        Ok(json!({
            "scenario": "Baseline",
            "summary": summary,
            "log_path": BASELINE_LOG,
            "diff_path": null,
            "phase_results": phases(like),
        }))
    }
}

/// Names for the files of mutants, which are numbered where several have one place.
#[derive(Default)]
struct FileStems(HashMap<String, usize>);

impl FileStems {
    fn next(&mut self, mutant: &Mutant) -> String {
        let file = mutant.file.replace('/', "__");
        let file = file.replace(['\\', ' ', ':', '<', '>', '?', '*', '|', '"'], "_");
        let stem = format!(
            "{file}_line_{}_col_{}",
            mutant.start.line, mutant.start.column
        );
        let count = self.0.entry(stem.clone()).or_default();
        *count += 1;
        match *count - 1 {
            0 => stem,
            number => format!("{stem}_{number:03}"),
        }
    }
}

/// The phases that cargo-mutants would have been through. No mutant has commands or times of its own.
fn phases(summary: Summary) -> Value {
    let phase = |name: &str, status: Value| json!({ "phase": name, "duration": 0.0, "process_status": status, "argv": [] });
    let (success, failure) = (json!("Success"), json!({ "Failure": FAILURE }));
    let tested = |status: Value| json!([phase("Build", success.clone()), phase("Test", status)]);
    match summary {
        Summary::MissedMutant => tested(success.clone()),
        Summary::CaughtMutant => tested(failure),
        Summary::Timeout => tested(json!("Timeout")),
        Summary::Unviable => json!([phase("Build", failure)]),
        Summary::Success => json!([phase("Check", success.clone())]),
    }
}

fn timestamp(time: SystemTime) -> String {
    DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Micros, true)
}
