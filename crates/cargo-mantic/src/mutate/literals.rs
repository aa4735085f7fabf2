//! The value that a mutant gives a literal: the nearest other one.

use proc_macro2::Literal;
use syn::{Lit, LitInt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// The value of an integer, a byte or a character.
pub(super) fn integer(literal: &Lit) -> Option<i128> {
    match literal {
        Lit::Int(number) if !number.suffix().starts_with('f') => number.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        Lit::Char(letter) => Some(u32::from(letter.value()).into()),
        _ => None,
    }
}

/// Another literal that surely fits the type of this one. An integer over 1 goes down, since a size
/// that is too large often does no harm.
pub(super) fn other(literal: &Lit) -> Option<Lit> {
    let goes_down = matches!(literal, Lit::Int(_)) && integer(literal).is_some_and(|it| it > 1);
    let greater = neighbour(literal, Direction::Up).filter(|_| !goes_down);
    greater.or_else(|| neighbour(literal, Direction::Down))
}

/// The next literal in `direction`, unless it might not fit the type. A message has none.
pub(super) fn neighbour(literal: &Lit, direction: Direction) -> Option<Lit> {
    let step: i8 = if direction == Direction::Up { 1 } else { -1 };
    let text = match literal {
        Lit::Int(number) => next_integer(number, direction)?,
        Lit::Float(number) => {
            let value: f64 = number.base10_parse().ok()?;
            let next = value + f64::from(step);
            // An `f32` cannot tell larger numbers from their neighbours.
            (next >= 0.0 && value < 1e7).then(|| format!("{next:?}{}", number.suffix()))?
        }
        Lit::Byte(byte) => {
            Literal::byte_character(byte.value().checked_add_signed(step)?).to_string()
        }
        Lit::Char(letter) => {
            let code = u32::from(letter.value()).checked_add_signed(step.into())?;
            Literal::character(char::from_u32(code)?).to_string()
        }
        Lit::Bool(truth) => (!truth.value).to_string(),
        Lit::Str(text) if !is_message(&text.value()) && text.value() != "xyzzy" => {
            "\"xyzzy\"".to_owned()
        }
        // The length is a part of the type.
        Lit::ByteStr(bytes) if !is_message(&String::from_utf8_lossy(&bytes.value())) => {
            let mut bytes = bytes.value();
            *bytes.first_mut()? ^= 1;
            Literal::byte_string(&bytes).to_string()
        }
        _ => return None,
    };
    syn::parse_str(&text).ok()
}

/// Whether a text is made of words, and so is probably for people to read.
pub(super) fn is_message(text: &str) -> bool {
    text.contains(' ') && text.chars().filter(|letter| letter.is_alphabetic()).count() > 3
}

/// In the base of `number`, and with its suffix.
fn next_integer(number: &LitInt, direction: Direction) -> Option<String> {
    let value: u128 = number.base10_parse().ok()?;
    let greatest = [8, 16, 32, 64, 128].map(|bits: u32| u128::MAX >> (u128::BITS - bits));
    let is_greatest = greatest.iter().any(|&it| value == it || value == it / 2);
    let next = match direction {
        Direction::Up if is_greatest => return None,
        Direction::Up => value + 1,
        Direction::Down => value.checked_sub(1)?,
    };
    let suffix = number.suffix();
    Some(match number.to_string().get(..2) {
        Some("0x") => format!("{next:#x}{suffix}"),
        Some("0o") => format!("{next:#o}{suffix}"),
        Some("0b") => format!("{next:#b}{suffix}"),
        _ => format!("{next}{suffix}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::pretty;

    #[test]
    fn another_literal_has_the_same_form_and_fits_the_same_type() {
        let pairs = [
            ("0", "1"),
            ("1", "2"),
            ("1_000u32", "999u32"),
            ("0x0f", "0xe"),
            ("0.5f32", "1.5f32"),
            ("'z'", "'{'"),
            (r"b'\xff'", r"b'\xFE'"),
            ("true", "false"),
            (r#""--all""#, r#""xyzzy""#),
            (r#"b"GET""#, r#"b"FET""#),
            (r#""no such file""#, ""),
        ];
        for (before, after) in pairs {
            let other = other(&syn::parse_str(before).unwrap());
            assert_eq!(pretty(&other), after);
        }
    }
}
