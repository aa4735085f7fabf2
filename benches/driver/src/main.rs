//! `speed`, `inputs`, `shrinking` or `quiet`. `docs/driver.md` has the figures.

mod cache;
mod inputs;
mod peer;
mod quiet;
mod shrinking;

use std::process::ExitCode;
use std::time::Instant;

const ROUNDS: u64 = if cfg!(debug_assertions) { 20 } else { 200 };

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

/// The two take turns, and each keeps its best round, which other programs disturbed least.
fn speed() {
    let (mut ours, mut peer) = (0.0_f64, 0.0_f64);
    for seed in 0..ROUNDS {
        let driver = mantic::drive::<cache::Lru>().seed(seed).calls(50_000);
        ours = ours.max(calls_a_second(|| driver.run().calls()));
        peer = peer.max(calls_a_second(|| peer::run(100)));
    }
    let ratio = ours / peer;
    println!(
        "calls a second: mantic {ours:.0}, proptest-state-machine {peer:.0}, ratio {ratio:.1}"
    );
}
