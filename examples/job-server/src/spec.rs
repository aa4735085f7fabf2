//! The sentences of the specification that are too long for a clause.

use mantic::spec::{bag, forall};

use crate::job::{Job, JobId, Task};
use crate::script::{Script, ScriptError};
use crate::submission::Submission;

const KEYS: [&str; 4] = ["COMMAND", "INPUT", "OUTPUT", "MAIL"];

/// The values that `text` gives for `key`, in order.
fn values<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let value = |line: &'a str| Some(line.trim().strip_prefix(key)?.strip_prefix(':')?.trim());
    text.lines()
        .filter_map(value)
        .filter(|value| !value.is_empty())
        .collect()
}

/// What is wrong with a script, if anything.
pub(crate) fn objection(text: &str) -> Option<ScriptError> {
    let is_bad = |line: &str| {
        let is_content = !line.is_empty() && !line.starts_with('#');
        is_content && forall(KEYS, |key| values(line, key).is_empty())
    };
    match text.lines().map(str::trim).position(is_bad) {
        Some(index) => Some(ScriptError::BadLine(index + 1)),
        None => values(text, "COMMAND")
            .is_empty()
            .then_some(ScriptError::NoCommand),
    }
}

/// A script holds what its text says.
pub(crate) fn states(text: &str, script: &Script) -> bool {
    values(text, "COMMAND").pop() == Some(&script.command)
        && values(text, "INPUT") == script.inputs
        && values(text, "OUTPUT").pop() == script.output.as_deref()
        && values(text, "MAIL").pop() == script.mail.as_deref()
}

/// A job needs only earlier ones, so there is no cycle, and knows just those that need it.
pub(crate) fn is_linked(job: &Job, jobs: &[Job]) -> bool {
    let needing = jobs.iter().filter(|other| other.needs.contains(&job.id));
    forall(&job.needs, |need| {
        *need < job.id && !tasks(&[*need], jobs).is_empty()
    }) && bag(&job.dependents) == bag(needing.map(|other| &other.id))
}

/// A job is one higher than its highest dependent.
pub(crate) fn has_true_height(job: &Job, jobs: &[Job]) -> bool {
    let dependents = jobs
        .iter()
        .filter(|other| job.dependents.contains(&other.id));
    job.height.checked_sub(1) == dependents.map(|other| other.height).max()
}

/// Each run has one work job, after the fetch of its input and before the store of its result.
/// There are no other jobs.
pub(crate) fn carries_out_its_script(submission: &Submission) -> bool {
    let (jobs, Some(script)) = (submission.jobs(), submission.script()) else {
        return false;
    };
    let runs = Vec::from_iter(
        jobs.iter()
            .filter(|job| matches!(job.task, Task::Work { .. })),
    );
    let links: usize = jobs.iter().map(|job| job.needs.len()).sum();
    runs.len() == script.inputs.len().max(1)
        && jobs.len() == runs.len() + links
        && forall(runs.iter().enumerate(), |(run, job)| {
            is_run(job, run, script, jobs)
        })
}

fn is_run(job: &Job, run: usize, script: &Script, jobs: &[Job]) -> bool {
    let fetch = script.inputs.get(run).map(|input| Task::File {
        from: input.clone(),
        to: format!("farm/{run}.in"),
    });
    let store = script.output.as_ref().map(|folder| Task::File {
        from: format!("farm/{run}.out"),
        to: format!("{folder}/{run}.out"),
    });
    matches!(&job.task, Task::Work { command } if *command == script.command)
        && tasks(&job.needs, jobs) == fetch.as_slice()
        && tasks(&job.dependents, jobs) == store.as_slice()
}

fn tasks(ids: &[JobId], jobs: &[Job]) -> Vec<Task> {
    let named = jobs.iter().filter(|job| ids.contains(&job.id));
    named.map(|job| job.task.clone()).collect()
}
