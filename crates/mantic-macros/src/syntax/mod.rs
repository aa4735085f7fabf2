//! Questions about Rust syntax that know nothing of oracles.

pub(crate) mod attributes;
pub(crate) mod bodies;
pub(crate) mod borrows;
pub(crate) mod names;
pub(crate) mod text;
pub(crate) mod tokens;
pub(crate) mod types;
