//! Wall time, from an empty target folder.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use bench_harness::{Mantic, Subject};

use crate::tools::{self, Run};

type Peer = fn(&Subject, u32) -> Result<Run>;

/// The peers get one mutant in `peer_sample`, or are left out if there is none.
pub(crate) fn measure(
    mantic: &Mantic,
    subject: &Subject,
    rounds: u32,
    peer_sample: Option<u32>,
) -> Result<()> {
    let mut test_times = Vec::new();
    let mut audits = Vec::new();
    // Turn about, so that a busy spell of the machine falls on both.
    for _ in 0..rounds {
        test_times.push(subject.time(Command::new("cargo").arg("test"), &[0])?);
        audits.push(tools::mantic(mantic, subject, &[])?);
    }
    test_times.sort();
    audits.sort_by_key(|audit| audit.time);
    let test_time = test_times[test_times.len() / 2];
    println!("  {:<14} {:>7.1} s", "cargo test", test_time.as_secs_f64());
    print_row("cargo mantic", &audits[audits.len() / 2], test_time);

    let Some(sample) = peer_sample else {
        return Ok(());
    };
    let peers: [(&str, Peer); 2] = [
        ("mutants", tools::cargo_mutants),
        ("gamma", tools::cargo_gamma),
    ];
    for (name, peer) in peers {
        if !tools::is_installed(name) {
            println!("  cargo {name:<8} is not installed");
            continue;
        }
        match peer(subject, sample) {
            Ok(run) => print_row(&format!("cargo {name}"), &run, test_time),
            Err(error) => println!("  cargo {name:<8} did not finish: {error:#}"),
        }
    }
    Ok(())
}

fn print_row(tool: &str, run: &Run, test_time: Duration) {
    let (seconds, mutants) = (run.time.as_secs_f64(), run.verdicts.len());
    let timeouts = run
        .verdicts
        .iter()
        .filter(|(_, verdict)| verdict.eq_ignore_ascii_case("timeout"))
        .count();
    let ratio = run.time.div_duration_f64(test_time);
    let each = 1000.0 * seconds / mutants as f64;
    println!(
        "  {tool:<14} {seconds:>7.1} s {ratio:>6.2} x cargo test {mutants:>5} mutants {each:>7.1} ms each {timeouts:>3} timeouts"
    );
}
