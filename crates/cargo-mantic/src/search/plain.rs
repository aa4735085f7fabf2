//! The types whose values are literals, and how a literal is written.

use mantic_calls::Value;
use mantic_discover::tuple;

use crate::api::{FLOATS, INTEGERS, Ty};

const MAX_ARRAY_LENGTH: usize = 256;
/// A number further from zero than this is not one that people use every day.
const EVERYDAY: u128 = 3000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Plain {
    Bool,
    Char,
    Ordering,
    Int(&'static str),
    Float(&'static str),
    Str,
    /// `String` or `Cow<str>`, with the code that makes one of a `&str`.
    String(&'static str),
    Slice(Box<Plain>),
    Vec(Box<Plain>),
    Array(Box<Plain>, usize),
    Option(Box<Plain>),
    Tuple(Vec<Plain>),
    Ref(Box<Plain>),
}

impl Plain {
    pub(crate) fn of(ty: &Ty) -> Option<Plain> {
        let boxed = |ty: &Ty| Plain::of(ty).map(Box::new);
        Some(match ty {
            Ty::Primitive(name) if name == "bool" => Plain::Bool,
            Ty::Primitive(name) if name == "char" => Plain::Char,
            Ty::Primitive(name) => {
                let integer = INTEGERS.into_iter().find(|it| it == name).map(Plain::Int);
                integer.or(FLOATS.into_iter().find(|it| it == name).map(Plain::Float))?
            }
            Ty::Ref(inner) => match &**inner {
                Ty::Slice(item) => Plain::Slice(boxed(item)?),
                _ if inner.is_primitive(&["str"]) => Plain::Str,
                _ => Plain::Ref(boxed(inner)?),
            },
            Ty::Array(item, length) => {
                let length = length
                    .code()?
                    .parse()
                    .ok()
                    .filter(|it| *it <= MAX_ARRAY_LENGTH)?;
                Plain::Array(boxed(item)?, length)
            }
            Ty::Tuple(fields) if fields.len() <= 4 => {
                Plain::Tuple(fields.iter().map(Plain::of).collect::<Option<_>>()?)
            }
            _ => match ty.in_std()? {
                ("String", _) => Plain::String(".to_string()"),
                ("Cow", [text]) if text.is_primitive(&["str"]) => Plain::String(".into()"),
                ("Vec", [item]) => Plain::Vec(boxed(item)?),
                ("Option", [inner]) => Plain::Option(boxed(inner)?),
                _ if ty.code()? == "std::cmp::Ordering" => Plain::Ordering,
                _ => return None,
            },
        })
    }

    /// The least and the greatest value of an integer type that a [`Value`] can hold.
    pub(super) fn ends(name: &str) -> (i128, i128) {
        let bits = name[1..].parse().unwrap_or(usize::BITS);
        match name.starts_with('i') {
            true => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
            false => (0, i128::MAX >> 127_u32.saturating_sub(bits)),
        }
    }

    /// The type behind any number of references.
    pub(crate) fn peeled(&self) -> &Plain {
        match self {
            Plain::Ref(inner) => inner.peeled(),
            other => other,
        }
    }

    /// The type of the item at `position`, for a type whose values are lists.
    pub(super) fn part(&self, position: usize) -> Option<&Plain> {
        match self.peeled() {
            Plain::Slice(item) | Plain::Vec(item) | Plain::Array(item, _) | Plain::Option(item) => {
                Some(item)
            }
            Plain::Tuple(fields) => fields.get(position),
            _ => None,
        }
    }

    /// The type of the items, if there can be any number of them.
    pub(super) fn item(&self) -> Option<&Plain> {
        match self.peeled() {
            Plain::Slice(item) | Plain::Vec(item) => Some(item),
            _ => None,
        }
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.peeled(), Plain::Str | Plain::String(_))
    }

    pub(crate) fn is_bytes(&self) -> bool {
        matches!(self.peeled(), Plain::Slice(item) | Plain::Vec(item) | Plain::Array(item, _) if **item == Plain::Int("u8"))
    }

    pub(crate) fn has_float(&self) -> bool {
        matches!(self.peeled(), Plain::Float(_))
            || (0..4).filter_map(|at| self.part(at)).any(Plain::has_float)
    }

    pub(super) fn simplest(&self) -> Value {
        match self.peeled() {
            Plain::Char => Value::Int('a' as i128),
            Plain::Float(_) => Value::float(0.0),
            Plain::Str | Plain::String(_) => Value::Text(String::new()),
            Plain::Slice(_) | Plain::Vec(_) | Plain::Option(_) => Value::UNIT,
            Plain::Array(item, length) => Value::List(vec![item.simplest(); *length]),
            Plain::Tuple(fields) => Value::List(fields.iter().map(Plain::simplest).collect()),
            _ => Value::Int(0),
        }
    }

    /// Whether no number in `value` is huge, tiny or not finite, be it in a string.
    pub(crate) fn is_everyday(&self, value: &Value) -> bool {
        match value {
            Value::Int(number) => {
                *self.peeled() == Plain::Char || number.unsigned_abs() <= EVERYDAY
            }
            Value::Float(bits) => {
                let size = f64::from_bits(*bits).abs();
                size == 0.0 || (1.0 / EVERYDAY as f64..=EVERYDAY as f64).contains(&size)
            }
            Value::Text(text) => text
                .split(|it: char| !it.is_ascii_digit())
                .all(|it| it.len() <= 4),
            Value::List(items) => self
                .parts(items)
                .all(|(plain, item)| plain.is_everyday(item)),
        }
    }

    /// How hard `value` is to read. Shrinking lowers this.
    pub(crate) fn cost(&self, value: &Value) -> usize {
        let letter = |letter: char| match letter {
            'a' | '0' | '1' => 8,
            'b' | 'c' | '2' | 'A' => 9,
            _ if letter.is_ascii_alphanumeric() => 10,
            ' '..='~' => 11,
            '\n' | 'é' => 14,
            'α'..='ω' => 15,
            _ => 18,
        };
        let digits = |text: String| -> usize {
            text.bytes()
                .map(|it| {
                    if it == b'0' {
                        5
                    } else {
                        6 + usize::from(it % 16) / 2
                    }
                })
                .sum()
        };
        match (self.peeled(), value) {
            (Plain::Char, Value::Int(code)) => {
                letter(char::from_u32(*code as u32).unwrap_or_default())
            }
            (Plain::Int(name), Value::Int(number)) if limit_name(name, *number).is_some() => 30,
            (_, Value::Int(number)) => digits(number.to_string()) + usize::from(*number % 2 != 0),
            (plain, Value::Float(_)) => {
                2 + digits(plain.code(value, false)) + 30 * usize::from(!plain.is_everyday(value))
            }
            (_, Value::Text(text)) if let Some((only, count)) = repetition(text) => {
                150 + letter(only) + count / 4
            }
            (_, Value::Text(text)) => text.chars().map(letter).sum(),
            (_, Value::List(items)) if self.is_bytes() => items
                .iter()
                .map(|it| {
                    if let Value::Int(byte) = it {
                        letter(char::from(*byte as u8))
                    } else {
                        0
                    }
                })
                .sum(),
            (_, Value::List(items)) => self
                .parts(items)
                .map(|(plain, it)| 4 + plain.cost(it))
                .sum(),
        }
    }

    fn parts<'a>(&'a self, items: &'a [Value]) -> impl Iterator<Item = (&'a Plain, &'a Value)> {
        items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((self.part(at)?, item)))
    }

    /// An expression of this type. With `is_typed`, it needs no help from where it stands.
    pub(crate) fn code(&self, value: &Value, is_typed: bool) -> String {
        let items = || {
            let parts = self.parts(value.items()).enumerate();
            let is_tuple = matches!(self, Plain::Tuple(_));
            Vec::from_iter(
                parts
                    .map(|(at, (plain, item))| plain.code(item, is_typed && (at == 0 || is_tuple))),
            )
        };
        let list = || match &items()[..] {
            [first, rest @ ..]
                if rest.len() > 3 && rest.iter().all(|it| it == first) && !first.contains('"') =>
            {
                format!("[{first}; {}]", rest.len() + 1)
            }
            all => format!("[{}]", all.join(", ")),
        };
        let is_typed_and_empty = is_typed && value.items().is_empty();
        match (self, value) {
            (Plain::Ref(inner), _) => {
                match byte_string(inner, value).filter(|_| matches!(**inner, Plain::Array(..))) {
                    Some(bytes) => bytes,
                    None => format!("&{}", inner.code(value, is_typed)),
                }
            }
            (Plain::Bool, Value::Int(number)) => (*number != 0).to_string(),
            (Plain::Char, Value::Int(code)) => {
                format!("{:?}", char::from_u32(*code as u32).unwrap_or_default())
            }
            (Plain::Ordering, Value::Int(number)) => {
                format!("std::cmp::Ordering::{:?}", number.cmp(&0))
            }
            (Plain::Int(name), Value::Int(number)) => integer_code(name, *number, is_typed),
            (Plain::Float(name), Value::Float(bits)) => {
                float_code(name, f64::from_bits(*bits), is_typed)
            }
            (Plain::Str, Value::Text(text)) if let Some((only, count)) = repetition(text) => {
                format!("&{:?}.repeat({count})", only.to_string())
            }
            (Plain::Str, Value::Text(text)) => string_literal(text),
            (Plain::String(".into()"), Value::Text(text)) if is_typed => {
                format!("std::borrow::Cow::from({})", string_literal(text))
            }
            (Plain::String(".to_string()"), Value::Text(text)) if text.is_empty() => {
                "String::new()".to_owned()
            }
            (Plain::String(convert), Value::Text(text)) => string_literal(text) + convert,
            (Plain::Slice(item), _) => match (byte_string(self, value), is_typed) {
                (Some(bytes), false) => bytes,
                (Some(bytes), true) => format!("{bytes}.as_slice()"),
                (None, true) if is_typed_and_empty => format!("<&[{}]>::default()", item.name()),
                (None, true) => format!("{}.as_slice()", list()),
                (None, false) => format!("&{}", list()),
            },
            (Plain::Vec(item), _) if is_typed_and_empty => format!("Vec::<{}>::new()", item.name()),
            (Plain::Vec(_), _) => {
                match byte_string(self, value).filter(|_| !value.items().is_empty()) {
                    Some(bytes) => format!("{bytes}.to_vec()"),
                    None => format!("vec!{}", list()),
                }
            }
            (Plain::Array(..), _) => list(),
            (Plain::Option(inner), _) if is_typed_and_empty => format!("None::<{}>", inner.name()),
            (Plain::Option(_), _) => items()
                .pop()
                .map_or("None".to_owned(), |it| format!("Some({it})")),
            _ => tuple(items()),
        }
    }

    /// What a value of this type can be compared with, which may be shorter than its own code.
    pub(crate) fn expected_code(&self, value: &Value) -> String {
        match (self.peeled(), value) {
            (_, Value::Text(text)) if let Some((only, count)) = repetition(text) => {
                format!("{:?}.repeat({count})", only.to_string())
            }
            (_, Value::Text(text)) => string_literal(text),
            (Plain::Slice(item) | Plain::Vec(item), _) => {
                byte_string(self, value).unwrap_or_else(|| {
                    let item = if item.is_text() { &Plain::Str } else { item };
                    Plain::Array(Box::new(item.clone()), 0).code(value, false)
                })
            }
            _ => self.code(value, false),
        }
    }

    fn name(&self) -> String {
        match self {
            Plain::Bool => "bool".to_owned(),
            Plain::Char => "char".to_owned(),
            Plain::Ordering => "std::cmp::Ordering".to_owned(),
            Plain::Int(name) | Plain::Float(name) => (*name).to_owned(),
            Plain::Str => "&str".to_owned(),
            Plain::String(".into()") => "std::borrow::Cow<str>".to_owned(),
            Plain::String(_) => "String".to_owned(),
            Plain::Slice(item) => format!("&[{}]", item.name()),
            Plain::Vec(item) => format!("Vec<{}>", item.name()),
            Plain::Array(item, length) => format!("[{}; {length}]", item.name()),
            Plain::Option(inner) => format!("Option<{}>", inner.name()),
            Plain::Tuple(fields) => tuple(fields.iter().map(Plain::name)),
            Plain::Ref(inner) => format!("&{}", inner.name()),
        }
    }
}

/// Clippy takes a `\0` before a digit for an octal escape.
fn string_literal(text: &str) -> String {
    let mut parts = text.split('\0').map(|part| format!("{part:?}"));
    let first = parts.next().unwrap_or_default();
    parts.fold(first, |literal, part| {
        let nul = if part[1..].starts_with(|it: char| it.is_ascii_digit()) {
            "\\x00"
        } else {
            "\\0"
        };
        [&literal[..literal.len() - 1], nul, &part[1..]].concat()
    })
}

/// Whether two values differ at most by the rounding of their floating-point numbers.
pub(crate) fn are_close(left: &Value, right: &Value) -> bool {
    const TOLERANCE: f64 = 1e-6;
    match (left, right) {
        _ if left == right => true,
        (Value::Float(left), Value::Float(right)) => {
            let (left, right) = (f64::from_bits(*left), f64::from_bits(*right));
            let distance = (left - right).abs();
            distance.is_finite() && distance <= TOLERANCE * left.abs().max(right.abs()).max(1e-3)
        }
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| are_close(left, right))
        }
        _ => false,
    }
}

/// The letter and its count, if `text` is long and has no other letter.
fn repetition(text: &str) -> Option<(char, usize)> {
    let (first, count) = (text.chars().next()?, text.chars().count());
    (count > 24 && text.chars().all(|it| it == first)).then_some((first, count))
}

/// Such as `b"abc"`, for bytes that are mostly text.
fn byte_string(plain: &Plain, value: &Value) -> Option<String> {
    let byte = |item: &Value| {
        if let Value::Int(number) = item {
            u8::try_from(*number).ok()
        } else {
            None
        }
    };
    let bytes: Vec<u8> = value
        .items()
        .iter()
        .map(byte)
        .collect::<Option<_>>()
        .filter(|_| plain.is_bytes())?;
    let letters = bytes
        .iter()
        .filter(|it| it.is_ascii_graphic() || it.is_ascii_whitespace())
        .count();
    (3 * letters >= 2 * bytes.len())
        .then(|| format!("b\"{}\"", bytes.escape_ascii()).replace("\\'", "'"))
}

fn limit_name(name: &str, number: i128) -> Option<&'static str> {
    match Plain::ends(name) {
        _ if name == "u128" => (number == -1).then_some("MAX"),
        (least, _) if number == least && least < 0 => Some("MIN"),
        (_, greatest) if number == greatest && name != "u8" => Some("MAX"),
        _ => None,
    }
}

fn integer_code(name: &str, number: i128, is_typed: bool) -> String {
    if let Some(limit) = limit_name(name, number) {
        return format!("{name}::{limit}");
    }
    let (sign, size) = match name {
        "u128" => ("", number as u128),
        _ => (if number < 0 { "-" } else { "" }, number.unsigned_abs()),
    };
    let mut digits = size.to_string();
    if digits.len() > 4 {
        for at in (1..digits.len()).rev().skip(2).step_by(3) {
            digits.insert(at, '_');
        }
    }
    let suffix = if is_typed {
        format!("_{name}")
    } else {
        String::new()
    };
    format!("{sign}{digits}{suffix}")
}

fn float_code(name: &str, number: f64, is_typed: bool) -> String {
    let suffix = if is_typed {
        format!("_{name}")
    } else {
        String::new()
    };
    match if name == "f32" {
        f64::from(number as f32)
    } else {
        number
    } {
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        _ if number.is_nan() => format!("{name}::NAN"),
        _ if name == "f32" => format!("{:?}{suffix}", number as f32),
        _ => format!("{number:?}{suffix}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(bytes: &[u8]) -> Value {
        Value::List(bytes.iter().map(|&it| Value::Int(it.into())).collect())
    }

    #[test]
    fn a_literal_is_written_as_a_person_would_and_its_text_stays_text() {
        let slice = Plain::Slice(Box::new(Plain::Int("u8")));
        assert_eq!(slice.code(&bytes(b"it's \"\n"), false), r#"b"it's \"\n""#);
        assert_eq!(slice.code(&bytes(br"\'"), false), r#"b"\\'""#);
        assert_eq!(
            slice.code(&bytes(&[0, 200]), true),
            "[0_u8, 200].as_slice()"
        );
        assert_eq!(
            Plain::Str.code(&Value::Text("\"$0\\".into()), false),
            r#""\"$0\\""#
        );
        assert_eq!(
            Plain::Int("i64").code(&Value::Int(-1234567), true),
            "-1_234_567_i64"
        );
        assert_eq!(Plain::Int("u128").code(&Value::Int(-1), false), "u128::MAX");
        assert_eq!(Plain::Float("f32").code(&Value::float(0.1), false), "0.1");
    }

    #[test]
    fn rounding_is_no_difference_and_an_infinity_is_one() {
        assert!(are_close(&Value::float(0.1 + 0.2), &Value::float(0.3)));
        assert!(are_close(&Value::float(f64::NAN), &Value::float(-f64::NAN)));
        assert!(!are_close(&Value::float(f64::INFINITY), &Value::float(1.0)));
        assert!(!are_close(&Value::float(0.5), &Value::float(0.501)));
    }
}
