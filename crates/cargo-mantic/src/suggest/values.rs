//! What one run of an observed test has seen, and what of that is the same in every run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use mantic_runtime::injected::observe::{MARKER, TOO_LONG};
use regex::Regex;

use crate::inject::{Point, PointKind};
use crate::secrets;

/// An address, or a path in a temporary folder or in the scratch copy.
static LOCAL_TO_A_RUN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"0x[0-9a-f]{6,}|[/\\]mantic").expect("the pattern is valid"));

/// Types whose values differ between runs, or between days, even if a few runs agree.
const NONDETERMINISTIC_TYPES: &[&str] = &[
    "HashMap",
    "HashSet",
    "hash_map",
    "hash_set",
    "Instant",
    "RandomState",
    "ThreadId",
];

/// One hit of one point.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    /// How many observed functions the hit is below the test.
    pub depth: u32,
    /// Empty if the value has no `Debug`.
    pub type_name: String,
    pub text: String,
}

/// For each point, its first hits in order.
#[derive(Debug, Default)]
pub(super) struct Observations(pub BTreeMap<u64, Vec<Value>>);

/// What the unmutated runs of a test agree on.
#[derive(Debug)]
pub(super) struct BaselineValues {
    pub values: Observations,
    /// The points that have no one behaviour to pin.
    pub varying_points: BTreeSet<u64>,
}

impl Value {
    /// Whether an assertion could state the value.
    pub(super) fn is_usable(&self) -> bool {
        !self.type_name.is_empty()
            && self.type_name != "()"
            && self.text != TOO_LONG
            && !self.is_nondeterministic()
            && !secrets::are_in(&self.text)
    }

    fn is_nondeterministic(&self) -> bool {
        NONDETERMINISTIC_TYPES
            .iter()
            .any(|name| self.type_name.contains(name))
            || LOCAL_TO_A_RUN.is_match(&self.text)
    }
}

impl Observations {
    pub(super) fn parse(output: &str) -> Observations {
        let read = |line: &str| -> Option<(u64, u32, Value)> {
            let mut fields = line.strip_prefix(MARKER)?.splitn(5, '\t');
            let (id, hit, depth) = (
                fields.next()?.parse().ok()?,
                fields.next()?.parse().ok()?,
                fields.next()?.parse().ok()?,
            );
            let (type_name, text) = (fields.next()?.to_owned(), fields.next()?.to_owned());
            Some((
                id,
                hit,
                Value {
                    depth,
                    type_name,
                    text,
                },
            ))
        };
        let mut hits: Vec<(u64, u32, Value)> = output.lines().filter_map(read).collect();
        hits.sort_by_key(|(id, hit, _)| (*id, *hit));
        let mut observations = Observations::default();
        for (id, _, value) in hits {
            observations.0.entry(id).or_default().push(value);
        }
        observations
    }

    pub(super) fn of(&self, point: u64) -> &[Value] {
        self.0.get(&point).map_or(&[], Vec::as_slice)
    }
}

impl BaselineValues {
    pub(super) fn new(first: Observations) -> BaselineValues {
        BaselineValues {
            values: first,
            varying_points: BTreeSet::new(),
        }
    }

    /// Takes in another run. Returns whether it shows that the test depends on luck or on the time.
    pub(super) fn compare(&mut self, other: &Observations, points: &HashMap<u64, Point>) -> bool {
        let ids: BTreeSet<u64> = self
            .values
            .0
            .keys()
            .chain(other.0.keys())
            .copied()
            .collect();
        let mut varying: BTreeSet<Option<&str>> = BTreeSet::new();
        for id in ids
            .into_iter()
            .filter(|&id| self.values.of(id) != other.of(id))
        {
            self.varying_points.insert(id);
            if !other.of(id).iter().any(Value::is_nondeterministic) {
                varying.insert(points.get(&id).and_then(function_of));
            }
        }
        if varying.is_empty() {
            return false;
        }
        // Where one value of a function varies, its others may agree only by chance, or only today.
        let is_tainted = |point: &&Point| {
            function_of(point).is_some_and(|function| varying.contains(&Some(function)))
        };
        self.varying_points
            .extend(points.values().filter(is_tainted).map(|point| point.id));
        true
    }
}

fn function_of(point: &Point) -> Option<&str> {
    match &point.kind {
        PointKind::Inside { path, .. } => Some(path),
        _ => None,
    }
}
