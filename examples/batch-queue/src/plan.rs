//! Decides where and when each job runs.

use mantic::spec::{exists, forall};
use mantic::{ensures, requires};

use crate::submission::Submission;

/// The worker and the minutes that a job is given.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// The worker's index.
    pub worker: usize,
    /// The first minute.
    pub start: u32,
    /// The minute after the last.
    pub end: u32,
}

/// A slot for each job, by id. Each job in turn goes to the worker that is free first.
///
/// The postconditions say what a good plan is, and nothing of how to find one.
#[requires(workers > 0)]
#[ensures(ret.len() == submission.jobs().len(), forall(&ret, |slot| slot.worker < workers))]
#[ensures(
    forall(submission.jobs().iter().zip(&ret), |(job, slot)| slot.end == slot.start + job.minutes),
    "a job gets its time"
)]
#[ensures(
    forall(submission.jobs().iter().zip(&ret), |(job, slot)| {
        forall(&job.needs, |need| ret[*need].end <= slot.start)
    }),
    "a job waits for those that it needs"
)]
#[ensures(
    forall(0..ret.len(), |id| forall(&ret[..id], |earlier| {
        earlier.worker == ret[id].worker -> earlier.end <= ret[id].start
    })),
    "a worker runs one job at a time"
)]
#[ensures(
    forall(&ret, |slot| slot.start > 0 -> exists(&ret, |other| other.end == slot.start)),
    "a job waits only for another one"
)]
#[ensures(
    workers >= ret.len() -> forall(submission.jobs().iter().zip(&ret), |(job, slot)| {
        slot.end == job.chain
    }),
    "with a worker for each job, none is late"
)]
pub fn plan(submission: &Submission, workers: usize) -> Vec<Slot> {
    let mut free_at = vec![0; workers];
    let mut slots: Vec<Slot> = Vec::new();
    for job in submission.jobs() {
        let mut worker = 0;
        for candidate in 1..workers {
            if free_at[candidate] < free_at[worker] {
                worker = candidate;
            }
        }

        let mut start = free_at[worker];
        for &need in &job.needs {
            start = start.max(slots[need].end);
        }
        let end = start + job.minutes;
        free_at[worker] = end;
        slots.push(Slot { worker, start, end });
    }
    slots
}
