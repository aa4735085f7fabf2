//! How the other mutation testers are run, and what their mutants cost.

use std::path::Path;
use std::process::Command;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bench_harness::{Subject, read_json};
use serde_json::Value;

use crate::tools::{items, text};

/// One cold run of a peer, with a job for each processor.
#[derive(Debug)]
pub(crate) struct Run {
    pub time: Duration,
    /// It had one mutant in this many.
    pub sample: u32,
    pub trials: Vec<Trial>,
}

#[derive(Debug)]
pub(crate) struct Trial {
    pub name: String,
    /// In the peer's own word.
    pub verdict: String,
    pub seconds: f64,
    pub has_hung: bool,
}

impl Run {
    /// The seconds for each mutant in a run of them all, which would share one first build.
    pub(crate) fn seconds_each(&self, with_hangs: bool) -> Result<f64> {
        let jobs = available_parallelism()?.get() as f64;
        let in_trials: f64 = self.trials.iter().map(|trial| trial.seconds).sum();
        ensure!(in_trials > 0.0, "it has tested none of its mutants");
        let before_trials = (self.time.as_secs_f64() - in_trials / jobs).max(0.0);
        let is_counted = |trial: &&Trial| with_hangs || !trial.has_hung;
        let counted: Vec<&Trial> = self.trials.iter().filter(is_counted).collect();
        let in_counted: f64 = counted.iter().map(|trial| trial.seconds).sum();
        let share = before_trials / f64::from(self.sample);
        Ok((share + in_counted / jobs) / counted.len() as f64)
    }
}

pub(crate) fn cargo_mutants(subject: &Subject, sample: u32) -> Result<Run> {
    let output = subject.beside("");
    let mut command = Command::new("cargo");
    command
        .args(["mutants", "--sharding=round-robin"])
        .arg(format!("--shard=0/{sample}"))
        .arg(format!("--jobs={}", available_parallelism()?))
        .arg("--output")
        .arg(&output);
    let time = subject.time(&mut command, &[0, 2, 3])?;
    let trials = trials_in(&output)?;
    Ok(Run {
        time,
        sample,
        trials,
    })
}

/// The mutants in the `mutants.out` that is in `folder`, whichever tool has written it.
pub(crate) fn trials_in(folder: &Path) -> Result<Vec<Trial>> {
    let report: Value = read_json(&folder.join("mutants.out/outcomes.json"))?;
    let trial = |outcome: &Value| -> Option<Trial> {
        let phases = items(&outcome["phase_results"]);
        Some(Trial {
            name: text(&outcome["scenario"].get("Mutant")?["name"]),
            verdict: text(&outcome["summary"]),
            seconds: phases.filter_map(|phase| phase["duration"].as_f64()).sum(),
            has_hung: outcome["summary"] == "Timeout",
        })
    };
    Ok(items(&report["outcomes"]).filter_map(trial).collect())
}

pub(crate) fn cargo_gamma(subject: &Subject, sample: u32) -> Result<Run> {
    let output = subject.beside("gamma");
    let mut command = Command::new("cargo");
    command
        .args(["gamma", "run", "--incremental=no", "--shard-index=0"])
        .arg(format!("--shard-count={sample}"))
        .arg(format!("--jobs={}", available_parallelism()?));
    // Its memory limits need a control group of its own, which a container rarely has.
    command
        .args(["--memory=off", "--cache-dir"])
        .arg(subject.beside("gamma-cache"));
    let time = subject.time(command.arg("--artifact-dir").arg(&output), &[0])?;
    let report: Value = read_json(&output.join("gamma-report.json"))?;
    let files = report["files"]
        .as_object()
        .context("its report lists no files")?;
    let trial = |mutant: &Value| Trial {
        name: text(&mutant["id"]),
        verdict: text(&mutant["status"]),
        seconds: mutant["duration"].as_f64().unwrap_or_default() / 1000.0,
        has_hung: text(&mutant["statusReason"]).starts_with("timed out"),
    };
    let mutants = files.values().flat_map(|file| items(&file["mutants"]));
    let trials = mutants.map(trial).collect();
    Ok(Run {
        time,
        sample,
        trials,
    })
}
