//! Wall time, from an empty target folder.

use std::process::Command;

use anyhow::Result;
use bench_harness::{Mantic, Subject};
use clap::{Args, value_parser};

use crate::{floor, peers, tools};

type Peer = fn(&Subject, u32) -> Result<peers::Run>;

#[derive(Debug, Args)]
pub(crate) struct Options {
    /// How often to time `cargo test` and Mantic
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// Turn these features on for both
    #[arg(long, conflicts_with_all = ["mutants", "gamma"])]
    features: Option<String>,
    /// Leave this test out of both
    #[arg(long, conflicts_with_all = ["mutants", "gamma"])]
    skip: Option<String>,
    /// Stop the audit after this many times the time of `cargo test`
    #[arg(long, conflicts_with_all = ["floor", "mutants", "gamma"], value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Also measure the least time that any audit could take
    #[arg(long)]
    floor: bool,
    /// Also run cargo-mutants, on one mutant in this many
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    mutants: Option<u32>,
    /// Also run cargo-gamma, on one mutant in this many
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    gamma: Option<u32>,
}

pub(crate) fn measure(mantic: &Mantic, subject: &Subject, options: &Options) -> Result<()> {
    let mut cargo_test = Command::new("cargo");
    cargo_test.arg("test");
    let mut flags: Vec<&str> = Vec::new();
    if let Some(features) = &options.features {
        cargo_test.args(["--features", features]);
        flags.extend(["--features", features]);
    }
    if let Some(test) = &options.skip {
        cargo_test.args(["--", "--skip", test]);
        flags.extend(["--skip", test]);
    }
    let mut test_times = Vec::new();
    let mut audits = Vec::new();
    // Turn about, so that a busy spell of the machine falls on both.
    for _ in 0..options.rounds {
        let test_time = subject.time(&mut cargo_test, &[0])?;
        let max_time = |limit: u32| format!("--max-time={}", (test_time * limit).as_secs() + 1);
        let max_time = options.limit.map(max_time);
        let flags = Vec::from_iter(flags.iter().copied().chain(max_time.as_deref()));
        audits.push(tools::mantic(mantic, subject, &flags)?);
        test_times.push(test_time);
    }
    test_times.sort();
    audits.sort_by_key(|audit| audit.time);
    let test_seconds = test_times[test_times.len() / 2].as_secs_f64();
    let audit = &audits[audits.len() / 2];
    let (seconds, mutants) = (audit.time.as_secs_f64(), audit.verdicts.len());
    let seconds_each = seconds / mutants as f64;
    println!(
        "  cargo test: {test_seconds:.1} s for {} tests",
        audit.tests
    );
    print!(
        "  cargo mantic: {seconds:.1} s, or {:.2} times that, for {mutants} mutants; ",
        seconds / test_seconds
    );
    match audit.open {
        0 => println!("{:.1} ms each", 1000.0 * seconds_each),
        open => println!("it was stopped with {open} of them open"),
    }

    if options.floor {
        let features = Vec::from_iter(options.features.iter().flat_map(|it| ["--features", it]));
        let floor = floor::measure(mantic, subject, &flags, &features)?.as_secs_f64();
        println!(
            "  the floor: {floor:.1} s; the audit takes {:.2} times that",
            seconds / floor
        );
    }

    let peers: [(&str, Peer, Option<u32>); 2] = [
        ("mutants", peers::cargo_mutants, options.mutants),
        ("gamma", peers::cargo_gamma, options.gamma),
    ];
    for (name, peer, sample) in peers {
        let Some(sample) = sample else { continue };
        let result = peer(subject, sample).and_then(|run| describe(&run, seconds_each));
        match result {
            Ok(line) => println!("  cargo {name}: {line}"),
            Err(error) => println!("  cargo {name} did not finish: {error:#}"),
        }
    }
    Ok(())
}

fn describe(run: &peers::Run, our_seconds_each: f64) -> Result<String> {
    let hangs = run.trials.iter().filter(|trial| trial.has_hung).count();
    let (all, ending) = (run.seconds_each(true)?, run.seconds_each(false)?);
    Ok(format!(
        "{:.1} s for {} mutants, of which {hangs} hang; {:.0} ms each, or {:.1} times Mantic's; \
         without the hangs {:.0} ms, or {:.1} times",
        run.time.as_secs_f64(),
        run.trials.len(),
        1000.0 * all,
        all / our_seconds_each,
        1000.0 * ending,
        ending / our_seconds_each,
    ))
}
