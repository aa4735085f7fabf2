//! The time of a cross-checked call, in a forked process and on a chosen twin.

use std::error::Error;
use std::time::Instant;

use mantic::same_as;

const ROUNDS: usize = 20;
const CALLS: u32 = 50;

#[derive(Clone, Debug, Default, PartialEq)]
struct Stack(Vec<u32>);

impl Stack {
    #[same_as(self.0.extend([value]))]
    fn push_forked(&mut self, value: u32) {
        self.0.push(value);
    }

    #[same_as(self.0.extend([value]), twin = self.clone())]
    fn push_cloned(&mut self, value: u32) {
        self.0.push(value);
    }
}

pub(crate) fn run() -> Result<(), Box<dyn Error>> {
    crate::calls::require_checks()?;
    let (mut forked, mut cloned) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        forked = forked.min(microseconds_per_call(Stack::push_forked));
        cloned = cloned.min(microseconds_per_call(Stack::push_cloned));
    }
    println!(
        "microseconds a call: forked {forked:.0}, cloned {cloned:.2}, ratio {:.0}",
        forked / cloned
    );
    Ok(())
}

fn microseconds_per_call(push: fn(&mut Stack, u32)) -> f64 {
    let (mut stack, start) = (Stack::default(), Instant::now());
    (0..CALLS).for_each(|value| push(&mut stack, value));
    start.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS)
}
