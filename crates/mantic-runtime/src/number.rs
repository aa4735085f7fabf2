//! Primitive values of any width, with arithmetic that never panics.

use core::cmp::Ordering;

use crate::op::Op;

/// A primitive value. Booleans and characters count as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Signed {
        value: i128,
        bits: u32,
    },
    Unsigned {
        value: u128,
        bits: u32,
    },
    /// Held as the bits of an `f64`, so that `0.0` and `-0.0` differ.
    Float {
        value: u64,
        single: bool,
    },
}

impl Number {
    /// Reads a primitive, through any references. The names that `type_name` gives are no
    /// promise, but an unknown name only means that a change is assumed.
    ///
    /// # Safety
    /// `address` must point to a live value whose type is called `name`.
    #[inline(always)]
    pub(crate) unsafe fn read(name: &str, address: *const ()) -> Option<Number> {
        let signed = |value: i128, bits: u32| Number::Signed { value, bits };
        let unsigned = |value: u128, bits: u32| Number::Unsigned { value, bits };
        // SAFETY: the caller's promise.
        unsafe {
            Some(match name {
                "usize" => unsigned(*address.cast::<usize>() as u128, usize::BITS),
                "u8" => unsigned((*address.cast::<u8>()).into(), 8),
                "u16" => unsigned((*address.cast::<u16>()).into(), 16),
                "u32" | "char" => unsigned((*address.cast::<u32>()).into(), 32),
                "u64" => unsigned((*address.cast::<u64>()).into(), 64),
                "u128" => unsigned(*address.cast::<u128>(), 128),
                "bool" => unsigned((*address.cast::<bool>()).into(), 1),
                "isize" => signed(*address.cast::<isize>() as i128, isize::BITS),
                "i8" => signed((*address.cast::<i8>()).into(), 8),
                "i16" => signed((*address.cast::<i16>()).into(), 16),
                "i32" => signed((*address.cast::<i32>()).into(), 32),
                "i64" => signed((*address.cast::<i64>()).into(), 64),
                "i128" => signed(*address.cast::<i128>(), 128),
                "f32" => Number::float((*address.cast::<f32>()).into(), true),
                "f64" => Number::float(*address.cast::<f64>(), false),
                _ => return Number::read_through_reference(name, address),
            })
        }
    }

    /// # Safety
    /// As for [`Number::read`].
    #[inline(never)]
    unsafe fn read_through_reference(name: &str, address: *const ()) -> Option<Number> {
        let inner = name.strip_prefix("&mut ").or(name.strip_prefix("&"))?;
        // SAFETY: the address is followed only for a primitive, whose reference is a plain address.
        unsafe { Number::read(inner, *address.cast::<*const ()>()) }
    }

    #[inline]
    fn float(value: f64, single: bool) -> Number {
        let rounded: f64 = if single { (value as f32).into() } else { value };
        Number::Float {
            value: rounded.to_bits(),
            single,
        }
    }

    pub(crate) fn equals(self, small: u8) -> bool {
        match self {
            Number::Signed { value, .. } => value == small.into(),
            Number::Unsigned { value, .. } => value == small.into(),
            Number::Float { value, .. } => value == f64::from(small).to_bits(),
        }
    }

    #[inline(always)]
    pub(crate) fn order(self, other: Number) -> Option<Ordering> {
        match (self, other) {
            (Number::Signed { value: a, .. }, Number::Signed { value: b, .. }) => Some(a.cmp(&b)),
            (Number::Unsigned { value: a, .. }, Number::Unsigned { value: b, .. }) => {
                Some(a.cmp(&b))
            }
            (Number::Float { value: a, .. }, Number::Float { value: b, .. }) => {
                f64::from_bits(a).partial_cmp(&f64::from_bits(b))
            }
            _ => None,
        }
    }

    /// `self OP other`, or `None` if that overflows or divides by zero.
    #[inline(always)]
    pub(crate) fn apply(self, op: Op, other: Number) -> Option<Number> {
        match (self, other) {
            _ if matches!(op, Op::Shl | Op::Shr) => self.shift(op, other),
            (Number::Signed { value: a, bits }, Number::Signed { value: b, .. }) => {
                let value = apply_signed(a, op, b, bits)?;
                (value == wrap_signed(value, bits)).then_some(Number::Signed { value, bits })
            }
            (Number::Unsigned { value: a, bits }, Number::Unsigned { value: b, .. }) => {
                let value = apply_unsigned(a, op, b)?;
                (value == wrap_unsigned(value, bits)).then_some(Number::Unsigned { value, bits })
            }
            (Number::Float { value: a, single }, Number::Float { value: b, .. }) => {
                let value = apply_float(f64::from_bits(a), op, f64::from_bits(b))?;
                Some(Number::float(value, single))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn shift(self, op: Op, amount: Number) -> Option<Number> {
        let amount: u32 = match amount {
            Number::Signed { value, .. } => value.try_into().ok()?,
            Number::Unsigned { value, .. } => value.try_into().ok()?,
            Number::Float { .. } => return None,
        };
        let left = op == Op::Shl;
        match self {
            Number::Signed { value, bits } if amount < bits => {
                let moved = if left {
                    value << amount
                } else {
                    value >> amount
                };
                let value = wrap_signed(moved, bits);
                Some(Number::Signed { value, bits })
            }
            Number::Unsigned { value, bits } if amount < bits => {
                let moved = if left {
                    value << amount
                } else {
                    value >> amount
                };
                let value = wrap_unsigned(moved, bits);
                Some(Number::Unsigned { value, bits })
            }
            _ => None,
        }
    }
}

#[inline]
fn wrap_signed(value: i128, bits: u32) -> i128 {
    (value << (128 - bits)) >> (128 - bits)
}

#[inline]
fn wrap_unsigned(value: u128, bits: u32) -> u128 {
    (value << (128 - bits)) >> (128 - bits)
}

#[inline]
fn apply_signed(a: i128, op: Op, b: i128, bits: u32) -> Option<i128> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div(b),
        // `MIN % -1` overflows, although its result would fit.
        Op::Rem if b == -1 && a == i128::MIN >> (128 - bits) => None,
        Op::Rem => a.checked_rem(b),
        _ => apply_unsigned(a as u128, op, b as u128).map(|value| value as i128),
    }
}

#[inline]
fn apply_unsigned(a: u128, op: Op, b: u128) -> Option<u128> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div(b),
        Op::Rem => a.checked_rem(b),
        Op::BitAnd => Some(a & b),
        Op::BitOr => Some(a | b),
        Op::BitXor => Some(a ^ b),
        _ => None,
    }
}

#[inline]
fn apply_float(a: f64, op: Op, b: f64) -> Option<f64> {
    match op {
        Op::Add => Some(a + b),
        Op::Sub => Some(a - b),
        Op::Mul => Some(a * b),
        Op::Div => Some(a / b),
        Op::Rem => Some(a % b),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use core::any::type_name;

    use super::*;

    fn number<T>(value: T) -> Number {
        // SAFETY: the name is that of the value's type.
        unsafe { Number::read(type_name::<T>(), (&raw const value).cast()).unwrap() }
    }

    /// Compares every operator with the language's own, on pairs of these values.
    macro_rules! check_integers {
        ($($integer:ty),*) => {$(
            let (min, max) = (<$integer>::MIN, <$integer>::MAX);
            let minus_one: $integer = !0;
            let values = [min, min + 1, minus_one, 0, 1, 2, 3, 7, 8, 100, max / 2, max - 1, max];
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let amount = u32::try_from(b).ok();
                let expected = [
                    (Op::Add, a.checked_add(b)),
                    (Op::Sub, a.checked_sub(b)),
                    (Op::Mul, a.checked_mul(b)),
                    (Op::Div, a.checked_div(b)),
                    (Op::Rem, a.checked_rem(b)),
                    (Op::Shl, amount.and_then(|amount| a.checked_shl(amount))),
                    (Op::Shr, amount.and_then(|amount| a.checked_shr(amount))),
                    (Op::BitAnd, Some(a & b)),
                    (Op::BitOr, Some(a | b)),
                    (Op::BitXor, Some(a ^ b)),
                ];
                for (op, result) in expected {
                    assert_eq!(number(a).apply(op, number(b)), result.map(number), "{a} {op:?} {b}");
                }
                assert_eq!(number(a).order(number(b)), Some(a.cmp(&b)));
                assert_eq!(number(a).equals(1), a == 1);
            }
        )*};
    }

    macro_rules! check_floats {
        ($($float:ty),*) => {$(
            let values: [$float; 6] = [-2.5, 0.1, 1.0, 3.0, 1e-30, 1e30];
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let expected = [
                    (Op::Add, a + b),
                    (Op::Sub, a - b),
                    (Op::Mul, a * b),
                    (Op::Div, a / b),
                    (Op::Rem, a % b),
                ];
                for (op, result) in expected {
                    assert_eq!(number(a).apply(op, number(b)), Some(number(result)), "{a} {op:?} {b}");
                }
                assert_eq!(number(a).order(number(b)), a.partial_cmp(&b));
                assert_eq!(number(a).equals(1), a == 1.0);
            }
        )*};
    }

    #[test]
    #[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
    fn integers_of_every_width_compute_as_the_language_does() {
        check_integers!(
            i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        );
    }

    #[test]
    fn floats_compute_and_round_as_the_language_does() {
        check_floats!(f32, f64);
        assert_ne!(number(0.1f64), number(f64::from(0.1f32)));
    }
}
