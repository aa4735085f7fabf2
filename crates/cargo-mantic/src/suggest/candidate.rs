//! Assertions that could be made, and the choice of a few that catch much.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::values::Value;
use crate::cover::Cover;
use crate::inject::{Place, Point, PointKind};
use crate::model::TestIdx;
use crate::report::suggestions::Propagation;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub test: TestIdx,
    /// The test's file, and where its function starts there.
    pub test_place: (String, usize),
    pub point: Point,
    pub claim: Claim,
    /// Whether the mutants change the number of hits, so that other hits stand in for the claimed ones.
    pub is_by_count: bool,
    /// Whether the test's runs differ among themselves.
    pub is_in_varying_test: bool,
    /// Set once the value has failed to compile as a literal.
    pub needs_debug_text: bool,
    pub catches: BTreeSet<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Claim {
    Always(Value),
    /// At this hit, from 1.
    Once(u32, Value),
    Unreachable,
}

impl Candidate {
    /// How far from the mutants the claim is.
    pub(super) fn propagation(&self) -> Propagation {
        match &self.point.kind {
            PointKind::Inside { .. } if self.is_by_count => Propagation::Path,
            PointKind::Inside {
                place: Place::Returns,
                ..
            } => Propagation::Function,
            PointKind::Inside { .. } => Propagation::Local,
            _ => Propagation::Test,
        }
    }

    pub(super) fn is_inner(&self) -> bool {
        self.propagation() != Propagation::Test
    }

    pub(super) fn value(&self) -> Option<&Value> {
        match &self.claim {
            Claim::Always(value) | Claim::Once(_, value) => Some(value),
            Claim::Unreachable => None,
        }
    }

    /// Whether the claim is short, and says what it means without a `Debug` text.
    fn is_plain(&self) -> bool {
        const SHORT: usize = 40;
        self.value().is_none_or(|value| {
            value.text.len() <= SHORT && value.as_literal("").is_some() && !self.needs_debug_text
        })
    }

    /// A candidate of a lesser rank is preferred, however little it catches.
    fn rank(&self) -> (bool, Propagation) {
        // Else one local that tells all would lose to a row of single hits.
        let is_one_hit = matches!(self.claim, Claim::Once(..));
        (
            self.is_in_varying_test,
            self.propagation().max(if is_one_hit {
                Propagation::Local
            } else {
                Propagation::Test
            }),
        )
    }

    /// What each catch is worth. A long value has to earn its length, and a claim that
    /// merely counts calls means little.
    fn weight(&self) -> usize {
        match self.claim {
            Claim::Once(..) if self.is_by_count => 1,
            _ if self.is_plain() => 9,
            _ => 6,
        }
    }

    /// Of two that catch as much, the lesser is preferred.
    fn tie_break(&self) -> impl Ord + use<> {
        let hit = match self.claim {
            Claim::Always(_) | Claim::Unreachable => 0,
            Claim::Once(hit, _) => hit,
        };
        let (depth, length) = self
            .value()
            .map_or((0, 0), |value| (value.depth, value.text.len()));
        (
            self.propagation(),
            !self.is_plain(),
            depth,
            hit.min(1),
            length / 8,
            hit,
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
