//! Whether Mantic gives the verdicts that cargo-mutants gets by really editing the source.

use std::collections::HashMap;

use anyhow::Result;
use bench_harness::{Mantic, Subject};

use crate::{peers, tools};

pub(crate) fn measure(mantic: &Mantic, subject: &Subject, sample: u32) -> Result<()> {
    let ours: HashMap<String, String> = tools::mantic(mantic, subject, &["--compile-time"])?
        .verdicts
        .into_iter()
        .collect();
    let theirs = peers::cargo_mutants(subject, sample)?.trials;
    let (mut shared, mut agreeing) = (0, 0);
    for trial in &theirs {
        let (name, their_verdict) = (&trial.name, &trial.verdict);
        let Some(our_verdict) = ours.get(name) else {
            println!("  only theirs ({their_verdict}): {name}");
            continue;
        };
        shared += 1;
        if agree(our_verdict, their_verdict) {
            agreeing += 1;
        } else {
            println!("  ours {our_verdict}, theirs {their_verdict}: {name}");
        }
    }
    println!(
        "  {shared} of their {} mutants are ours too, and {agreeing} verdicts agree",
        theirs.len()
    );
    Ok(())
}

fn agree(ours: &str, theirs: &str) -> bool {
    match ours {
        "unnoticed" | "uninfected" | "unreached" => theirs == "MissedMutant",
        // They wait out a hang, which the step budget catches.
        "caught" => theirs == "CaughtMutant" || theirs == "Timeout",
        _ => ours.eq_ignore_ascii_case(theirs),
    }
}
