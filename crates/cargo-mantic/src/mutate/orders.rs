//! Sets of the ways in which two values can compare.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use mantic_runtime::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Orders(u8);

impl Orders {
    pub(super) const NONE: Orders = Orders(0);
    pub(super) const LESS: Orders = Orders(0b0001);
    pub(super) const EQUAL: Orders = Orders(0b0010);
    pub(super) const GREATER: Orders = Orders(0b0100);
    /// The fourth bit is for values that have no order, as a NaN has none.
    pub(super) const ALL: Orders = Orders(0b1111);

    /// The orders in which the comparison `op` is true.
    pub(super) fn of(op: Op) -> Orders {
        match op {
            Op::Lt => Orders::LESS,
            Op::Le => Orders::LESS | Orders::EQUAL,
            Op::Gt => Orders::GREATER,
            Op::Ge => Orders::GREATER | Orders::EQUAL,
            Op::Ne => !Orders::EQUAL,
            _ => Orders::EQUAL,
        }
    }

    /// The same set, with the two values swapped.
    pub(super) fn reversed(self) -> Orders {
        Orders(self.0 & 0b1010 | (self.0 & 0b0001) << 2 | (self.0 & 0b0100) >> 2)
    }

    pub(super) fn overlaps(self, other: Orders) -> bool {
        self & other != Orders::NONE
    }

    /// The words that go between the two values. There are none for any order at all, or for none.
    pub(super) fn phrase(self) -> Option<&'static str> {
        let has = [Orders::LESS, Orders::EQUAL, Orders::GREATER].map(|it| self.overlaps(it));
        Some(match has {
            [true, false, false] => "is less than",
            [true, true, false] => "is at most",
            [false, true, false] => "equals",
            [false, true, true] => "is at least",
            [false, false, true] => "is greater than",
            [true, false, true] => "differs from",
            _ => return None,
        })
    }
}

impl From<Ordering> for Orders {
    fn from(ordering: Ordering) -> Orders {
        match ordering {
            Ordering::Less => Orders::LESS,
            Ordering::Equal => Orders::EQUAL,
            Ordering::Greater => Orders::GREATER,
        }
    }
}

impl BitAnd for Orders {
    type Output = Orders;

    fn bitand(self, other: Orders) -> Orders {
        Orders(self.0 & other.0)
    }
}

impl BitOr for Orders {
    type Output = Orders;

    fn bitor(self, other: Orders) -> Orders {
        Orders(self.0 | other.0)
    }
}

impl BitXor for Orders {
    type Output = Orders;

    fn bitxor(self, other: Orders) -> Orders {
        Orders(self.0 ^ other.0)
    }
}

impl Not for Orders {
    type Output = Orders;

    fn not(self) -> Orders {
        self ^ Orders::ALL
    }
}
