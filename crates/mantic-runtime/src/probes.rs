//! The probes that need no types. All but [`visit`] also work in a `const fn`.

use crate::select;
use crate::settled::{Record, is_settled, settle};
use crate::table::{InfectionLevel, Table};

/// Counts a step: a turn of a loop, or a call. `flags` is 0 or
/// [`IN_CONST_FN`](crate::table::IN_CONST_FN).
#[inline(never)]
pub const fn tick(flags: u32) {
    select::tick(flags);
}

/// A function's entry probe: counts a step, and flags `bucket` as entered.
#[inline(never)]
pub fn visit(bucket: u16) {
    select::visit(bucket);
}

/// Chooses among `count` mutants whose effect cannot be compared with the original's.
#[inline(never)]
pub const fn switch(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Assumed)
}

/// Chooses among `count` mutants that surely give another value.
#[inline(never)]
pub const fn changed(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Observed)
}

/// Chooses among `count` mutants whose effect a later probe will judge.
#[inline(never)]
pub const fn enter(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Reached)
}

/// Chooses among `count` mutants that skip a condition which may have effects.
#[inline(never)]
pub const fn forced(slot: u32, count: u32) -> u32 {
    choose(slot, count, InfectionLevel::Doubtful)
}

/// Passes on the value of a condition whose mutants force `false` and, if there are two, `true`.
#[inline(never)]
pub const fn condition(slot: u32, count: u32, value: bool) -> bool {
    if value || count == 2 {
        choose(slot + !value as u32, 1, InfectionLevel::Observed);
    }
    value
}

/// Passes on `value`, or its negation for the mutant.
#[inline(never)]
pub const fn flip(slot: u32, value: bool) -> bool {
    value != (choose(slot, 1, InfectionLevel::Observed) != 0)
}

/// Chooses among the mutants of an arithmetic chain that change how its operands group.
/// Bit `k` of `mask` stands for slot `slot + k`.
#[inline(never)]
pub const fn regrouped(slot: u32, mask: u64) -> u32 {
    if is_settled(slot, span_of(mask), Record::Regrouping) {
        return 0;
    }
    if let Some(table) = Table::recording(slot) {
        let mut rest = mask;
        while rest != 0 {
            table.mark(slot + rest.trailing_zeros(), InfectionLevel::Assumed);
            rest &= rest - 1;
        }
    }
    settle(slot, span_of(mask), Record::Regrouping);
    select::regrouped(slot, mask)
}

/// How many slots there are up to the last one in `mask`.
#[inline(always)]
pub(crate) const fn span_of(mask: u64) -> u32 {
    u64::BITS - mask.leading_zeros()
}

/// Stands for the mutants that are not in the build, which the audit never activates.
///
/// The return type is not `!`, since a type that is still open would then fall back to `()`.
#[cold]
pub const fn absent<T>() -> T {
    refuse()
}

#[inline(never)]
const fn refuse() -> ! {
    panic!("the active mutant is not in this build")
}

#[inline(always)]
const fn choose(slot: u32, count: u32, mark: InfectionLevel) -> u32 {
    match is_settled(slot, count, Record::Mark(mark)) {
        true => 0,
        false => mark_and_choose(slot, count, mark),
    }
}

#[inline(never)]
pub(crate) const fn mark_and_choose(slot: u32, count: u32, mark: InfectionLevel) -> u32 {
    if let Some(table) = Table::recording(slot) {
        table.mark_all(slot, count, mark);
    }
    settle(slot, count, Record::Mark(mark));
    select::switch(slot, count)
}
