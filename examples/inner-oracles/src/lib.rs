//! Two functions in which a fault can leave the result right.
//!
//! `plain` has them as they are, for oracles that `cargo mantic test` inserts. `marked` has them
//! with marks, for oracles that plain `cargo test` checks.

pub mod marked;
pub mod plain;
