//! Runs the tests, each in a process of its own: first unmutated, and then against each mutant
//! that it could catch.

mod backlog;
mod baseline;
mod bout;
mod form;
mod imports;
mod measure;
mod pool;
mod profile;
mod reach;
mod rebuild;
mod servers;
mod suite;
mod terms;
mod test;
mod trial;
mod witness;
mod worker;

pub(crate) use backlog::{Backlog, Queue};
pub(crate) use baseline::{Baseline, Measurements};
pub(crate) use pool::Pool;
pub(crate) use profile::{Pace, Profile};
pub(crate) use rebuild::Rebuilder;
pub(crate) use suite::{Suite, TestFilter};
pub(crate) use trial::Trials;
pub(crate) use witness::{Testimony, Witnesses};
