//! Wrappers for three published crates. Each finds a bug in the release that this package pins.

pub mod bit_vec;
pub mod circular_buffer;
pub mod rangemap;
