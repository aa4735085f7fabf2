//! One concurrent test: calls that build an object, calls for each thread, and calls that look at
//! what the threads have left.
//!
//! As one list with separators, a test can be stored and shrunk as any sequence is.

use mantic_core::engine::{Call, OperationTable};

use crate::drive::encoding::SEPARATOR;

pub(super) struct Scenario {
    pub(super) setup: Vec<Call>,
    /// The calls of each thread, and last those that are made once all threads have ended.
    pub(super) lanes: Vec<Vec<Call>>,
}

impl Scenario {
    /// `None` unless there are two threads with calls, and all calls after the setup may overlap.
    pub(super) fn parse(table: &OperationTable, calls: &[Call]) -> Option<Scenario> {
        let parts = Vec::from_iter(calls.split(|call| call.operation == SEPARATOR));
        let [setup, threads @ .., afterwards] = &parts[..] else {
            return None;
        };
        let threads = threads.iter().filter(|thread| !thread.is_empty());
        let lanes = Vec::from_iter(threads.chain([afterwards]).map(|lane| lane.to_vec()));
        let may_overlap =
            |call: &Call| table.operations[call.operation].may_overlap() && !call.replaces_self;
        let is_valid = lanes.len() > 2 && lanes.iter().flatten().all(may_overlap);
        is_valid.then(|| Scenario {
            setup: setup.to_vec(),
            lanes,
        })
    }

    pub(super) fn threads(&self) -> &[Vec<Call>] {
        &self.lanes[..self.lanes.len() - 1]
    }

    /// The list that [`parse`](Self::parse) reads.
    pub(super) fn calls(&self) -> Vec<Call> {
        let mut calls = self.setup.clone();
        for lane in &self.lanes {
            calls.push(Call::of(SEPARATOR));
            calls.extend_from_slice(lane);
        }
        calls
    }
}

/// The calls of a test, as one thread would make them.
pub(super) fn in_sequence(calls: &[Call]) -> Vec<Call> {
    calls
        .iter()
        .filter(|call| call.operation != SEPARATOR)
        .cloned()
        .collect()
}
