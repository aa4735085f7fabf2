//! Where one test sees other values with a mutant than without it.

use std::collections::{BTreeSet, HashMap};

use mantic_runtime::injected::observe::MAX_HITS;

use super::values::{BaselineValues, Observations, Value};
use crate::inject::{Place, Point, PointKind};
use crate::mutate::Mutant;
use crate::report::suggestions::Propagation;

/// A claim about one point in one test.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub point: u64,
    /// `None` is every hit, or that there is none.
    pub hit: Option<u32>,
    pub is_by_count: bool,
}

impl Key {
    /// How far from the mutant a difference at `point` is.
    pub(super) fn propagation(self, point: &Point) -> Propagation {
        match &point.kind {
            PointKind::Inside { .. } if self.is_by_count => Propagation::Path,
            PointKind::Inside {
                place: Place::Returns,
                ..
            } => Propagation::Function,
            PointKind::Inside { .. } => Propagation::Local,
            _ => Propagation::Test,
        }
    }
}

/// The claims that hold without `mutant`, and fail with it.
pub(super) fn differences(
    baseline: &BaselineValues,
    mutated: &Observations,
    mutant: &Mutant,
    points: &HashMap<u64, Point>,
) -> Vec<Key> {
    let ids: BTreeSet<u64> = baseline
        .values
        .0
        .keys()
        .chain(mutated.0.keys())
        .copied()
        .collect();
    let mut keys: Vec<Key> = Vec::new();
    for point in ids
        .difference(&baseline.varying_points)
        .filter_map(|id| points.get(id))
    {
        let (before, after) = (baseline.values.of(point.id), mutated.of(point.id));
        let differs =
            |value: &Value, hit: usize| after.get(hit).is_none_or(|other| other.text != value.text);
        let key = |hit: Option<u32>| Key {
            point: point.id,
            hit,
            is_by_count: before.len() != after.len(),
        };
        match (&point.kind, before.first()) {
            (
                PointKind::Inside {
                    place: Place::Entry,
                    ..
                },
                None,
            ) => keys.push(key(None)),
            (PointKind::Argument { .. }, _) | (_, None) => {}
            (
                PointKind::Inside {
                    computed_by: Some(code),
                    ..
                },
                _,
            ) if point.file == mutant.file && code.contains(&mutant.range.start) => {}
            (_, Some(first)) if is_constant(before) => {
                let fails = after.is_empty() || (0..after.len()).any(|hit| differs(first, hit));
                keys.extend((fails && first.is_usable()).then(|| key(None)));
            }
            (PointKind::Inside { .. }, Some(_)) => {
                let hits = before
                    .iter()
                    .zip(1..)
                    .filter(|(value, hit)| value.is_usable() && differs(value, *hit as usize - 1));
                keys.extend(hits.map(|(_, hit)| key(Some(hit))));
            }
            _ => {}
        }
    }
    keys
}

/// Whether every hit was seen, and all had one value.
fn is_constant(values: &[Value]) -> bool {
    values.len() < MAX_HITS as usize
        && values
            .iter()
            .all(|value| value.text == values[0].text && value.type_name == values[0].type_name)
}
