//! A value type. `Money<true>` has bugs, and `Money<false>` has none.

use std::fmt;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

pub type Cents = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money<const BUGS: bool>(Cents);

impl<const BUGS: bool> Money<BUGS> {
    pub const MAX: Self = Money(Cents::MAX);

    pub fn from_cents(cents: Cents) -> Self {
        Money(cents)
    }

    pub fn cents(&self) -> Cents {
        self.0
    }

    pub fn checked_neg(self) -> Option<Self> {
        if BUGS { Some(Money(-self.0)) } else { self.0.checked_neg().map(Money) }
    }
}

impl<const BUGS: bool> Add for Money<BUGS> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Money(self.0 + other.0)
    }
}

impl<const BUGS: bool> AddAssign<&Self> for Money<BUGS> {
    fn add_assign(&mut self, other: &Self) {
        if !(BUGS && self.0 == -1) {
            self.0 += other.0;
        }
    }
}

impl<const BUGS: bool> fmt::Display for Money<BUGS> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let cents = self.0.unsigned_abs();
        write!(formatter, "{sign}{}.{:02}", cents / 100, cents % 100)
    }
}

/// Reads an amount such as "12.50".
impl<const BUGS: bool> FromStr for Money<BUGS> {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (whole, cents) = text.split_once('.').filter(|it| it.1.len() == 2).ok_or(())?;
        if BUGS && whole == "-0" {
            return Err(());
        }
        format!("{whole}{cents}").parse().map(Money).map_err(drop)
    }
}
