//! The jobs that a user hands in together.

use mantic::spec::{exists, forall};
use mantic::{ensures, invariant, requires};

/// One command. Its id is its index in the submission.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// How long it runs.
    pub minutes: u32,
    /// The jobs that must end before it starts.
    pub needs: Vec<usize>,
    /// The minutes of the longest chain of jobs that ends with this one.
    pub chain: u32,
}

/// Why a job was not added.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// The submission is complete.
    Sealed,
    /// The job needs this one, which does not exist.
    UnknownJob(usize),
}

/// Jobs, gathered one by one and then sealed.
#[derive(Debug, Default)]
pub struct Submission {
    jobs: Vec<Job>,
    total_minutes: u32,
    owner: Option<String>,
    sealed: bool,
}

#[invariant(self.total_minutes == self.jobs.iter().map(|job| job.minutes).sum::<u32>())]
#[invariant(
    forall(self.jobs.iter().enumerate(), |(id, job)| forall(&job.needs, |need| *need < id)),
    "a job needs only earlier ones, so there is no cycle"
)]
#[invariant(forall(&self.jobs, |job| is_longest_chain(job, &self.jobs)))]
#[invariant(self.sealed -> self.owner.is_some() && !self.jobs.is_empty())]
impl Submission {
    /// Adds a job, and returns its id.
    #[requires(minutes > 0)]
    #[ensures(ret.is_ok() == (!self.sealed && forall(needs, |need| *need < old(self.jobs.len()))))]
    #[ensures(ret.is_ok() -> ret == Ok(old(self.jobs.len())))]
    #[ensures(ret.is_ok() -> self.jobs.last().is_some_and(|job| job.needs == needs))]
    #[ensures(ret.is_ok() -> self.total_minutes == old(self.total_minutes) + minutes)]
    #[ensures(ret.is_err() -> unchanged(self.jobs))]
    pub fn add(&mut self, minutes: u32, needs: &[usize]) -> Result<usize, Refusal> {
        if self.sealed {
            return Err(Refusal::Sealed);
        }
        let mut longest_needed = 0;
        for &need in needs {
            let job = self.jobs.get(need).ok_or(Refusal::UnknownJob(need))?;
            longest_needed = longest_needed.max(job.chain);
        }
        self.jobs.push(Job {
            minutes,
            needs: needs.to_vec(),
            chain: longest_needed + minutes,
        });
        self.total_minutes += minutes;
        Ok(self.jobs.len() - 1)
    }

    /// Declares the submission complete.
    #[requires(!self.jobs.is_empty(), "there must be something to run")]
    #[ensures(self.sealed, self.owner.as_deref() == Some(owner), unchanged(self.jobs))]
    pub fn seal(&mut self, owner: &str) {
        self.owner = Some(owner.to_owned());
        self.sealed = true;
    }

    /// The jobs, by id.
    #[ensures(ret == self.jobs)]
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }
}

// mantic: skip it is part of the specification
/// Whether some chain of needed jobs is as long as `job.chain` says, and none is longer.
fn is_longest_chain(job: &Job, jobs: &[Job]) -> bool {
    let through = |need: &usize| jobs[*need].chain + job.minutes;
    if job.needs.is_empty() {
        return job.chain == job.minutes;
    }
    forall(&job.needs, |need| through(need) <= job.chain)
        && exists(&job.needs, |need| through(need) == job.chain)
}
