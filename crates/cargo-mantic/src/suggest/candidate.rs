//! Assertions that could be made, and the choice of a few that catch much.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::values::Value;
use crate::cover::Cover;
use crate::inject::{Point, PointKind};
use crate::model::TestIdx;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub test: TestIdx,
    /// The test's file, and where its function starts there.
    pub test_place: (String, usize),
    pub point: Point,
    pub value: Value,
    /// For an inner oracle, the arguments for which the value holds. Empty if it always does.
    pub guard: Vec<(String, Value)>,
    /// Whether the test's runs differ among themselves.
    pub is_in_varying_test: bool,
    /// Set once the value has failed to compile as a literal.
    pub needs_debug_text: bool,
    pub catches: BTreeSet<usize>,
}

impl Candidate {
    pub(super) fn is_inner(&self) -> bool {
        matches!(self.point.kind, PointKind::Inside { .. })
    }

    /// Whether the claim is short, and says what it means without a `Debug` text.
    pub(super) fn is_plain(&self) -> bool {
        const SHORT: usize = 40;
        self.value.text.len() <= SHORT
            && self.value.as_literal("").is_some()
            && !self.needs_debug_text
    }

    /// A long `Debug` text pins much that is beside the point, and breaks with any new field.
    pub(super) fn is_worth_reading(&self) -> bool {
        const LONG: usize = 80;
        self.value.text.len() <= LONG || self.value.as_literal("").is_some()
    }

    /// A candidate of a lesser rank is preferred, however little it catches.
    fn rank(&self) -> (bool, bool, bool) {
        (
            self.is_in_varying_test,
            self.is_inner(),
            !self.guard.is_empty(),
        )
    }

    /// What each catch is worth. A long value has to earn its length.
    fn weight(&self) -> usize {
        if self.is_plain() { 3 } else { 2 }
    }

    /// Of two that catch as much, the lesser is preferred.
    fn tie_break(&self) -> impl Ord + use<> {
        let length = self.value.text.len() / 8;
        (
            !self.is_plain(),
            self.value.depth,
            length,
            self.test,
            self.point.id,
        )
    }
}

/// The indexes of few candidates that, with those in `kept`, catch all that any catches.
pub(super) fn choose(candidates: &[Candidate], kept: &[usize]) -> Vec<usize> {
    let sets = candidates.iter().map(|candidate| &candidate.catches);
    let mut cover = Cover::new(sets.collect(), kept);
    cover.complete(|index, gain| {
        let candidate = &candidates[index];
        let worth = gain * candidate.weight();
        (candidate.rank(), Reverse(worth), candidate.tie_break())
    });
    // A later choice may cover an earlier one. It replaces that one only if it is as near the test.
    cover.pruned(|other, index| candidates[other].rank() <= candidates[index].rank())
}
