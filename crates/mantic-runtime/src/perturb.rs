//! The probes that corrupt a value where it is stored or returned.
//!
//! Which faults a value can have depends on its type, and only the compiler knows that. So a site
//! is first compiled with [`reveal`], whose error names the type, and then with [`value`].

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::ops::{Add, Sub};
use std::string::String;
use std::vec::Vec;

use crate::probes::enter;
use crate::table::{InfectionLevel, Table};

/// How the errors of [`reveal`] begin. The site's first slot follows, and then any type.
pub const TYPE_ERROR_PREFIX: &str = "mantic site ";

/// The slots that each site takes, which is the most faults that any type has.
pub const SLOTS: u32 = 5;

/// A type whose values can be corrupted. Its faults are numbered from 0, in the order of their
/// slots.
pub trait Value: Sized {
    /// How many faults the type has.
    const FAULTS: u32;

    fn is_changed_by(&self, fault: u32) -> bool;

    fn with(self, fault: u32) -> Self;
}

/// [`Value`] again, with the site in its name. A literal's type is not chosen by it, since there
/// are several to choose from, so the compiler waits until it knows the type.
#[diagnostic::on_unimplemented(message = "mantic site {SLOT}")]
pub trait Known<const SLOT: u32> {
    type Itself;
}

/// No type has this trait.
#[diagnostic::on_unimplemented(message = "mantic site {SLOT} {Self}")]
pub trait Revealed<const SLOT: u32> {}

/// Never compiles.
pub fn reveal<const SLOT: u32, T>(value: T) -> T
where
    T: Known<SLOT, Itself: Revealed<SLOT>>,
{
    value
}

/// Passes on `value`, with the active mutant's fault if that is one of this site's.
pub fn value<T: Value>(slot: u32, value: T) -> T {
    let choice = enter(slot, T::FAULTS);
    if let Some(table) = Table::recording(slot) {
        for fault in (0..T::FAULTS).filter(|&fault| value.is_changed_by(fault)) {
            table.mark(slot + fault, InfectionLevel::Observed);
        }
    }
    match choice.checked_sub(1) {
        Some(fault) => value.with(fault),
        None => value,
    }
}

/// The second fault of a sequence. This fault needs `Clone`, so it gets its own match arm, which
/// can fail to compile alone.
pub trait Repeat {
    fn with_last_repeated(self) -> Self;
}

impl<T: Clone> Repeat for Vec<T> {
    fn with_last_repeated(mut self) -> Self {
        self.extend(self.last().cloned());
        self
    }
}

impl<T: Clone> Repeat for VecDeque<T> {
    fn with_last_repeated(mut self) -> Self {
        self.extend(self.back().cloned());
        self
    }
}

macro_rules! known {
    ($(<$($parameter:ident),*> $type:ty),*) => {$(
        impl<$($parameter,)* const SLOT: u32> Known<SLOT> for $type {
            type Itself = Self;
        }
    )*};
}

known!(
    <> bool, <> String, <> &str, <T> Option<T>, <T> &[T], <T> Vec<T>, <T> VecDeque<T>,
    <T> BinaryHeap<T>, <T> BTreeSet<T>, <K, V> BTreeMap<K, V>, <T, S> HashSet<T, S>,
    <K, V, S> HashMap<K, V, S>
);

/// The faults are: one more, one less, zero, the least value and the greatest.
macro_rules! numbers {
    ($one:literal, $add:ident, $subtract:ident: $($type:ty),*) => {$(
        known!(<> $type);

        impl Value for $type {
            const FAULTS: u32 = SLOTS;

            fn is_changed_by(&self, fault: u32) -> bool {
                self.with(fault).to_ne_bytes() != self.to_ne_bytes()
            }

            fn with(self, fault: u32) -> Self {
                match fault {
                    0 => self.$add($one),
                    1 => self.$subtract($one),
                    2 => Self::default(),
                    3 => Self::MIN,
                    _ => Self::MAX,
                }
            }
        }
    )*};
}

numbers!(1, saturating_add, saturating_sub: u8, u16, u32, u64, u128, usize);
numbers!(1, saturating_add, saturating_sub: i8, i16, i32, i64, i128, isize);
numbers!(1.0, add, sub: f32, f64);

impl Value for bool {
    const FAULTS: u32 = 1;

    fn is_changed_by(&self, _: u32) -> bool {
        true
    }

    fn with(self, _: u32) -> Self {
        !self
    }
}

impl<T> Value for Option<T> {
    const FAULTS: u32 = 1;

    fn is_changed_by(&self, _: u32) -> bool {
        self.is_some()
    }

    fn with(self, _: u32) -> Self {
        None
    }
}

/// For the types that no fault changes while they are empty.
macro_rules! container {
    (impl<$($parameter:ident $(: $bound:ident)?),*> $type:ty, $faults:literal, $with:expr) => {
        impl<$($parameter $(: $bound)?),*> Value for $type {
            const FAULTS: u32 = $faults;

            fn is_changed_by(&self, _: u32) -> bool {
                !self.is_empty()
            }

            fn with(mut self, fault: u32) -> Self {
                let with: fn(&mut Self, u32) = $with;
                with(&mut self, fault);
                self
            }
        }
    };
}

container!(impl<> String, 2, |text, fault| text.truncate(kept_length(text, fault)));
container!(impl<> &str, 2, |text, fault| *text = &text[..kept_length(text, fault)]);
container!(impl<T> &[T], 1, |items, _| *items = &items[..items.len().saturating_sub(1)]);
container!(impl<T> Vec<T>, 2, |items, fault| items.truncate(kept_count(items.len(), fault)));
container!(impl<T> VecDeque<T>, 2, |items, fault| items.truncate(kept_count(items.len(), fault)));
container!(impl<T: Ord> BinaryHeap<T>, 1, |items, _| drop(items.pop()));
container!(impl<T: Ord> BTreeSet<T>, 1, |items, _| drop(items.pop_last()));
container!(impl<K: Ord, V> BTreeMap<K, V>, 1, |items, _| drop(items.pop_last()));
container!(impl<T, S> HashSet<T, S>, 1, |items, _| drop(items.extract_if(|_| true).next()));
container!(impl<K, V, S> HashMap<K, V, S>, 1, |items, _| drop(items.extract_if(|_, _| true).next()));

/// A text is emptied, or loses its last character.
fn kept_length(text: &str, fault: u32) -> usize {
    match (fault, text.char_indices().next_back()) {
        (1, Some((last, _))) => last,
        _ => 0,
    }
}

/// A sequence loses its last element. Its other fault is [`Repeat`].
fn kept_count(length: usize, fault: u32) -> usize {
    match fault {
        0 => length.saturating_sub(1),
        _ => length,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults<T: Value + Clone>(value: T) -> Vec<Option<T>> {
        let changed = |fault: u32| {
            value
                .is_changed_by(fault)
                .then(|| value.clone().with(fault))
        };
        (0..T::FAULTS).map(changed).collect()
    }

    #[test]
    fn a_step_stops_at_the_end_of_the_type() {
        assert_eq!(faults(0u8), [Some(1), None, None, None, Some(255)]);
        let expected = [None, Some(126), Some(0), Some(-128), None];
        assert_eq!(faults(127i8), expected);
    }

    #[test]
    fn a_text_is_cut_between_characters() {
        assert_eq!(faults("naïvé"), [Some(""), Some("naïv")]);
        assert_eq!(faults(String::new()), [None, None]);
    }
}
