//! Operational profiles: how often each operation is called, and after which other.

pub(crate) mod file;
pub(crate) mod record;
