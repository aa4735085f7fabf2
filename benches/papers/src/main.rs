//! Runs the experiments, and writes their tables and plots into `docs/experiments.md`.

mod page;

use std::path::PathBuf;

use anyhow::Result;
use bench_harness::Mantic;
use bench_papers::Lab;
use clap::{Parser, ValueEnum};
use tempfile::TempDir;

#[derive(Debug, Parser)]
struct Arguments {
    /// The experiments to run [default: all]
    experiments: Vec<Experiment>,
    /// Use this cargo-mantic, and do not build one
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Experiment {
    /// API, specification and model oracles against the number of calls
    Wrappers,
    /// Equivalent calls, on generated calls and in a crate's own tests
    CrossChecks,
    /// What only inner oracles can catch, and how they shrink a suite
    Inner,
    /// Whole specifications against injected faults
    Assertions,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let program = match arguments.program {
        Some(program) => program.canonicalize()?,
        None => Mantic::build()?.0,
    };
    let folder = TempDir::new()?;
    let lab = Lab::new(program, folder.path().to_owned());
    let experiments = match arguments.experiments.as_slice() {
        [] => Experiment::value_variants(),
        chosen => chosen,
    };
    for experiment in experiments {
        match experiment {
            Experiment::Wrappers => page::wrappers::write(&lab)?,
            Experiment::CrossChecks => page::cross_checks::write(&lab)?,
            Experiment::Inner => page::inner::write(&lab)?,
            Experiment::Assertions => page::assertions::write(&lab)?,
        }
    }
    Ok(())
}
