//! Stands in for the system's random numbers, from which std seeds each `HashMap`. The order of a
//! map's items would otherwise lead each run of one seed to other calls.

use std::sync::{Mutex, PoisonError};

use mantic_core::engine::Entropy;

static SOURCE: Mutex<Entropy<'static>> = Mutex::new(Entropy::Seeded(0));

/// The body of the harness's own `getrandom`. That symbol is not defined in this crate, which the
/// command links too.
pub fn fill_repeatably(buffer: &mut [u8]) {
    let mut source = SOURCE.lock().unwrap_or_else(PoisonError::into_inner);
    buffer.fill_with(|| source.up_to(u8::MAX.into()) as u8);
}
