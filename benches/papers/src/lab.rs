//! Where the experiments run.

use std::path::PathBuf;

use anyhow::Result;
use bench_harness::{Mantic, Subject, read_json};

use crate::report::Report;

/// The figures are for the mutants of release 0.1.0, so that a new operator does not move them.
const OPERATORS: &str =
    "--operators=body,arithmetic,bitwise,comparison,logic,unary,match,field,condition,statement";

/// The command, and a folder for one subject at a time. Subjects share what has been built there.
#[derive(Debug)]
pub struct Lab {
    mantic: Mantic,
    folder: PathBuf,
}

/// Which of the library's oracles are on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Oracles {
    All,
    None,
}

impl Lab {
    pub fn new(program: PathBuf, folder: PathBuf) -> Lab {
        let mantic = Mantic(program);
        Lab { mantic, folder }
    }

    pub(crate) fn example(&self, name: &str) -> Result<Subject> {
        Subject::example(name, &self.folder)
    }

    pub(crate) fn download(&self, spec: &str) -> Result<Subject> {
        Subject::download(spec, &self.folder)
    }

    /// Runs the command, and reads its report without the mutants that could not be tried.
    pub(crate) fn audit(
        &self,
        subject: &Subject,
        oracles: Oracles,
        arguments: &[&str],
    ) -> Result<Report> {
        let oracles = match oracles {
            Oracles::All => "all",
            Oracles::None => "none",
        };
        let mut command = self.mantic.command(subject);
        command
            .args(arguments)
            .arg("--no-cache")
            .env("MANTIC_ORACLES", oracles);
        if !arguments.iter().any(|it| it.starts_with("--operators")) {
            command.arg(OPERATORS);
        }
        subject.run(&mut command, Mantic::FINISHED)?;
        let mut report: Report = read_json(&subject.beside("mantic/report.json"))?;
        report
            .mutants
            .retain(|mutant| !["unviable", "skipped"].contains(&mutant.verdict.as_str()));
        report.mutants.retain(|mutant| mutant.former_id.is_some());
        Ok(report)
    }
}

pub(crate) fn turn_off_doctests(subject: &Subject) -> Result<()> {
    let (manifest, table) = (subject.read("Cargo.toml")?, "\n[lib]\ndoctest = false\n");
    if manifest.contains(table) {
        Ok(())
    } else if manifest.contains("\n[lib]\n") {
        subject.replace("Cargo.toml", "\n[lib]\n", table)
    } else {
        subject.append("Cargo.toml", table)
    }
}
