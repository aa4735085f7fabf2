//! The ids and results that the stages of an audit share. No I/O.

mod mutant;

pub(crate) use mutant::Exclusion;
