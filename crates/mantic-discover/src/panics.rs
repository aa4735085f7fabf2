//! The panics that calls have raised, and which of them look like bugs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use mantic_core::engine::{Call, Value};

use super::api::{Role, Spec};
use super::shape::Shape;

/// An argument this far from zero is more likely a misuse than an everyday value.
const HUGE: u128 = 1 << 30;
/// A number in a text counts as huge if it has more digits than this.
const MAX_EVERYDAY_DIGITS: usize = 9;
const MAX_MESSAGE_CHARS: usize = 160;

/// Bounds on the share of an operation's calls that panic at one place. The more calls panic, the
/// likelier the panic is the operation's way to refuse.
mod rate {
    /// Rare enough to differ from the panic that the operation documents.
    pub(super) const UNDOCUMENTED: f64 = 0.01;
    /// Rare enough to be a bug, although the author wrote the panic.
    pub(super) const VERY_RARE: f64 = 0.02;
    pub(super) const RARE: f64 = 0.05;
    pub(super) const OCCASIONAL: f64 = 0.3;
    pub(super) const NOT_ALWAYS: f64 = 0.8;
    /// A place with less than this share of all the operation's panics is not its usual one.
    pub(super) const MINOR_PLACE: f64 = 0.25;
}

/// What is added to a panic's rate to rank it within its tier. A lower sum is shown earlier.
mod penalty {
    pub(super) const NOT_TOTAL: f64 = 0.1;
    pub(super) const MAYBE_MISUSE: f64 = 0.3;
    pub(super) const HUGE_ARGUMENT: f64 = 0.4;
    pub(super) const DELIBERATE: f64 = 0.5;
    pub(super) const OVERFLOW: f64 = 0.6;
}

/// Parts of the messages of the compiler's and std's own checks. Such a panic is rarely meant as an
/// answer to a caller.
const INTERNAL: [&str; 11] = [
    "attempt to ",
    "index out of bounds",
    "called `Option::unwrap()`",
    "called `Result::unwrap()`",
    "internal error",
    "out of range for slice",
    "slice index starts at",
    "char boundary",
    "assertion",
    "already borrowed",
    "unsafe precondition",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Panic {
    pub(crate) message: String,
    /// `FILE:LINE:COLUMN`.
    pub(crate) place: &'static str,
}

impl Panic {
    pub(crate) fn new(text: &str, location: Option<String>) -> Panic {
        let first_line = text.lines().next().unwrap_or("");
        Panic {
            message: first_line.chars().take(MAX_MESSAGE_CHARS).collect(),
            place: interned(location.unwrap_or_default()),
        }
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        phrases
            .iter()
            .any(|it| message.contains(&it.to_lowercase()))
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.mentions(&INTERNAL)
    }

    /// Whether the panic is the author's own assertion about a parameter.
    fn checks_argument_of(&self, spec: &Spec) -> bool {
        let mut words = self
            .message
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        self.mentions(&["assertion failed"])
            && words.any(|word| {
                spec.parameters
                    .iter()
                    .any(|it| it.0.trim_end_matches('_') == word)
            })
    }

    /// Whether the panic is about a number or an index out of range, as std's types have too.
    fn is_overflow(&self) -> bool {
        self.mentions(&[
            "overflow",
            "by zero",
            "divisor of zero",
            "out of range",
            "out of bounds",
        ])
    }

    pub(crate) fn is_exhaustion(&self) -> bool {
        self.mentions(&[
            "capacity overflow",
            "capacityoverflow",
            "allocation",
            "layouterr",
        ])
    }
}

/// Copies of a path would add its length, which differs between machines, to the cost of calls.
fn interned(place: String) -> &'static str {
    static PLACES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut places = PLACES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = places.get(place.as_str()).copied();
    let place = known.unwrap_or_else(|| place.leak());
    places.insert(place);
    place
}

/// How likely a call's arguments are to be valid for the object, from the most ordinary to the
/// least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ArgumentClass {
    /// No argument can be a position, or each is inside an object that is not empty.
    Ordinary,
    /// Like `Ordinary`, but with huge numbers in a type that is no collection.
    Extreme,
    /// A position may be outside, or the object is empty.
    MaybeInvalid,
    Huge,
}

impl ArgumentClass {
    pub(crate) fn of(spec: &Spec, state: &[Call], call: &Call, len: Option<i128>) -> ArgumentClass {
        let is_huge = |value: &Value| matches!(value, Value::Int(it) if it.unsigned_abs() >= HUGE);
        let is_extreme = |value: &Value| match value {
            Value::Float(number) => number.abs() >= HUGE as f64,
            Value::Text(text) => text
                .split(|it: char| !it.is_ascii_digit())
                .any(|it| it.len() > MAX_EVERYDAY_DIGITS),
            other => is_huge(other),
        };
        let is_size = |shape: &Shape| match shape {
            Shape::Range(end, _) | Shape::Bounds(end) => end.is_integer(),
            other => *other == Shape::SIZE,
        };
        let sizes = |spec: &Spec, call: &'_ Call| -> Vec<Value> {
            let pairs = spec.parameters.iter().zip(&*call.arguments);
            pairs
                .filter(|it| is_size(&it.0.1))
                .map(|it| it.1.clone())
                .collect()
        };
        let is_outside = |it: &Value| matches!(it, Value::Int(position) if Some(*position) >= len);
        let is_collection = len.is_some();
        let positions = sizes(spec, call);
        if positions.iter().any(|it| it.any(&is_huge))
            || is_collection && (call.any(&is_huge) || state.iter().any(|it| it.any(&is_huge)))
        {
            ArgumentClass::Huge
        } else if positions.iter().any(|it| it.any(&is_outside)) || len == Some(0) {
            ArgumentClass::MaybeInvalid
        } else if state.iter().chain([call]).any(|it| it.any(&is_extreme)) {
            ArgumentClass::Extreme
        } else {
            ArgumentClass::Ordinary
        }
    }
}

/// The panics of one operation at one location, for one class of arguments.
#[derive(Debug)]
pub(crate) struct PanicSite {
    pub(crate) panic: Panic,
    pub(crate) count: usize,
    /// The shortest calls that raised it.
    pub(crate) calls: Vec<Call>,
}

#[derive(Debug)]
pub(crate) struct PanicLog {
    pub(crate) calls: Vec<usize>,
    pub(crate) sites: BTreeMap<(usize, &'static str, ArgumentClass), PanicSite>,
}

impl PanicLog {
    pub(crate) fn new(operations: usize) -> PanicLog {
        PanicLog {
            calls: vec![0; operations],
            sites: BTreeMap::new(),
        }
    }

    pub(crate) fn count_call(&mut self, operation: usize) {
        self.calls[operation] += 1;
    }

    pub(crate) fn record(
        &mut self,
        spec: &Spec,
        panic: &Panic,
        state: &[Call],
        call: &Call,
        len: Option<i128>,
    ) {
        let key = (
            call.operation,
            panic.place,
            ArgumentClass::of(spec, state, call, len),
        );
        let site = self.sites.entry(key).or_insert_with(|| PanicSite {
            panic: panic.clone(),
            count: 0,
            calls: Vec::new(),
        });
        site.count += 1;
        if site.calls.is_empty() || state.len() + 1 < site.calls.len() {
            site.calls = [state, std::slice::from_ref(call)].concat();
            site.panic = panic.clone();
        }
    }

    pub(crate) fn has_panicked(&self, operation: usize) -> bool {
        let first = (operation, "", ArgumentClass::Ordinary);
        self.sites
            .range(first..)
            .next()
            .is_some_and(|(key, _)| key.0 == operation)
    }

    /// The share of an operation's calls that panicked, here or anywhere.
    pub(crate) fn rate(&self, operation: usize, place: Option<&str>) -> f64 {
        let sites = self.sites.iter();
        let own = sites.filter(|(key, _)| key.0 == operation && place.is_none_or(|it| it == key.1));
        own.map(|(_, site)| site.count).sum::<usize>() as f64 / self.calls[operation].max(1) as f64
    }

    /// The tier and penalty of a suspicious panic, or `None` if the panic looks like the type's way
    /// to refuse a call.
    pub(crate) fn verdict(
        &self,
        spec: &Spec,
        operation: usize,
        panic: &Panic,
        class: ArgumentClass,
        is_collection: bool,
    ) -> Option<(u8, f64)> {
        use ArgumentClass::{Extreme, Huge, MaybeInvalid, Ordinary};

        let rate = self.rate(operation, Some(panic.place));
        let is_internal = panic.is_internal() && !panic.checks_argument_of(spec);
        let is_certain_bug = panic.mentions(&["internal error", "unsafe precondition"]);
        if panic.is_exhaustion() && (class == Huge || !spec.parameters.is_empty()) {
            return None;
        }
        if is_certain_bug {
            return Some((1, 0.0));
        }
        if spec.documents_panic || spec.role == Role::Operator {
            // The documented panic is the usual one. A rare one at another place is something else.
            let is_unusual =
                rate < rate::MINOR_PLACE * self.rate(operation, None) || rate < rate::UNDOCUMENTED;
            let is_arithmetic = spec.role == Role::Operator && panic.is_overflow();
            // A position in a part of the object cannot be judged by the length of the whole.
            let is_unmeasured = (spec.is_chain() || spec.method.starts_with("index"))
                && !spec.parameters.is_empty();
            let is_suspect =
                is_internal && is_unusual && class <= Extreme && !is_arithmetic && !is_unmeasured;
            return is_suspect.then_some((2, penalty::MAYBE_MISUSE + rate));
        }

        match class {
            Huge if spec.is_total && is_internal => Some((2, penalty::HUGE_ARGUMENT)),
            Huge => None,
            _ if spec.is_total
                && (is_internal || rate < rate::RARE || spec.parameters.is_empty()) =>
            {
                Some((1, rate))
            }
            Ordinary | Extreme
                if is_internal && panic.mentions(&["with overflow"]) && !is_collection =>
            {
                (rate < rate::RARE).then_some((2, penalty::OVERFLOW + rate))
            }
            Ordinary | Extreme if is_internal && rate < rate::OCCASIONAL => {
                Some((1, penalty::NOT_TOTAL + rate))
            }
            Ordinary if is_internal && rate < rate::NOT_ALWAYS => Some((2, rate)),
            Ordinary if rate < rate::VERY_RARE && !panic.is_overflow() => {
                Some((2, penalty::DELIBERATE + rate))
            }
            MaybeInvalid if is_internal && rate < rate::RARE => {
                Some((2, penalty::MAYBE_MISUSE + rate))
            }
            _ => None,
        }
    }
}
