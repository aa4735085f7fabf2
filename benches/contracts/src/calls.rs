//! The time of a checked call.

use std::error::Error;
use std::hint::black_box;
use std::panic::catch_unwind;
use std::time::Instant;

use crate::subjects::{by_hand, with_mantic};

const ROUNDS: usize = 1_000;
const CALLS: u32 = 4_000;

pub(crate) fn run() -> Result<(), Box<dyn Error>> {
    require_checks()?;
    println!(
        "{:<32}{:>12}{:>12}{:>8}",
        "", "assert!, ns", "mantic, ns", "ratio"
    );
    compare("halve: two comparisons", by_hand::halve, with_mantic::halve);

    let (mut first, mut second) = (0, 0);
    compare(
        "advance: with old(..)",
        |step| by_hand::advance(&mut first, step),
        |step| with_mantic::advance(&mut second, step),
    );

    let values = [3, 1, 4, 1, 5, 9, 2, 6];
    compare(
        "largest: two method calls",
        |_| by_hand::largest(black_box(&values)),
        |_| with_mantic::largest(black_box(&values)),
    );

    compare(
        "width: on fields",
        |end| by_hand::width(&(0..end)),
        |end| with_mantic::width(&(0..end)),
    );

    let (mut first, mut second) = (by_hand::Range::default(), with_mantic::Range::default());
    compare(
        "extend: an invariant",
        |by| first.extend(by),
        |by| second.extend(by),
    );
    Ok(())
}

/// Contracts that are off would give splendid figures.
pub(crate) fn require_checks() -> Result<(), Box<dyn Error>> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let has_fired = catch_unwind(|| with_mantic::halve(0)).is_err();
    std::panic::set_hook(hook);
    if !has_fired || std::env::var_os("MANTIC_ORACLES").is_some() {
        return Err("build with debug assertions, and unset MANTIC_ORACLES".into());
    }
    Ok(())
}

/// The two take turns, and each keeps its best round, which other programs disturbed least.
fn compare<R>(name: &str, mut peer: impl FnMut(u64) -> R, mut ours: impl FnMut(u64) -> R) {
    let (mut peer_best, mut our_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        peer_best = peer_best.min(nanoseconds_per_call(&mut peer));
        our_best = our_best.min(nanoseconds_per_call(&mut ours));
    }
    let ratio = our_best / peer_best;
    println!("{name:<32}{peer_best:>12.1}{our_best:>12.1}{ratio:>8.2}");
}

#[inline(never)]
fn nanoseconds_per_call<R>(call: &mut impl FnMut(u64) -> R) -> f64 {
    let start = Instant::now();
    // Unoptimized, a `for` loop would cost more than the call that it measures.
    let mut input = CALLS as u64;
    while input > 0 {
        black_box(call(black_box(input)));
        input -= 1;
    }
    start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
}
