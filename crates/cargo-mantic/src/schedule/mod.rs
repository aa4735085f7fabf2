//! Decides which test runs next, how often, and what its runs mean.
//!
//! Nothing here starts a process or opens a file. Tests run through an
//! [`Executor`](crate::model::Executor), and earlier results come from a
//! [`RunCache`](crate::model::RunCache).

mod batch;
mod confirm;
mod deferred;
mod failing;
mod harm;
mod limits;
mod measure;
mod own_build;
mod pending;
mod prioritize;
mod queue;
mod runner;
#[cfg(test)]
mod tests;
mod trust;
mod unmutated;

pub(crate) use deferred::{DeferredRuns, TestLoad};
pub(crate) use failing::{FailingRuns, Failure, makes_all_pass};
pub(crate) use harm::{Harm, sample_harms};
pub(crate) use limits::{LimitSettings, RunawayLimits};
pub(crate) use measure::Measurements;
pub(crate) use own_build::{passing, run_against_own_build};
pub(crate) use pending::QueuedMutant;
pub(crate) use queue::{MutantQueue, Phase};
pub(crate) use runner::TestRunner;
pub(crate) use trust::Health;
pub(crate) use unmutated::Spared;
