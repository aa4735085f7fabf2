//! The probes that compare a mutant's result with the original's, by computing both.

use core::any::type_name;
use core::mem::forget;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::probes::condition;
use crate::settled::wanting_evidence;
use crate::table::InfectionLevel;
use crate::values::{needs_no_evidence, operand, read};

/// The words in the names of types whose methods are the standard library's. Those have no effects.
const PLAIN_WORDS: &[&str] = &[
    "",
    "usize",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "isize",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "f32",
    "f64",
    "bool",
    "char",
    "str",
    "mut",
    "core",
    "alloc",
    "string",
    "String",
    "vec",
    "Vec",
    "option",
    "Option",
    "ops",
    "range",
    "Range",
    "RangeInclusive",
];

/// Whether to compute the results of the `count` mutants from `slot`, in order to compare them. That
/// could run the user's code unless the `operands` are plain, so a change is then assumed.
pub fn can_compare<T>(slot: u32, count: u32, _operands: &T) -> bool {
    !needs_no_evidence(slot, count) && wants_results(slot, count, type_name::<T>())
}

#[inline(never)]
fn wants_results(slot: u32, count: u32, operands: &'static str) -> bool {
    let Some(table) = wanting_evidence(slot, count) else {
        return false;
    };
    let is_plain = is_known_or_plain(operands);
    if !is_plain {
        table.mark_all(slot, count, InfectionLevel::Assumed);
    }
    is_plain
}

/// Like [`is_plain`], which would take most of the time of a loop that asks in each turn.
fn is_known_or_plain(type_name: &'static str) -> bool {
    /// Where the names that were plain lie, each as its address plus its length in the top byte.
    static KNOWN: [AtomicUsize; 61] = [const { AtomicUsize::new(0) }; 61];
    let Ok(length) = u8::try_from(type_name.len()) else {
        return is_plain(type_name);
    };
    let key = type_name.as_ptr() as usize ^ usize::from(length).rotate_right(8);
    let known = &KNOWN[key % KNOWN.len()];
    if known.load(Ordering::Relaxed) == key {
        return true;
    }
    let is_plain = is_plain(type_name);
    if is_plain {
        known.store(key, Ordering::Relaxed);
    }
    is_plain
}

fn is_plain(type_name: &str) -> bool {
    let mut words = type_name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.all(|word| PLAIN_WORDS.contains(&word) || word.parse::<usize>().is_ok())
}

/// Like `!=`, but a NaN is the same as itself, and `0.0` is not the same as `-0.0`.
pub fn differ<T: PartialEq>(original: &T, mutated: &T) -> bool {
    match (read(operand(original)), read(operand(mutated))) {
        (Some(original), Some(mutated)) => original != mutated,
        _ => original != mutated,
    }
}

/// Marks the mutant in this slot as infected, if a `?` leaves the function before [`Self::cancel`].
#[derive(Debug)]
pub struct EarlyExit(pub u32);

impl EarlyExit {
    pub fn cancel(self) {
        forget(self);
    }
}

impl Drop for EarlyExit {
    fn drop(&mut self) {
        condition(self.0, 1, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_with_a_part_of_the_users_is_not_plain() {
        assert!(is_plain(type_name::<(&&str, &[char; 2], Option<u8>)>()));
        assert!(!is_plain(type_name::<(&[EarlyExit], u8)>()));
        assert!(!is_plain(type_name::<fn(char) -> bool>()));
    }

    #[test]
    fn floats_are_compared_by_their_bits() {
        assert!(differ(&0.0, &-0.0) && !differ(&f32::NAN, &f32::NAN));
        assert!(differ(&"a", &"b") && !differ(&"a", &"a"));
    }
}
