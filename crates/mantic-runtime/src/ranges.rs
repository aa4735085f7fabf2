//! The probe that swaps `..` and `..=`. The two have different types, so it moves the end instead.

use core::ops::{Range, RangeInclusive, RangeTo};

use crate::probes::switch;

/// Passes on `range`, or for the mutant the range that the other operator would give.
pub fn range<R: OtherLimit>(slot: u32, range: R) -> R {
    range.chosen(switch(slot, 1))
}

pub trait OtherLimit: Sized {
    fn with_other_limit(self) -> Self;

    #[inline(always)]
    fn chosen(self, choice: u32) -> Self {
        match choice {
            0 => self,
            _ => self.with_other_limit(),
        }
    }
}

/// A type that a range can iterate over.
pub trait Step: Copy {
    fn after(self) -> Option<Self>;
    fn before(self) -> Option<Self>;
}

impl<T: Step> OtherLimit for Range<T> {
    fn with_other_limit(self) -> Self {
        self.start..self.end.after().unwrap_or(self.end)
    }
}

impl<T: Step> OtherLimit for RangeTo<T> {
    fn with_other_limit(self) -> Self {
        ..self.end.after().unwrap_or(self.end)
    }
}

impl<T: Step> OtherLimit for RangeInclusive<T> {
    fn with_other_limit(self) -> Self {
        let (start, end) = self.into_inner();
        match end.before() {
            Some(before) => start..=before,
            None => start.after().unwrap_or(start)..=end,
        }
    }
}

impl Step for char {
    fn after(self) -> Option<char> {
        (self..=char::MAX).nth(1)
    }

    fn before(self) -> Option<char> {
        (char::MIN..self).next_back()
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Step for $type {
            fn after(self) -> Option<Self> {
                self.checked_add(1)
            }

            fn before(self) -> Option<Self> {
                self.checked_sub(1)
            }
        }
    )*};
}

integers!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_end_gives_the_items_of_the_other_operator() {
        for (start, end) in (0..4u8).flat_map(|start| (0..4).map(move |end| (start, end))) {
            assert!((start..end).with_other_limit().eq(start..=end));
            assert!((start..=end).with_other_limit().eq(start..end));
        }
        assert!(('a'..='c').with_other_limit().eq('a'..'c'));
    }
}
