//! Calls one object from several threads, and checks that each history is linearizable.
//!
//! The type is its own specification, as in Line-Up and Lincheck: a history is right if some order
//! of its calls, replayed on one thread, gives the same results. Contracts and models assume that
//! calls do not overlap, so they are checked while a test is drawn, and paused in its threads.

mod executor;
mod gate;
mod generate;
mod history;
mod linearize;
mod report;
mod scenario;

use std::sync::Arc;
use std::time::{Duration, Instant};

use mantic_core::engine::{Call, Entropy, OperationTable};

pub(super) use executor::{Executor, Scheduler};

use super::encoding::has_threads;
use super::failure::Failure;
use super::search::{self, FailingSequence, Limits};
use super::summary::{Counts, Summary, ThreadCounts};
use super::weights::Weights;
use generate::Plan;
use linearize::Checker;
use scenario::Scenario;

/// The orders of more calls than these threads make would be too many to search.
const MAX_THREADS: usize = 8;
/// How long a run goes on past its budget, if the machine has not yet run two calls at once.
const WAIT_FOR_OVERLAP: Duration = Duration::from_secs(10);
/// After this many tests in a row that leave no object for the threads, the run ends.
const MAX_USELESS_TESTS: u64 = 1_000;
/// How many batches a pasted test runs before it passes.
const BATCHES_IN_REPLAY: usize = 500;

pub(super) struct ConcurrentRun<'a> {
    pub(super) executor: Executor<'a>,
    pub(super) profile: &'a Weights<'a>,
    pub(super) limits: Limits,
    pub(super) threads: usize,
    pub(super) seed: u64,
    pub(super) shrinks: bool,
}

impl ConcurrentRun<'_> {
    pub(super) fn run(&self) -> Result<Summary, Failure> {
        let (executor, table) = (&self.executor, &*self.executor.table);
        self.validate()?;
        let is_scheduled = executor.scheduler.is_some();
        let plan = Arc::new(Plan::new(
            table,
            self.profile,
            self.threads,
            self.limits.max_len,
            is_scheduled,
        ));
        let mut counts = Vec::from_iter(table.operations.iter().map(Counts::new));
        let (mut entropy, mut covered) = (Entropy::Seeded(self.seed), ThreadCounts::default());
        let (mut sequences, mut useless, mut deadline) = (0, 0, None);

        while useless < MAX_USELESS_TESTS {
            if counts.iter().map(|each| each.calls).sum::<u64>() >= self.limits.calls {
                let deadline = *deadline.get_or_insert_with(|| Instant::now() + WAIT_FOR_OVERLAP);
                if covered.overlapping > 0
                    || is_scheduled && covered.histories > 0
                    || Instant::now() > deadline
                {
                    break;
                }
            }
            let (plan, seed) = (Arc::clone(&plan), entropy.up_to(u64::MAX));
            let drawn;
            (drawn, counts) = executor.alone(move |runner, watchdog| {
                (plan.draw(runner, watchdog, seed, &mut counts), counts)
            })?;
            let calls = drawn.map_err(|failing| self.sequential_failure(failing))?;
            (sequences, useless) = (sequences + 1, useless + 1);
            if let Some(scenario) = Scenario::parse(table, &calls) {
                useless = 0;
                let mut checker = Checker::new(executor, scenario);
                if let Some(finding) = checker.run_batch(&mut covered)? {
                    return Err(report::explain(checker, finding, self.seed, self.shrinks));
                }
            }
        }
        self.summarize(Summary::new(table, self.seed, sequences, counts), covered)
    }

    fn validate(&self) -> Result<(), Failure> {
        let table = &*self.executor.table;
        if !(2..=MAX_THREADS).contains(&self.threads) {
            let message = format!(
                "a run with threads or a scheduler needs `threads(n)` with n from 2 to {MAX_THREADS}"
            );
            return Err(Failure::setup(message));
        }
        search::validate(table, self.profile, self.limits)?;
        require_sync(table)?;
        let mut operations = table.operations.iter().zip(&self.profile.enabled);
        if !operations.any(|(operation, is_enabled)| *is_enabled && operation.may_overlap()) {
            return Err(Failure::setup(format!(
                "threads have nothing to call on `{}`: they need a `&self` operation whose \
                 `#[requires]`, `#[panics_if]`, `#[weight]` and `#[draw]` do not read `self`",
                table.name
            )));
        }
        Ok(())
    }

    fn sequential_failure(&self, failing: FailingSequence) -> Failure {
        let Executor {
            runner,
            watchdog,
            scheduler,
            ..
        } = self.executor;
        match (scheduler, self.shrinks) {
            (Some(_), _) => report::scheduled_sequence(&self.executor, failing, self.shrinks),
            (None, true) => {
                super::report::explain(runner, self.profile, failing, Some(self.seed), watchdog)
            }
            (None, false) => super::report::without_calls(runner, failing, watchdog),
        }
    }

    /// A run in which no calls overlapped has not tested what it was asked to.
    fn summarize(&self, summary: Summary, mut covered: ThreadCounts) -> Result<Summary, Failure> {
        let (table, enabled) = (&*self.executor.table, &self.profile.enabled);
        let mut summary = summary.if_complete(table, enabled, false)?;
        let cause = match (
            covered.histories,
            covered.overlapping,
            self.executor.scheduler,
        ) {
            (0, ..) => Some("no test left an object and two calls for the threads"),
            (_, 0, None) => {
                Some("no two calls ever ran at once; it needs two free cores, or a `scheduler`")
            }
            _ => None,
        };
        if let Some(cause) = cause {
            let message = format!(
                "Linearizability of {} could not be checked: {cause}",
                table.name
            );
            return Err(Failure::setup(message));
        }
        for (operation, is_enabled) in table.operations.iter().zip(enabled) {
            let is_left_out =
                *is_enabled && !operation.is_constructor() && !operation.may_overlap();
            covered
                .sequential
                .extend(is_left_out.then_some(operation.name));
        }
        summary.threads = Some(covered);
        Ok(summary)
    }
}

/// Runs the calls of a replay string that has threads, or that needs a scheduler.
pub(super) fn replay(executor: &Executor<'_>, calls: Vec<Call>) -> Result<(), Failure> {
    let unusable = |cause: &str| Failure::setup(format!("cannot replay this string: {cause}"));
    let sequence = scenario::in_sequence(&calls);
    match executor.replay(sequence.clone())? {
        Err(failing) => return Err(report::scheduled_sequence(executor, failing, false)),
        Ok(made) if made != sequence => {
            return Err(unusable("some of its calls could not be made"));
        }
        Ok(_) if !has_threads(&calls) => return Ok(()),
        Ok(_) => require_sync(&executor.table)?,
    }
    let Some(scenario) = Scenario::parse(&executor.table, &calls) else {
        return Err(unusable(
            "it needs two or more threads, of calls that may overlap, as in `v2 new() | a() | b() |`",
        ));
    };
    let mut checker = Checker::new(executor, scenario);
    match checker.find_within(BATCHES_IN_REPLAY)? {
        Some((finding, _)) => Err(report::describe(&mut checker, finding, "replayed")),
        None => Ok(()),
    }
}

fn require_sync(table: &OperationTable) -> Result<(), Failure> {
    let message = || {
        format!(
            "threads cannot share a `{}`: its real type, its model and its fixtures must be `Send` and `Sync`",
            table.name
        )
    };
    table
        .share
        .map(drop)
        .ok_or_else(|| Failure::setup(message()))
}
