//! The probes again, for a build that is optimised and never records.
//!
//! Each probe here has the name and the signature of a recording probe at the crate's root, makes
//! the same choice and counts the same steps. The recording probes are never inlined, since a call
//! is quicker to compile, and quicker to run than unoptimised code. But in an optimised loop, those
//! calls take most of the time.

pub use crate::adapters::{Either, Operands};
use crate::logic::InlinedLogic;
pub use crate::op::Op;
#[cfg(feature = "perturb")]
pub use crate::perturb;
pub use crate::probes::absent;
use crate::ranges::OtherLimit;
pub use crate::results::{EarlyExit, differ};
pub use crate::select::{regrouped, switch, tick, visit};
pub use {switch as changed, switch as enter, switch as forced};

pub type Logic = InlinedLogic<false>;

#[inline(always)]
pub const fn condition(_slot: u32, _count: u32, value: bool) -> bool {
    value
}

#[inline(always)]
pub const fn flip(slot: u32, value: bool) -> bool {
    value != (switch(slot, 1) != 0)
}

#[inline(always)]
pub fn arithmetic<L, R>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    compare(slot, op, left, right)
}

#[inline(always)]
pub fn compare<L: ?Sized, R: ?Sized>(slot: u32, op: Op, _left: &L, _right: &R) -> u32 {
    switch(slot, op.alternatives().len() as u32)
}

#[inline(always)]
pub fn assigned_to<R, L>(_slot: u32, _op: Op, value: R, _place: &L) -> R {
    value
}

#[inline(always)]
pub fn assigned<R>(_slot: u32, _op: Op, value: R) -> R {
    value
}

#[inline(always)]
pub fn unary<T>(slot: u32, _negates: bool, _value: &T) -> u32 {
    switch(slot, 1)
}

#[inline(always)]
pub fn range<R: OtherLimit>(slot: u32, range: R) -> R {
    range.chosen(switch(slot, 1))
}

#[inline(always)]
pub fn can_compare<T>(_slot: u32, _count: u32, _operands: &T) -> bool {
    false
}
