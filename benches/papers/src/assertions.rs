//! Coppit and Haddox-Schatz: whether a whole specification catches a fault whenever it runs.

use std::fs;

use anyhow::Result;
use bench_harness::Subject;

use crate::faults::{self, Fault, mutant_of};
use crate::lab::{Lab, Oracles};
use crate::lines::{self, Lines};
use crate::report::Report;

/// An example, and the paper's faults for it.
#[derive(Clone, Copy, Debug)]
pub struct Study {
    pub example: &'static str,
    faults: &'static [Fault],
}

pub const JOB_SERVER: Study = Study {
    example: "job-server",
    faults: &faults::AUGER,
};

pub const DATA_RECORDER: Study = Study {
    example: "data-recorder",
    faults: &faults::TDOG,
};

/// One of the paper's faults, and how many tests run it and catch it.
#[derive(Debug)]
pub struct Injection {
    pub description: &'static str,
    pub run: usize,
    pub caught: usize,
    /// With the contracts off.
    pub caught_ordinarily: usize,
}

/// The audits under `perturb`.
#[derive(Debug)]
pub struct Perturbed {
    pub lines: Lines,
    pub specified: Report,
    /// With the contracts off.
    pub ordinary: Report,
}

pub fn perturb(lab: &Lab, study: Study) -> Result<Perturbed> {
    let subject = lab.example(study.example)?;
    let flags = ["--matrix", "--operators=perturb"];
    Ok(Perturbed {
        lines: count_lines(&subject)?,
        specified: lab.audit(&subject, Oracles::All, &flags)?,
        ordinary: lab.audit(&subject, Oracles::None, &flags)?,
    })
}

pub fn inject(lab: &Lab, study: Study) -> Result<Vec<Injection>> {
    let subject = lab.example(study.example)?;
    faults::plant(&subject, study.faults)?;
    let specified = lab.audit(&subject, Oracles::All, &faults::FLAGS)?;
    let ordinary = lab.audit(&subject, Oracles::None, &faults::FLAGS)?;

    let injection = |(index, fault): (usize, &Fault)| -> Result<Injection> {
        let mutant = mutant_of(index, &specified)?;
        Ok(Injection {
            description: fault.description,
            run: mutant.reached_by.len(),
            caught: mutant.caught_by.len(),
            caught_ordinarily: mutant_of(index, &ordinary)?.caught_by.len(),
        })
    };
    study.faults.iter().enumerate().map(injection).collect()
}

/// All of `spec.rs` counts as contracts.
fn count_lines(subject: &Subject) -> Result<Lines> {
    let mut total = Lines::default();
    for entry in fs::read_dir(subject.root.join("src"))? {
        let path = entry?.path();
        let text = fs::read_to_string(&path)?;
        if path.ends_with("spec.rs") {
            total.contracts += lines::count(&text);
        } else {
            total += lines::by_kind(&text)?;
        }
    }
    Ok(total)
}
