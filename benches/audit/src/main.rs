//! Measures the audit on published crates, each figure beside its peers in the same run.
//!
//! `docs/performance.md` has the commands and the current figures.

mod agreement;
mod breadth;
mod floor;
mod growth;
mod locate;
mod mending;
mod operators;
mod patches;
mod peers;
mod rerun;
mod speed;
mod tools;

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject};
use clap::{Args, Parser, Subcommand, value_parser};
use tempfile::TempDir;

#[derive(Debug, Parser)]
struct Cli {
    /// Measure this `cargo-mantic` [default: a release build of the workspace's]
    #[arg(long, value_name = "PATH", global = true)]
    program: Option<PathBuf>,
    #[command(subcommand)]
    measure: Measure,
}

#[derive(Debug, Subcommand)]
enum Measure {
    /// A cold audit beside a cold `cargo test`, and beside the peers
    Speed {
        #[command(flatten)]
        crates: Crates,
        #[command(flatten)]
        options: speed::Options,
    },
    /// Whether 60 widely used crates get a report with no settings
    Breadth {
        /// Take only the crates with one of these in their kind or name
        words: Vec<String>,
    },
    /// Time and memory on generated workspaces of 3,000 and 30,000 mutants
    Growth,
    /// An audit with nothing changed, and after an edit to one function, beside a warm `cargo test`
    Rerun {
        #[command(flatten)]
        crates: Crates,
        /// How many functions to edit
        #[arg(long, default_value_t = 3)]
        rounds: u32,
    },
    /// The verdicts of `cargo mantic mutants` beside those of cargo-mutants
    Agreement {
        #[command(flatten)]
        crates: Crates,
        /// Give cargo-mutants one mutant in this many
        #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
        mutants: u32,
    },
    /// A sample of Mantic's verdicts beside `cargo test` with each mutant's patch applied
    Patches {
        #[command(flatten)]
        crates: Crates,
        #[command(flatten)]
        options: patches::Options,
    },
    /// What each operator finds, and a seeded sample of the findings
    Operators {
        #[command(flatten)]
        crates: Crates,
        /// How many findings of each crate to print
        #[arg(long, default_value_t = 10)]
        sample: usize,
    },
    /// What `suggest --write` catches, and its time beside the audit's
    Suggest {
        #[command(flatten)]
        crates: Crates,
        /// How often to run the mended tests
        #[arg(long, default_value_t = 3)]
        rounds: u32,
    },
    /// Whether the tests that `reduce` keeps catch all that the suite catches
    Reduce(Crates),
    /// Where `locate` ranks the fixes of real bugs, and its time beside a cold `cargo test`
    Locate {
        /// Take only the bugs, or the sets of bugs, with these names
        words: Vec<String>,
    },
}

#[derive(Debug, Args)]
struct Crates {
    /// The crates to download, each as NAME@VERSION
    #[arg(default_values = ["strsim@0.11.1", "semver@1.0.26", "fixedbitset@0.5.7"])]
    names: Vec<String>,
}

impl Crates {
    /// Measures each in turn. One that fails does not stop the others.
    fn measure(&self, measure: impl Fn(&Subject) -> Result<()>) -> Result<()> {
        let mut failed: Vec<&str> = Vec::new();
        for name in &self.names {
            println!("\n{name}");
            let folder = TempDir::new()?;
            let subject = Subject::download(name, folder.path());
            if let Err(error) = subject.and_then(|subject| measure(&subject)) {
                println!("  {error:#}");
                failed.push(name);
            }
        }
        ensure!(failed.is_empty(), "no figures for {}", failed.join(", "));
        Ok(())
    }
}

fn main() -> Result<()> {
    let Cli { program, measure } = Cli::parse();
    let mantic = &match program {
        Some(program) => Mantic(path::absolute(program)?),
        None => Mantic::build()?,
    };
    match measure {
        Measure::Speed { crates, options } => {
            crates.measure(|subject| speed::measure(mantic, subject, &options))
        }
        Measure::Breadth { words } => breadth::measure(mantic, TempDir::new()?.path(), &words),
        Measure::Locate { words } => locate::measure(mantic, &words),
        Measure::Growth => growth::measure(mantic, TempDir::new()?.path()),
        Measure::Rerun { crates, rounds } => {
            crates.measure(|subject| rerun::measure(mantic, subject, rounds))
        }
        Measure::Agreement { crates, mutants } => {
            crates.measure(|subject| agreement::measure(mantic, subject, mutants))
        }
        Measure::Patches { crates, options } => {
            crates.measure(|subject| patches::measure(mantic, subject, &options))
        }
        Measure::Operators { crates, sample } => {
            crates.measure(|subject| operators::measure(mantic, subject, sample))
        }
        Measure::Suggest { crates, rounds } => {
            crates.measure(|subject| mending::measure_suggest(mantic, subject, rounds))
        }
        Measure::Reduce(crates) => {
            crates.measure(|subject| mending::measure_reduce(mantic, subject))
        }
    }
}
