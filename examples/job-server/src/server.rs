//! From scripts to submissions.

use mantic::ensures;

use crate::job::{JobId, Task};
use crate::script::{Script, ScriptError};
use crate::spec;
use crate::submission::Submission;

/// Takes scripts, and numbers their submissions and jobs from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Server {
    submissions: u32,
    jobs: JobId,
}

impl Server {
    /// The jobs that carry out a script. A script that is refused uses up no number.
    #[ensures(ret.as_ref().map(Submission::script) == Script::parse(text).as_ref().map(Some))]
    #[ensures(ret.is_err() -> unchanged(*self))]
    #[ensures(ret.is_ok() -> self.submissions == old(self.submissions) + 1)]
    #[ensures(ret.iter().all(|new| new.id() == self.submissions))]
    #[ensures(ret.iter().all(|new| {
        new.jobs().iter().map(|job| job.id).eq(old(self.jobs) + 1..=self.jobs)
    }))]
    #[ensures(ret.iter().all(spec::carries_out_its_script))]
    pub fn submit(&mut self, text: &str) -> Result<Submission, ScriptError> {
        let script = Script::parse(text)?;
        self.submissions += 1;
        let mut submission = Submission::new(self.submissions, self.jobs + 1);
        for run in 0..script.inputs.len().max(1) {
            add_run(&mut submission, &script, run);
        }
        submission.make_coherent(script);
        self.jobs = submission.next_job() - 1;
        Ok(submission)
    }
}

/// Adds one run of the command, with the jobs that fetch its input and store its result.
fn add_run(submission: &mut Submission, script: &Script, run: usize) {
    let mut needs = Vec::new();
    if let Some(input) = script.inputs.get(run) {
        let fetch = Task::File {
            from: input.clone(),
            to: format!("farm/{run}.in"),
        };
        needs.push(submission.add(fetch, &[]));
    }
    let command = script.command.clone();
    let work = submission.add(Task::Work { command }, &needs);
    if let Some(folder) = &script.output {
        let store = Task::File {
            from: format!("farm/{run}.out"),
            to: format!("{folder}/{run}.out"),
        };
        submission.add(store, &[work]);
    }
}
