//! One step of a submission.

/// A job's number, which no other job of its server has.
pub type JobId = u32;

/// A task, and its place among the other jobs of its submission.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The job's number.
    pub id: JobId,
    /// What it does.
    pub task: Task,
    /// The jobs that must end before it starts.
    pub needs: Vec<JobId>,
    /// The jobs that need it.
    pub dependents: Vec<JobId>,
    /// The length of its longest chain of dependents. The farm starts high jobs first.
    pub height: u32,
}

/// What a job does.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Runs a command on the farm.
    Work {
        /// The command line.
        command: String,
    },
    /// Copies a file to or from the farm.
    File {
        /// Where it is.
        from: String,
        /// Where it goes.
        to: String,
    },
}
