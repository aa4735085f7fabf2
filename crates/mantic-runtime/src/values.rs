//! The probes that look at operands, to learn whether a mutant would change the result.
//!
//! These probes have no trait bounds, which would disturb type inference. Each hands its operands'
//! type names and addresses to a plain function, so that the audited crate compiles little of them.

use core::any::type_name;
use core::cmp::Ordering;

use crate::number::Number;
use crate::op::Op;
use crate::probes::enter;
use crate::settled::{Record, is_settled, wanting_evidence};
use crate::table::{self, InfectionLevel};

/// Chooses among the mutants of `left OP right`.
pub fn arithmetic<L, R>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    match needs_no_operands(slot, op) {
        true => 0,
        false => judge_and_choose(slot, op, operand(left), operand(right)),
    }
}

/// Chooses among the mutants of an ordering comparison.
pub fn compare<L: ?Sized, R: ?Sized>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    match needs_no_operands(slot, op) {
        true => 0,
        false => judge_and_choose(slot, op, operand(left), operand(right)),
    }
}

/// Passes on the right side of `place OP= value`.
pub fn assigned_to<R, L>(slot: u32, op: Op, value: R, place: &L) -> R {
    if !needs_no_sides(slot, op) {
        judge_any(
            slot,
            op,
            op.assignment_alternatives(),
            operand(place),
            operand(&value),
        );
    }
    value
}

/// Passes on the right side of `_ OP= value`, where the left side cannot be read twice.
pub fn assigned<R>(slot: u32, op: Op, value: R) -> R {
    if !needs_no_sides(slot, op) {
        judge_by_right_side(slot, op, operand(&value));
    }
    value
}

/// Chooses whether to drop a `-` (when `negates`) or a `!`.
pub fn unary<T>(slot: u32, negates: bool, value: &T) -> u32 {
    if !needs_no_evidence(slot, 1) {
        judge_deletion(slot, negates, operand(value));
    }
    enter(slot, 1)
}

// The generic probes are compiled as the audited crate is, where these would be slow if inlined.
#[inline(never)]
pub(crate) fn needs_no_evidence(slot: u32, count: u32) -> bool {
    is_settled(slot, count, Record::Evidence)
}

#[inline(never)]
fn needs_no_operands(slot: u32, op: Op) -> bool {
    is_settled(slot, op.alternatives().len() as u32, Record::Evidence)
}

#[inline(never)]
fn needs_no_sides(slot: u32, op: Op) -> bool {
    let count = op.assignment_alternatives().len() as u32;
    is_settled(slot, count, Record::Evidence)
}

#[inline(always)]
pub(crate) fn operand<T: ?Sized>(value: &T) -> Operand {
    (type_name::<T>(), value as *const T as *const ())
}

/// The name of a type, and the address of a live value of that type.
pub(crate) type Operand = (&'static str, *const ());

#[inline(never)]
pub(crate) fn read((name, address): Operand) -> Option<Number> {
    // SAFETY: only the functions above make operands, from references that outlive this call.
    unsafe { Number::read(name, address) }
}

#[inline(never)]
fn judge_and_choose(slot: u32, op: Op, left: Operand, right: Operand) -> u32 {
    judge_any(slot, op, op.alternatives(), left, right);
    table::choice(slot, op.alternatives().len() as u32)
}

/// [`judge_all`] for operands of any types.
#[inline(never)]
fn judge_any(slot: u32, op: Op, alternatives: &[Op], left: Operand, right: Operand) {
    judge_all(slot, op, alternatives, left, right);
}

#[inline(never)]
pub(crate) fn judge_by_right_side(slot: u32, op: Op, right: Operand) {
    let alternatives = op.assignment_alternatives();
    let Some(table) = wanting_evidence(slot, alternatives.len() as u32) else {
        return;
    };
    let right = read(right);
    for (slot, &other) in (slot..).zip(alternatives) {
        let neutral = match (op, other) {
            (Op::Add, Op::Sub) | (Op::Sub, Op::Add) | (Op::Shl | Op::Shr, _) => Some(0),
            (Op::Mul, Op::Div) | (Op::Div, Op::Mul) => Some(1),
            _ => None,
        };
        // Only a doubt, since the left side may overload the operator.
        let mark = match (right, neutral) {
            (Some(right), Some(neutral)) if right.equals(neutral) => InfectionLevel::Doubtful,
            _ => InfectionLevel::Assumed,
        };
        table.mark(slot, mark);
    }
}

#[inline(never)]
pub(crate) fn judge_deletion(slot: u32, negates: bool, operand: Operand) {
    if let Some(table) = wanting_evidence(slot, 1) {
        let mark = match read(operand) {
            None => InfectionLevel::Assumed,
            Some(Number::Signed { value: 0, .. }) if negates => InfectionLevel::Reached,
            Some(_) => InfectionLevel::Observed,
        };
        table.mark(slot, mark);
    }
}

#[inline(always)]
pub(crate) fn judge_all(slot: u32, op: Op, alternatives: &[Op], left: Operand, right: Operand) {
    let Some(table) = wanting_evidence(slot, alternatives.len() as u32) else {
        return;
    };
    // SAFETY: as in `read`.
    let numbers = unsafe { (Number::read(left.0, left.1), Number::read(right.0, right.1)) };
    let (Some(left), Some(right)) = numbers else {
        return table.mark_all(slot, alternatives.len() as u32, InfectionLevel::Assumed);
    };
    for (slot, &other) in (slot..).zip(alternatives) {
        if table.wants_evidence(slot, 1) {
            table.mark(slot, judge(op, other, left, right));
        }
    }
}

/// What replacing `op` with `other` does to the result.
#[inline(always)]
fn judge(op: Op, other: Op, left: Number, right: Number) -> InfectionLevel {
    let same = if matches!(op, Op::Lt | Op::Le | Op::Gt | Op::Ge) {
        let order = left.order(right);
        holds(op, order) == holds(other, order)
    } else {
        match (left.apply(op, right), left.apply(other, right)) {
            // Both overflow. The profile decides whether they panic or wrap.
            (None, None) => return InfectionLevel::Assumed,
            (original, mutated) => original == mutated,
        }
    };
    if same {
        InfectionLevel::Reached
    } else {
        InfectionLevel::Observed
    }
}

#[inline]
fn holds(op: Op, order: Option<Ordering>) -> bool {
    match order {
        Some(Ordering::Less) => matches!(op, Op::Lt | Op::Le),
        Some(Ordering::Equal) => matches!(op, Op::Eq | Op::Le | Op::Ge),
        Some(Ordering::Greater) => matches!(op, Op::Gt | Op::Ge),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T>(left: T, op: Op, other: Op, right: T) -> InfectionLevel {
        let number = |value: &T| read(operand(value)).unwrap();
        judge(op, other, number(&left), number(&right))
    }

    #[test]
    fn a_changed_result_is_observed() {
        assert_eq!(check(17, Op::Add, Op::Sub, 5), InfectionLevel::Observed);
        assert_eq!(check(3u8, Op::Lt, Op::Le, 3), InfectionLevel::Observed);
        assert_eq!(
            check(&&1.5, Op::Mul, Op::Div, &&2.0),
            InfectionLevel::Observed
        );
        assert_eq!(check(0u8, Op::Add, Op::Sub, 1), InfectionLevel::Observed);
    }

    #[test]
    fn an_equal_result_is_only_reached() {
        assert_eq!(check(2, Op::Add, Op::Mul, 2), InfectionLevel::Reached);
        assert_eq!(check('a', Op::Lt, Op::Le, 'b'), InfectionLevel::Reached);
        assert_eq!(
            check(f32::NAN, Op::Lt, Op::Gt, 0.0),
            InfectionLevel::Reached
        );
        assert_eq!(
            check(true, Op::BitOr, Op::BitXor, false),
            InfectionLevel::Reached
        );
        assert_eq!(check(0i8, Op::Shl, Op::Shr, 3), InfectionLevel::Reached);
    }

    #[test]
    fn two_overflows_cannot_be_compared() {
        assert_eq!(check(200u8, Op::Add, Op::Mul, 100), InfectionLevel::Assumed);
        assert_eq!(
            check(i8::MIN, Op::Div, Op::Rem, -1),
            InfectionLevel::Assumed
        );
    }

    #[test]
    fn other_types_are_not_read() {
        assert_eq!(read(operand(&"")), None);
    }
}
