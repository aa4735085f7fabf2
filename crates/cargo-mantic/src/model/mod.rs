//! The ids and results that the stages of an audit share. No I/O.

mod baseline;
mod code;
mod deps;
mod executor;
mod index;
mod mutant;
mod reach;
mod result;
mod run;
mod test;

pub(crate) use baseline::{Baseline, Cost, FailingTest, TestBaseline, most_time_of_steps};
pub(crate) use code::{ProductionCode, ProductionFile};
pub(crate) use deps::{PathAccess, RunDeps};
pub(crate) use executor::Executor;
pub(crate) use index::{PerTest, Slot, TestIdx, WorkerIdx};
pub(crate) use mutant::{Equivalence, Exclusion, Gap, LogicLines};
pub(crate) use reach::TestReach;
pub(crate) use result::{
    CachedRuns, Catch, DecidingRun, InnerOracles, MutantResult, Oracle, RunCache, TestVerdict,
};
pub(crate) use run::{Launch, Limits, Refusal, RunOutcome, RunSpec, Termination};
pub(crate) use test::{TestCase, TestId, TestTarget, split_test_name};
