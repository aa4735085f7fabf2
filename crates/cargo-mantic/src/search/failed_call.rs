//! Whether one failed call looks like a bug. No I/O.

use super::table::Item;
use crate::api::INTEGERS;

/// A function that fails more often than this on everyday inputs is refusing them.
const MOST_OFTEN: f64 = 0.4;
const RARELY: f64 = 0.03;

/// Parts of the messages of the compiler's and std's own checks. Such a panic is rarely meant as an
/// answer to a caller.
const OF_BOUNDS: [&str; 7] = [
    "index out of bounds",
    "out of range for slice",
    "slice index starts at",
    "is out of bounds",
    "begin <= end",
    "mid > len",
    "source slice length",
];
const OF_UNWRAPS: [&str; 2] = ["called `Option::unwrap()`", "called `Result::unwrap()`"];
const NEVER_MEANT: [&str; 4] = [
    "internal error",
    "unsafe precondition",
    "already borrowed",
    "already mutably borrowed",
];
const OF_EXHAUSTION: [&str; 4] = [
    "capacity overflow",
    "CapacityOverflow",
    "allocation",
    "LayoutError",
];
/// A function with one of these in its name overflows as the operators do.
const ARITHMETIC: [&str; 16] = [
    "add",
    "sub",
    "mul",
    "div",
    "rem",
    "neg",
    "abs",
    "pow",
    "shl",
    "shr",
    "sum",
    "product",
    "lcm",
    "factorial",
    "inc",
    "dec",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Failure {
    /// The place, and the start of the message without its numbers.
    Panic(String, String),
    Crash,
    Hang,
    OutOfMemory,
}

/// What decides whether a failure is a bug, or the function's way to refuse its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) struct FailedCall<'a> {
    pub item: &'a Item,
    pub failure: &'a Failure,
    pub message: &'a str,
    /// The share of the function's everyday calls that fail in this way.
    pub rate: f64,
    pub is_everyday: bool,
    /// Whether no chain of calls can have made a huge number of its everyday ones.
    pub is_direct: bool,
    /// Whether each number that is not an everyday one is inside a string.
    pub has_only_extreme_text: bool,
    /// Whether some value in the case has not been checked by the crate.
    pub is_trusted: bool,
    /// Whether its trait or its name says that it takes any value.
    pub promises: bool,
    pub offers_error: bool,
    /// Whether it takes an index, a size, or a buffer that may be too short.
    pub takes_position: bool,
    pub takes_number: bool,
}

impl FailedCall<'_> {
    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|it| self.message.contains(it))
    }

    /// `None` if the failure is no suspect.
    pub(super) fn tier(&self) -> Option<u8> {
        if self.is_trusted {
            return None;
        }
        match self.failure {
            Failure::Panic(..) => self.tier_of_panic(),
            Failure::Crash => {
                (self.has_only_extreme_text && !self.item.documents_panic()).then_some(1)
            }
            Failure::Hang | Failure::OutOfMemory => (self.is_everyday
                && self.is_direct
                && !self.is_arithmetic()
                && self.item.of_trait.as_deref() != Some("Iterator"))
            .then_some(2),
        }
    }

    fn is_arithmetic(&self) -> bool {
        self.item.method.split('_').any(|word| {
            ARITHMETIC
                .iter()
                .any(|it| word.starts_with(it) && word.len() <= it.len() + 1)
        })
    }

    /// Whether it converts to a type of numbers, which cannot hold every value.
    fn is_cast(&self) -> bool {
        let last = self.item.method.rsplit('_').next().unwrap_or_default();
        last == "cast" || self.item.method.starts_with("to_") && INTEGERS.contains(&last)
    }

    fn tier_of_panic(&self) -> Option<u8> {
        let is_cut_letter = self.says(&["char boundary"]);
        let is_out_of_bounds = self.says(&OF_BOUNDS) || is_cut_letter;
        let is_internal = is_out_of_bounds || self.says(&OF_UNWRAPS) || self.says(&["attempt to "]);
        let is_well_formed = self.has_only_extreme_text;
        match () {
            () if self.says(&OF_EXHAUSTION)
                || self.says(&["not implemented", "not yet implemented"]) =>
            {
                None
            }
            () if self.says(&NEVER_MEANT) && (self.rate < MOST_OFTEN || !self.takes_number) => {
                Some(1)
            }
            () if is_cut_letter && !self.takes_position => Some(1),
            () if self.item.documents_panic() => None,
            () if self.promises => Some(if is_well_formed || self.item.method.contains('_') {
                1
            } else {
                2
            }),
            () if is_out_of_bounds && self.takes_position => None,
            () if self.offers_error && is_well_formed => {
                (is_internal || self.rate < RARELY && !self.takes_position).then_some(1)
            }
            () if self.offers_error => {
                (is_internal && !self.is_arithmetic() && !self.takes_position).then_some(2)
            }
            () if !is_internal
                || self.is_cast()
                || !is_well_formed
                || self.rate > MOST_OFTEN
                || self.says(&["by zero", "divisor of zero"]) =>
            {
                None
            }
            () if self.says(&["with overflow"]) => {
                let can_grow = self.takes_number && self.says(&["to add", "to multiply"]);
                let is_expected = can_grow || self.is_arithmetic() || self.takes_position;
                (self.is_everyday && self.is_direct && !is_expected).then_some(2)
            }
            () => Some(2),
        }
    }
}
