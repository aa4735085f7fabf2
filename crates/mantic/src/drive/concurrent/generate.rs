//! Draws a concurrent test. Each call is also made as it is drawn, on one thread and with all its
//! checks, so a fault that needs no threads is reported as such.

use mantic_core::engine::{
    ByState, Call, CallOutcome, CurrentObject, Entropy, Fault, Generator, OperationTable, Runner,
    catch,
};

use crate::drive::encoding::SEPARATOR;
use crate::drive::search::{FailingSequence, step};
use crate::drive::session::Session;
use crate::drive::summary::Counts;
use crate::drive::watchdog::Watchdog;
use crate::drive::weights::Weights;

/// About this many calls are shared among the threads, so that their orders can be searched.
const OVERLAPPING_CALLS: usize = 9;
/// A scheduler tries many schedules for each call, so it gets fewer.
const SCHEDULED_CALLS: usize = 4;
const CALLS_AFTERWARDS: usize = 3;
/// How often a call that does not fit is drawn again.
const ATTEMPTS: usize = 5;

/// What drawing needs. It borrows nothing, since a scheduler takes only `'static` code.
pub(super) struct Plan {
    /// The weights at the start, and then after each operation.
    weights: Vec<Vec<u64>>,
    enabled: Vec<bool>,
    threads: usize,
    max_len: usize,
    overlapping_calls: usize,
}

impl Plan {
    pub(super) fn new(
        table: &OperationTable,
        profile: &Weights<'_>,
        threads: usize,
        max_len: usize,
        is_scheduled: bool,
    ) -> Plan {
        let all = 0..table.operations.len();
        let row = |previous: Option<usize>| {
            Vec::from_iter(all.clone().map(|next| profile.weight(previous, next, None)))
        };
        Plan {
            weights: [None]
                .into_iter()
                .chain(all.clone().map(Some))
                .map(row)
                .collect(),
            enabled: profile.enabled.clone(),
            threads,
            max_len,
            overlapping_calls: if is_scheduled {
                SCHEDULED_CALLS
            } else {
                OVERLAPPING_CALLS
            },
        }
    }

    /// The calls of a test, with separators.
    pub(super) fn draw(
        &self,
        runner: Runner<'_>,
        watchdog: &Watchdog<'_>,
        seed: u64,
        counts: &mut [Counts],
    ) -> Result<Vec<Call>, FailingSequence> {
        let mut draft = Draft {
            plan: self,
            table: runner.table,
            generator: Generator::new(runner.table, Entropy::Seeded(seed), &self.enabled),
            session: Session::new(runner),
            watchdog,
            counts,
            calls: Vec::new(),
        };
        let drawn = draft.draw_all();
        watchdog.dropping();
        match drawn.and(draft.session.finish()) {
            Ok(()) => Ok(draft.calls),
            Err(fault) => Err(FailingSequence {
                fault,
                calls: draft.session.history,
            }),
        }
    }
}

struct Draft<'a> {
    plan: &'a Plan,
    table: &'a OperationTable,
    generator: Generator<'a>,
    session: Session<'a>,
    watchdog: &'a Watchdog<'a>,
    counts: &'a mut [Counts],
    calls: Vec<Call>,
}

impl Draft<'_> {
    fn draw_all(&mut self) -> Result<(), Box<Fault>> {
        let plan = self.plan;
        self.generator.start_sequence();
        // A race needs two calls that meet, so most arguments repeat.
        self.generator.reuse_pct = self.generator.entropy.pick(&[50, 70, 90]);
        let longest = self
            .generator
            .entropy
            .pick(&[1, 2, 4, 8, 24])
            .min(plan.max_len);
        for _ in 0..=self.generator.entropy.below(longest) {
            self.add_call(false)?;
            if self.session.frame.subject.0.is_none() {
                return Ok(());
            }
        }
        let threads = 2 + self.generator.entropy.below(plan.threads - 1);
        for _ in 0..threads {
            self.calls.push(Call::of(SEPARATOR));
            for _ in 0..=self
                .generator
                .entropy
                .below((plan.overlapping_calls / threads).max(1))
            {
                self.add_call(true)?;
            }
        }
        self.calls.push(Call::of(SEPARATOR));
        (0..CALLS_AFTERWARDS).try_for_each(|_| self.add_call(true))
    }

    fn add_call(&mut self, must_overlap: bool) -> Result<(), Box<Fault>> {
        for _ in 0..ATTEMPTS {
            let weights = catch("#[weight]", || self.weights(must_overlap))?;
            let Some(operation) = self.generator.entropy.weighted(&weights) else {
                break;
            };
            let mut call = Call::of(operation);
            let current = CurrentObject {
                frame: &self.session.frame,
                history: &self.session.history,
            };
            let is_drawn = catch("#[draw]", || self.generator.fill(&mut call, Some(current)))?;
            call.replaces_self &= !must_overlap;
            let outcome = match is_drawn {
                Some(()) => step(&mut self.session, &call, self.watchdog)?,
                None => CallOutcome::Skipped,
            };
            if outcome != CallOutcome::Skipped {
                self.counts[operation].add_call(outcome);
                self.calls.push(call);
                break;
            }
            self.counts[operation].skips += 1;
        }
        Ok(())
    }

    fn weights(&self, must_overlap: bool) -> Vec<u64> {
        let row = self
            .session
            .history
            .last()
            .map_or(0, |last| last.operation + 1);
        let mut weights = self.plan.weights[row].clone();
        for (weight, operation) in weights.iter_mut().zip(&self.table.operations) {
            match (&operation.weight, self.session.frame.subject.0.as_deref()) {
                _ if must_overlap && !operation.may_overlap() => *weight = 0,
                (ByState::Varying(of), Some(object)) if of(object) == 0 => *weight = 0,
                _ => {}
            }
        }
        weights
    }
}
