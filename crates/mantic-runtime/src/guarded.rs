//! The recording probes again, for a profile that optimises.
//!
//! Each probe here has the name and the signature of one at the crate's root, and records the same.
//! But it makes a call only until it is settled. In an optimised loop, the calls of settled probes
//! would take nearly all of the time.

pub use crate::adapters::{Either, Operands};
use crate::logic::InlinedLogic;
pub use crate::op::Op;
#[cfg(feature = "perturb")]
pub use crate::perturb;
pub use crate::probes::absent;
use crate::ranges::OtherLimit;
pub use crate::results::{EarlyExit, differ};
pub use crate::select::{tick, visit};
use crate::settled::{Record, is_settled};
use crate::table::{self, InfectionLevel, mark_as_rare};
use crate::values::operand;
use crate::{probes, results, values};

pub type Logic = InlinedLogic<true>;

#[inline(always)]
pub const fn switch(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Assumed)
}

#[inline(always)]
pub const fn changed(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Observed)
}

#[inline(always)]
pub const fn enter(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Reached)
}

#[inline(always)]
pub const fn forced(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Doubtful)
}

#[inline(always)]
pub const fn condition(slot: u32, count: u32, value: bool) -> bool {
    // With a branch for each, the slot stays a constant.
    if value {
        changed(slot, 1);
    } else if count == 2 {
        changed(slot + 1, 1);
    }
    value
}

#[inline(always)]
pub const fn flip(slot: u32, value: bool) -> bool {
    value != (changed(slot, 1) != 0)
}

#[inline(always)]
pub const fn regrouped(slot: u32, mask: u64) -> u32 {
    match is_unsettled(slot, probes::span_of(mask), Record::Regrouping) {
        true => probes::regrouped(slot, mask),
        false => 0,
    }
}

#[inline(always)]
pub fn arithmetic<L, R>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    compare(slot, op, left, right)
}

#[inline(always)]
pub fn compare<L: ?Sized, R: ?Sized>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    let count = op.alternatives().len() as u32;
    if !is_unsettled(slot, count, Record::Evidence) {
        return 0;
    }
    judge_all(slot, op, op.alternatives(), left, right);
    table::choice(slot, count)
}

#[inline(always)]
pub fn assigned_to<R, L>(slot: u32, op: Op, value: R, place: &L) -> R {
    let alternatives = op.assignment_alternatives();
    if is_unsettled(slot, alternatives.len() as u32, Record::Evidence) {
        judge_all(slot, op, alternatives, place, &value);
    }
    value
}

#[inline(always)]
pub fn assigned<R>(slot: u32, op: Op, value: R) -> R {
    let count = op.assignment_alternatives().len() as u32;
    if is_unsettled(slot, count, Record::Evidence) {
        values::judge_by_right_side(slot, op, operand(&value));
    }
    value
}

#[inline(always)]
pub fn unary<T>(slot: u32, negates: bool, value: &T) -> u32 {
    if is_unsettled(slot, 1, Record::Evidence) {
        values::judge_deletion(slot, negates, operand(value));
    }
    enter(slot, 1)
}

#[inline(always)]
pub fn range<R: OtherLimit>(slot: u32, range: R) -> R {
    range.chosen(switch(slot, 1))
}

#[inline(always)]
pub fn can_compare<T>(slot: u32, count: u32, operands: &T) -> bool {
    is_unsettled(slot, count, Record::Evidence) && results::can_compare(slot, count, operands)
}

#[inline(always)]
const fn choose(slot: u32, count: u32, mark: InfectionLevel) -> u32 {
    match is_unsettled(slot, count, Record::Mark(mark)) {
        true => probes::mark_and_choose(slot, count, mark),
        false => 0,
    }
}

#[inline(always)]
const fn is_unsettled(slot: u32, count: u32, record: Record) -> bool {
    if is_settled(slot, count, record) {
        return false;
    }
    mark_as_rare();
    true
}

/// A mutant that never infects is judged at each pass. With a copy of this for each pair of types,
/// the compiler reads their names, and the run does not.
#[inline(never)]
fn judge_all<L: ?Sized, R: ?Sized>(slot: u32, op: Op, alternatives: &[Op], left: &L, right: &R) {
    values::judge_all(slot, op, alternatives, operand(left), operand(right));
}
