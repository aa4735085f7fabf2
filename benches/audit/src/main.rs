//! Measures the audit on published crates, each figure beside its peers in the same run.
//!
//! `docs/performance.md` has the commands and the current figures.

mod agreement;
mod mending;
mod rerun;
mod speed;
mod tools;

use anyhow::Result;
use bench_harness::{Mantic, Subject};
use clap::{Parser, ValueEnum};
use tempfile::TempDir;

#[derive(Debug, Parser)]
struct Arguments {
    measure: Measure,
    /// The crates to download, each as NAME@VERSION
    #[arg(default_values = ["strsim@0.11.1", "semver@1.0.26", "fixedbitset@0.5.7"])]
    crates: Vec<String>,
    /// How often to time `cargo test` and Mantic, or to run the mended tests
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Give the peers only one mutant in this many
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Leave out the peers, even if they are installed
    #[arg(long)]
    no_peers: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Measure {
    /// A cold audit beside a cold `cargo test`, and beside the peers that are installed
    Speed,
    /// An audit with nothing changed, and after an edit to one function, beside a warm `cargo test`
    Rerun,
    /// Mantic's verdicts beside those of cargo-mutants
    Agreement,
    /// What `suggest --inner --write` mends, and its time beside the audit's
    Suggest,
    /// Whether the tests that `reduce` keeps catch all that the suite catches
    Reduce,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mantic = Mantic::build()?;
    for name in &arguments.crates {
        let folder = TempDir::new()?;
        let subject = Subject::download(name, folder.path())?;
        println!("\n{name}");
        match arguments.measure {
            Measure::Speed => {
                let peer_sample = (!arguments.no_peers).then_some(arguments.sample);
                speed::measure(&mantic, &subject, arguments.rounds, peer_sample)?;
            }
            Measure::Rerun => rerun::measure(&mantic, &subject, arguments.rounds)?,
            Measure::Suggest => mending::measure_suggest(&mantic, &subject, arguments.rounds)?,
            Measure::Reduce => mending::measure_reduce(&mantic, &subject)?,
            Measure::Agreement => agreement::measure(&mantic, &subject, arguments.sample)?,
        }
    }
    Ok(())
}
