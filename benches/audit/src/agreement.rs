//! Whether `cargo mantic mutants` gives what cargo-mutants gets by really editing the source.

use std::collections::BTreeMap;

use anyhow::Result;
use bench_harness::{Mantic, Subject};

use crate::peers::{self, Trial};

pub(crate) fn measure(mantic: &Mantic, subject: &Subject, sample: u32) -> Result<()> {
    let time = subject.time(mantic.command(subject).arg("mutants"), Mantic::FINISHED)?;
    let ours = by_name(peers::trials_in(&subject.beside("mantic"))?);
    let run = peers::cargo_mutants(subject, sample)?;
    println!("  ours took {time:.1?}, and theirs {:.1?}", run.time);
    let theirs = by_name(run.trials);
    let mut agreeing = 0;
    for (name, their_verdict) in &theirs {
        match ours.get(name) {
            Some(our_verdict) if our_verdict == their_verdict => agreeing += 1,
            Some(our_verdict) => println!("  ours {our_verdict}, theirs {their_verdict}: {name}"),
            None => println!("  only theirs ({their_verdict}): {name}"),
        }
    }
    for (name, our_verdict) in &ours {
        if sample == 1 && !theirs.contains_key(name) {
            println!("  only ours ({our_verdict}): {name}");
        }
    }
    println!(
        "  {agreeing} of their {} verdicts are ours too",
        theirs.len()
    );
    Ok(())
}

fn by_name(trials: Vec<Trial>) -> BTreeMap<String, String> {
    trials.into_iter().map(|it| (it.name, it.verdict)).collect()
}
