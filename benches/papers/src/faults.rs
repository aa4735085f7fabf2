//! Faults that are written by hand, and how an audit gets to try them.

use anyhow::{Context, Result};
use bench_harness::Subject;

use crate::report::{Mutant, Report};

/// The audit's flags that try the planted faults one at a time, each with every test.
pub(crate) const FLAGS: [&str; 2] = [
    "--matrix",
    r"--re=condition crate::injected\(\d+\) with true",
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub description: &'static str,
    pub file: &'static str,
    /// The text in front of which `code` goes.
    pub before: &'static str,
    /// Code that does nothing unless `INJECTED` is true. It reads that just where the fault would
    /// run.
    pub code: &'static str,
}

/// Puts every fault into the code, each behind a condition that is false until an audit forces it.
pub(crate) fn plant(subject: &Subject, faults: &[Fault]) -> Result<()> {
    for (index, fault) in faults.iter().enumerate() {
        let code = fault.code.replace("INJECTED", &switch(index));
        subject.replace(
            fault.file,
            fault.before,
            &format!("{code}\n{}", fault.before),
        )?;
    }
    subject.append("src/lib.rs", "fn injected(_fault: usize) -> bool { false }")
}

/// The mutant that turns on the fault with this index.
pub(crate) fn mutant_of(index: usize, report: &Report) -> Result<&Mutant> {
    let switch = switch(index);
    let found = report
        .mutants
        .iter()
        .find(|mutant| mutant.name.contains(&switch));
    found.with_context(|| format!("the audit has no mutant for `{switch}`"))
}

fn switch(index: usize) -> String {
    format!("crate::injected({index})")
}

/// After this fault, all of a symbol table's methods agree on a wrong answer.
pub(crate) const MASKED: Fault = Fault {
    description: "`remove` gives the freed identifier to another symbol",
    file: "src/lib.rs",
    before: "self.slots[id] = None;",
    code: "let mut id = id;
           if INJECTED {
               if let Some(last) = self.sorted.last_mut() {
                   self.slots.swap(id, *last);
                   id = std::mem::replace(last, id);
               }
           }",
};

/// The faults of Coppit and Haddox-Schatz, in their order. Where theirs make a number negative,
/// ours wrap around, so that no overflow check is the oracle.
pub(crate) const AUGER: [Fault; 12] = [
    Fault {
 description: "each job's id is 10 too high",
 file: "src/submission.rs",
 before: "for job in &mut self.jobs {",
 code: "let id = if INJECTED { id + 10 } else { id };",
 },
    Fault {
 description: "a work job's height is 10 too low",
 file: "src/submission.rs",
 before: "self.jobs[index].height = height;",
 code: "if let Task::Work { .. } = self.jobs[index].task {
                   if INJECTED { height = height.wrapping_sub(10) }
               }",
 },
    Fault {
 description: "a work job's id is 10 too low",
 file: "src/submission.rs",
 before: "self.jobs.push(job);",
 code: "let mut job = job;
               if let Task::Work { .. } = job.task {
                   if INJECTED { job.id = job.id.wrapping_sub(10) }
               }",
 },
    Fault {
 description: "a job is lost",
 file: "src/submission.rs",
 before: "self.script = Some(script);",
 code: "if INJECTED { self.jobs.pop(); }",
 },
    Fault {
 description: "a job is replaced by a dummy with id 10",
 file: "src/submission.rs",
 before: "self.script = Some(script);",
 code: "if INJECTED {
                   self.jobs.pop();
                   let task = Task::Work { command: String::from(\"dummy\") };
                   self.jobs.push(Job { id: 10, task, needs: vec![], dependents: vec![], height: 0 });
               }",
 },
    Fault {
 description: "the first job gains a dependent",
 file: "src/submission.rs",
 before: "self.script = Some(script);",
 code: "if INJECTED {
                   let last = self.next_job() - 1;
                   self.jobs[0].dependents.push(last);
               }",
 },
    Fault {
 description: "the submission's id is 10 too low",
 file: "src/submission.rs",
 before: "Submission {\n            id,",
 code: "let id = if INJECTED { id.wrapping_sub(10) } else { id };",
 },
    Fault {
 description: "a file job's height is 10 too low",
 file: "src/submission.rs",
 before: "self.jobs[index].height = height;",
 code: "if let Task::File { .. } = self.jobs[index].task {
                   if INJECTED { height = height.wrapping_sub(10) }
               }",
 },
    Fault {
 description: "a file job's id is 10 too low",
 file: "src/submission.rs",
 before: "self.jobs.push(job);",
 code: "let mut job = job;
               if let Task::File { .. } = job.task {
                   if INJECTED { job.id = job.id.wrapping_sub(10) }
               }",
 },
    Fault {
 description: "each job that needs others loses one",
 file: "src/submission.rs",
 before: "self.jobs.push(job);",
 code: "let mut job = job;
               if !job.needs.is_empty() {
                   if INJECTED { job.needs.pop(); }
               }",
 },
    Fault {
 description: "a file job that needs nothing needs a work job",
 file: "src/submission.rs",
 before: "self.jobs.push(job);",
 code: "let mut job = job;
               if let (Task::File { .. }, []) = (&job.task, needs) {
                   if INJECTED { job.needs.push(id + 1) }
               }",
 },
    Fault {
 description: "the command loses its start",
 file: "src/server.rs",
 before: "let work = ",
 code: "let command = if INJECTED { command[command.len() / 2..].into() } else { command };",
 },
];

/// Their faults for the second case study, written as those above are.
pub(crate) const TDOG: [Fault; 8] = [
    Fault {
        description: "the depth is negative in an array",
        file: "src/recorder.rs",
        before: "for (index, item) in",
        code: "let depth = if INJECTED { depth.wrapping_sub(10) } else { depth };",
    },
    Fault {
        description: "an array's dimensions are negative",
        file: "src/recorder.rs",
        before: "Content::Array { id, dimensions }",
        code: "let dimensions = if INJECTED { dimensions.wrapping_neg() } else { dimensions };",
    },
    Fault {
        description: "a field's name is empty",
        file: "src/recorder.rs",
        before: "parts.push(self.traverse(name.clone()",
        code: "let name = if INJECTED { String::new() } else { name.clone() };",
    },
    Fault {
        description: "every object's id is one negative number",
        file: "src/recorder.rs",
        before: "if !self.seen.insert(address)",
        code: "let id = if INJECTED { usize::MAX } else { id };",
    },
    Fault {
        description: "a record's type is empty",
        file: "src/recorder.rs",
        before: "Record {\n            name,",
        code: "let type_name = if INJECTED { String::new() } else { type_name };",
    },
    Fault {
        description: "a repeated object's id is wrong",
        file: "src/recorder.rs",
        before: "return (Content::Repeated",
        code: "let id = if INJECTED { id + 1 } else { id };",
    },
    Fault {
        description: "a primitive's value is missing",
        file: "src/recorder.rs",
        before: "(Content::Primitive(text),",
        code: "let text = if INJECTED { String::new() } else { text };",
    },
    Fault {
        description: "repeats are looked for before nulls",
        file: "src/recorder.rs",
        before: "let type_name = self.type_name(value);",
        code: "let mut content = content;
               if INJECTED {
                   if value == Value::Null && !self.seen.insert(usize::MAX) {
                       content = Content::Repeated { id: usize::MAX };
                   }
               }",
    },
];
