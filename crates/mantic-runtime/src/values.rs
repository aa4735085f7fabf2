//! The probes that look at operands, to learn whether a mutant would change the result.
//!
//! They have no trait bounds, which would disturb type inference. Each hands its operands' type
//! names and addresses to a plain function, so that the audited crate compiles little of them.

use core::any::type_name;
use core::cmp::Ordering;

use crate::number::Number;
use crate::op::Op;
use crate::table::{Mark, Table};

/// Chooses among the mutants of `left OP right`.
pub fn arithmetic<L, R>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    let (left, right) = (left as *const L as _, right as *const R as _);
    binary(
        slot,
        op,
        (type_name::<L>(), left),
        (type_name::<R>(), right),
    )
}

/// Chooses among the mutants of an ordering comparison.
pub fn compare<L: ?Sized, R: ?Sized>(slot: u32, op: Op, left: &L, right: &R) -> u32 {
    let (left, right) = (left as *const L as _, right as *const R as _);
    binary(
        slot,
        op,
        (type_name::<L>(), left),
        (type_name::<R>(), right),
    )
}

/// Passes on the right side of `place OP= value`.
pub fn assigned_to<R, L>(slot: u32, op: Op, value: R, place: &L) -> R {
    let (left, right) = (place as *const L as _, &raw const value as _);
    assignment(
        slot,
        op,
        (type_name::<L>(), left),
        (type_name::<R>(), right),
    );
    value
}

/// Passes on the right side of `_ OP= value`, where the left side cannot be read twice.
pub fn assigned<R>(slot: u32, op: Op, value: R) -> R {
    half_assignment(slot, op, (type_name::<R>(), &raw const value as _));
    value
}

/// Chooses whether to drop a `-` (when `negates`) or a `!`.
pub fn unary<T>(slot: u32, negates: bool, operand: &T) -> u32 {
    deletion(slot, negates, (type_name::<T>(), operand as *const T as _))
}

/// The name of a type, and the address of a live value of that type.
type Operand = (&'static str, *const ());

fn read((name, address): Operand) -> Option<Number> {
    // SAFETY: only the functions above make operands, from references that outlive this call.
    unsafe { Number::read(name, address) }
}

#[inline(never)]
fn binary(slot: u32, op: Op, left: Operand, right: Operand) -> u32 {
    let Some(table) = Table::get(slot) else {
        return 0;
    };
    table.step();
    let alternatives = op.alternatives();
    if table.is_recording() {
        judge_all(table, slot, op, alternatives, [left, right]);
    }
    table.choice(slot, alternatives.len() as u32)
}

#[inline(never)]
fn assignment(slot: u32, op: Op, left: Operand, right: Operand) {
    if let Some(table) = Table::get(slot)
        && table.is_recording()
    {
        judge_all(table, slot, op, op.assignment_alternatives(), [left, right]);
    }
}

#[inline(never)]
fn half_assignment(slot: u32, op: Op, right: Operand) {
    let alternatives = op.assignment_alternatives();
    let Some(table) = Table::get(slot) else {
        return;
    };
    if !table.wants_evidence(slot, alternatives.len() as u32) {
        return;
    }
    let right = read(right);
    for (slot, &other) in (slot..).zip(alternatives) {
        let neutral = match (op, other) {
            (Op::Add, Op::Sub) | (Op::Sub, Op::Add) | (Op::Shl | Op::Shr, _) => Some(0),
            (Op::Mul, Op::Div) | (Op::Div, Op::Mul) => Some(1),
            _ => None,
        };
        // Only a doubt, since the left side may overload the operator.
        let mark = match (right, neutral) {
            (Some(right), Some(neutral)) if right.equals(neutral) => Mark::Doubtful,
            _ => Mark::Assumed,
        };
        table.mark(slot, mark);
    }
}

#[inline(never)]
fn deletion(slot: u32, negates: bool, operand: Operand) -> u32 {
    let Some(table) = Table::get(slot) else {
        return 0;
    };
    table.step();
    if table.wants_evidence(slot, 1) {
        let mark = match read(operand) {
            None => Mark::Assumed,
            Some(Number::Signed { value: 0, .. }) if negates => Mark::Reached,
            Some(_) => Mark::Observed,
        };
        table.mark(slot, mark);
    }
    table.choice(slot, 1)
}

#[inline(never)]
fn judge_all(table: Table, slot: u32, op: Op, alternatives: &[Op], operands: [Operand; 2]) {
    let count = alternatives.len() as u32;
    if !table.wants_evidence(slot, count) {
        return;
    }
    let (Some(left), Some(right)) = (read(operands[0]), read(operands[1])) else {
        return table.mark_all(slot, count, Mark::Assumed);
    };
    for (slot, &other) in (slot..).zip(alternatives) {
        table.mark(slot, judge(op, other, left, right));
    }
}

/// What replacing `op` with `other` does to the result.
fn judge(op: Op, other: Op, left: Number, right: Number) -> Mark {
    let same = if matches!(op, Op::Lt | Op::Le | Op::Gt | Op::Ge) {
        let order = left.order(right);
        holds(op, order) == holds(other, order)
    } else {
        match (left.apply(op, right), left.apply(other, right)) {
            // Both overflow. The profile decides whether they panic or wrap.
            (None, None) => return Mark::Assumed,
            (original, mutated) => original == mutated,
        }
    };
    if same { Mark::Reached } else { Mark::Observed }
}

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

    fn check<T>(left: T, op: Op, other: Op, right: T) -> Mark {
        let number = |value: &T| read((type_name::<T>(), value as *const T as _)).unwrap();
        judge(op, other, number(&left), number(&right))
    }

    #[test]
    fn a_changed_result_is_observed() {
        assert_eq!(check(17, Op::Add, Op::Sub, 5), Mark::Observed);
        assert_eq!(check(3u8, Op::Lt, Op::Le, 3), Mark::Observed);
        assert_eq!(check(&&1.5, Op::Mul, Op::Div, &&2.0), Mark::Observed);
        assert_eq!(check(0u8, Op::Add, Op::Sub, 1), Mark::Observed);
    }

    #[test]
    fn an_equal_result_is_only_reached() {
        assert_eq!(check(2, Op::Add, Op::Mul, 2), Mark::Reached);
        assert_eq!(check('a', Op::Lt, Op::Le, 'b'), Mark::Reached);
        assert_eq!(check(f32::NAN, Op::Lt, Op::Gt, 0.0), Mark::Reached);
        assert_eq!(check(true, Op::BitOr, Op::BitXor, false), Mark::Reached);
        assert_eq!(check(0i8, Op::Shl, Op::Shr, 3), Mark::Reached);
    }

    #[test]
    fn two_overflows_cannot_be_compared() {
        assert_eq!(check(200u8, Op::Add, Op::Mul, 100), Mark::Assumed);
        assert_eq!(check(i8::MIN, Op::Div, Op::Rem, -1), Mark::Assumed);
    }

    #[test]
    fn other_types_are_not_read() {
        assert_eq!(read((type_name::<&str>(), &raw const *&"" as _)), None);
    }
}
