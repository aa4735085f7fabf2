//! Measures discovery on published crates. `docs/discover.md` has the current figures.

mod bugs;
mod crates;
mod forms;
mod project;
mod table;
mod types;
mod wrappers;

use std::path::PathBuf;

use anyhow::Result;
use bench_harness::{Mantic, in_workspace};
use clap::{Parser, Subcommand};

use crate::bugs::Oracle;
use crate::project::Bench;

#[derive(Debug, Parser)]
struct Arguments {
    #[command(subcommand)]
    measure: Measure,
    /// Measure this `cargo-mantic`, and do not make a release build
    #[arg(long, global = true)]
    program: Option<PathBuf>,
    /// Keep the projects, their builds and the results here [default: target/bench-discover]
    #[arg(long, global = true)]
    work: Option<PathBuf>,
    /// Measure only the subjects whose names contain this
    #[arg(long, global = true, value_delimiter = ',')]
    only: Vec<String>,
}

#[derive(Debug, Subcommand)]
enum Measure {
    /// Whether one of the first ten suspects' tests fails on a buggy release and passes on its fix
    Bugs {
        /// A folder with a `bugs.tsv` [default: this benchmark's own]
        folder: Option<PathBuf>,
        /// Judge the differences from the fixed release, and not the suspects
        #[arg(long)]
        against: bool,
    },
    /// The share of functions driven, the time and the suspects on whole crates
    Crates,
    /// The differences that are reported between versions that differ only in form
    Forms,
    /// The share of functions driven, the time and the suspects on current releases
    Types,
    /// Whether saved wrappers pass on fresh seeds, and which share of mutants they catch
    Wrappers,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let bench = Bench {
        mantic: match arguments.program {
            Some(program) => Mantic(program.canonicalize()?),
            None => Mantic::build()?,
        },
        work: std::path::absolute(
            arguments
                .work
                .unwrap_or_else(|| in_workspace("target/bench-discover")),
        )?,
        only: arguments.only,
    };
    match arguments.measure {
        Measure::Bugs { folder, against } => bugs::measure(
            &bench,
            &folder.unwrap_or_else(|| in_workspace("benches/discover")),
            if against {
                Oracle::FixedRelease
            } else {
                Oracle::Laws
            },
        ),
        Measure::Crates => crates::measure(&bench),
        Measure::Forms => forms::measure(&bench),
        Measure::Types => types::measure(&bench),
        Measure::Wrappers => wrappers::measure(&bench),
    }
}
