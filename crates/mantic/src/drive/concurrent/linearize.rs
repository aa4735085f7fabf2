//! Runs a concurrent test, and searches for an order of its calls that explains each history.

use std::collections::HashMap;
use std::sync::Arc;

use mantic_core::engine::Fault;

use super::executor::Executor;
use super::history::{Event, History};
use super::scenario::Scenario;
use crate::drive::failure::Failure;
use crate::drive::observation::Observation;
use crate::drive::summary::ThreadCounts;

/// How many replays must agree before a difference is put down to the threads. Two hash maps of
/// two entries agree in order half the time.
const CONTROL_REPLAYS: usize = 32;

/// For each call of an order, the lane that it is taken from.
type Order = Vec<usize>;

pub(super) enum Finding {
    NotLinearizable(History),
    /// A panic outside the calls: in a destructor, or the scheduler's report of a deadlock.
    Fault(Box<Fault>),
}

pub(super) struct Checker<'a> {
    pub(super) executor: &'a Executor<'a>,
    pub(super) scenario: Arc<Scenario>,
    /// The result of the last call of each order that has been replayed, or of the start of one.
    results: HashMap<Order, Observation>,
    /// The whole orders among those.
    replayed: Vec<Order>,
    batches: u64,
}

impl<'a> Checker<'a> {
    pub(super) fn new(executor: &'a Executor<'a>, scenario: Scenario) -> Checker<'a> {
        Checker {
            executor,
            scenario: Arc::new(scenario),
            results: HashMap::new(),
            replayed: Vec::new(),
            batches: 0,
        }
    }

    /// The first finding, and the number of its batch. One batch has all a scheduler's schedules.
    pub(super) fn find_within(
        &mut self,
        batches: usize,
    ) -> Result<Option<(Finding, usize)>, Failure> {
        for batch in 1..=if self.executor.scheduler.is_some() {
            1
        } else {
            batches
        } {
            if let Some(finding) = self.run_batch(&mut ThreadCounts::default())? {
                return Ok(Some((finding, batch)));
            }
        }
        Ok(None)
    }

    pub(super) fn run_batch(
        &mut self,
        covered: &mut ThreadCounts,
    ) -> Result<Option<Finding>, Failure> {
        self.batches += 1;
        let seed = (covered.histories + self.batches) << 8;
        let histories = match self.executor.batch(&self.scenario, seed) {
            Ok(histories) => histories,
            Err(fault) => return Ok(Some(Finding::Fault(fault))),
        };
        let mut explained = Vec::<History>::new();
        for history in histories {
            covered.histories += 1;
            covered.overlapping += u64::from(history.has_overlap());
            if !self.keeps_real_time() && explained.iter().any(|it| it.has_results_of(&history)) {
                continue;
            }
            if !self.is_linearizable(&history)? {
                return Ok(Some(Finding::NotLinearizable(history)));
            }
            explained.push(history);
        }
        Ok(None)
    }

    /// Loom lets a load miss a store that an earlier turn of another thread has made, as a weak
    /// memory model does. The clock does not tell it that one call happened before the other.
    fn keeps_real_time(&self) -> bool {
        self.executor.scheduler.is_none()
    }

    fn is_linearizable(&mut self, history: &History) -> Result<bool, Failure> {
        let mut order = Order::new();
        if self.extend(history, &mut order, Observation::eq)? {
            return Ok(true);
        }
        if self.extend(history, &mut order, |a, b| a.as_bag() == b.as_bag())? {
            return self.varies_in_order(&order);
        }
        let orders = self.replayed.iter().cycle().take(CONTROL_REPLAYS);
        for order in orders {
            self.replay_again(order)?;
        }
        Ok(false)
    }

    /// Completes `order`, depth first, so that each call gives a result like that in the history.
    fn extend(
        &mut self,
        history: &History,
        order: &mut Order,
        is_like: fn(&Observation, &Observation) -> bool,
    ) -> Result<bool, Failure> {
        let candidates = self.next_calls(history, order);
        for (lane, event) in &candidates {
            order.push(*lane);
            if !self.results.contains_key(order) {
                self.replay(history, order.clone())?;
            }
            let is_match = self
                .results
                .get(order)
                .is_some_and(|it| is_like(it, &event.seen));
            if is_match && self.extend(history, order, is_like)? {
                return Ok(true);
            }
            order.pop();
        }
        Ok(candidates.is_empty())
    }

    /// The calls that no other remaining call must precede, the earliest to end first.
    fn next_calls<'h>(&self, history: &'h History, order: &[usize]) -> Vec<(usize, &'h Event)> {
        let next = |(lane, events): (usize, &'h Vec<Event>)| {
            Some((
                lane,
                events.get(order.iter().filter(|it| **it == lane).count())?,
            ))
        };
        let mut calls = Vec::from_iter(history.0.iter().enumerate().filter_map(next));
        calls.sort_by_key(|(_, event)| event.end);
        let first_end = calls.first().map_or(0, |(_, event)| event.end);
        let threads = self.scenario.threads().len();
        calls.retain(|(lane, event)| {
            event.start < first_end || *lane < threads && !self.keeps_real_time()
        });
        calls
    }

    /// Replays `order` and its likeliest completion, which the search will ask for next.
    fn replay(&mut self, history: &History, mut order: Order) -> Result<(), Failure> {
        while let Some((lane, _)) = self.next_calls(history, &order).first() {
            order.push(*lane);
        }
        for (position, seen) in self
            .executor
            .in_order(&self.scenario, order.clone())?
            .into_iter()
            .enumerate()
        {
            self.results
                .entry(order[..=position].to_vec())
                .or_insert(seen);
        }
        self.replayed.push(order);
        Ok(())
    }

    /// Whether the items of some result come in no fixed order even on one thread.
    fn varies_in_order(&self, order: &[usize]) -> Result<bool, Failure> {
        for _ in 0..CONTROL_REPLAYS {
            if !self.replay_again(order)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the results are exactly the known ones. It is an error if they differ in more than
    /// order, since then the type is no specification of itself.
    fn replay_again(&self, order: &[usize]) -> Result<bool, Failure> {
        let mut is_same = true;
        for (position, again) in self
            .executor
            .in_order(&self.scenario, order.to_vec())?
            .iter()
            .enumerate()
        {
            let known = &self.results[&order[..=position]];
            is_same &= known == again;
            if known.as_bag() != again.as_bag() {
                let (table, lane) = (&self.executor.table, order[position]);
                let index = order[..position].iter().filter(|it| **it == lane).count();
                let name = table.operations[self.scenario.lanes[lane][index].operation].name;
                return Err(Failure::setup(format!(
                    "Linearizability of {} could not be checked: after the same calls on one thread, \
                     `{name}` gave {known:?} and then {again:?}\n  \
                     leave what varies out of its result, or give it the weight 0",
                    table.name
                )));
            }
        }
        Ok(is_same)
    }
}
