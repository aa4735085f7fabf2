//! Measures what contracts cost, each figure beside its peer in the same run.
//!
//! `docs/contracts.md` has the commands and the current figures.

mod calls;
mod compile;
mod cross_checks;
mod subjects;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("calls") => calls::run(),
        Some("compile") => compile::run(),
        Some("cross-checks") => cross_checks::run(),
        _ => Err("say what to measure: `calls`, `compile` or `cross-checks`".into()),
    }
}
