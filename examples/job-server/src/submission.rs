//! The jobs of one script.

use mantic::spec::{exists, forall};
use mantic::{ensures, invariant, requires};

use crate::job::{Job, JobId, Task};
use crate::script::Script;
use crate::spec;

/// Jobs that are added one by one. Some rules cannot hold until the last is in, so
/// `make_coherent` says when they start to.
#[derive(Debug)]
pub struct Submission {
    id: u32,
    first_job: JobId,
    jobs: Vec<Job>,
    script: Option<Script>,
    is_coherent: bool,
}

#[invariant(self.id > 0, self.first_job > 0)]
#[invariant(forall(self.jobs.iter().zip(self.first_job..), |(job, id)| job.id == id))]
#[invariant(forall(&self.jobs, |job| spec::is_linked(job, &self.jobs)))]
#[invariant(self.is_coherent -> self.script.is_some())]
#[invariant(self.is_coherent -> exists(&self.jobs, |job| matches!(job.task, Task::Work { .. })))]
#[invariant(self.is_coherent -> forall(&self.jobs, |job| spec::has_true_height(job, &self.jobs)))]
impl Submission {
    #[ensures(ret.id == id, ret.first_job == first_job, ret.jobs.is_empty(), !ret.is_coherent)]
    pub(crate) fn new(id: u32, first_job: JobId) -> Submission {
        Submission {
            id,
            first_job,
            jobs: Vec::new(),
            script: None,
            is_coherent: false,
        }
    }

    #[requires(!self.is_coherent, forall(needs, |need| exists(&self.jobs, |job| job.id == *need)))]
    #[ensures(self.jobs.len() == old(self.jobs.len()) + 1)]
    #[ensures(forall(self.jobs.last(), |job| job.id == ret && job.needs == needs))]
    pub(crate) fn add(&mut self, task: Task, needs: &[JobId]) -> JobId {
        debug_assert!(!self.is_coherent, "the submission is complete");
        let id = self.next_job();
        for job in &mut self.jobs {
            if needs.contains(&job.id) {
                job.dependents.push(id);
            }
        }
        let job = Job {
            id,
            task,
            needs: needs.to_vec(),
            dependents: Vec::new(),
            height: 0,
        };
        self.jobs.push(job);
        id
    }

    /// Declares that all the jobs of `script` are in.
    #[ensures(self.is_coherent, self.script == Some(old(script.clone())))]
    #[ensures(unchanged(self.jobs.len()))]
    pub(crate) fn make_coherent(&mut self, script: Script) {
        debug_assert!(!self.jobs.is_empty(), "there is nothing to run");
        // Dependents come later, so their heights are known by the time that they are needed.
        for index in (0..self.jobs.len()).rev() {
            let mut height = 0;
            for later in &self.jobs[index + 1..] {
                if self.jobs[index].dependents.contains(&later.id) {
                    height = height.max(later.height + 1);
                }
            }
            self.jobs[index].height = height;
        }
        self.script = Some(script);
        self.is_coherent = true;
    }

    #[ensures(ret == self.jobs.last().map_or(self.first_job, |job| job.id + 1))]
    pub(crate) fn next_job(&self) -> JobId {
        self.first_job + self.jobs.len() as JobId
    }

    /// The submission's number on its server, from 1.
    #[ensures(ret == self.id)]
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The jobs, each after those that it needs.
    #[ensures(ret == self.jobs)]
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// What was asked for.
    #[ensures(ret == self.script.as_ref())]
    pub fn script(&self) -> Option<&Script> {
        self.script.as_ref()
    }
}
