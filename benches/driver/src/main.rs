//! `speed`, `inputs`, `shrinking` or `quiet`. `docs/driver.md` has the figures.

mod cache;
mod inputs;
mod peer;
mod quiet;
mod shrinking;

use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("speed") => speed(),
        Some("inputs") => inputs::report(),
        Some("shrinking") => shrinking::report(),
        Some("quiet") => quiet::report(),
        _ => {
            eprintln!("usage: bench-driver speed|inputs|shrinking|quiet");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn calls_a_second(run: impl FnOnce() -> u64) -> f64 {
    let start = Instant::now();
    run() as f64 / start.elapsed().as_secs_f64()
}

/// The two take turns, and the median round is reported.
fn speed() {
    let scale = if cfg!(debug_assertions) { 1 } else { 10 };
    let round = |_| {
        let driver = mantic::drive::<cache::Lru>().calls(200_000 * scale);
        let ours = calls_a_second(|| driver.run().calls());
        let peer = calls_a_second(|| peer::run(200 * scale as u32));
        (ours / peer, ours, peer)
    };
    let mut rounds = [(); 5].map(round);
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, ours, peer) = rounds[2];
    println!(
        "calls a second: mantic {ours:.0}, proptest-state-machine {peer:.0}, ratio {ratio:.1}"
    );
}
