//! The types of arguments and of observations, as far as discovery tells them apart.

use mantic_core::engine::script::{fill, tuple};
use mantic_core::engine::{Distribution, Domain, Value};

/// The type of an argument or a result. The variants up to `Tuple` are *plain*: each stands for
/// exactly one Rust type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// The integer type of this name.
    Int(&'static str),
    /// The floating-point type of this name.
    Float(&'static str),
    /// `String`.
    Text,
    /// `Vec`.
    List(&'static Shape),
    /// An array.
    Array(&'static Shape, usize),
    /// `Option`.
    Option(&'static Shape),
    /// A tuple.
    Tuple(&'static [Shape]),
    /// `start..end`, or with `true`, `start..=end`.
    Range(&'static Shape, bool),
    /// A pair of `Bound`s.
    Bounds(&'static Shape),
    /// A small number from which a predicate is made: it holds for all but the number's multiples.
    Divisor,
    /// A few steps of an iterator.
    Steps,
    /// A value that is written in one of these ways.
    Templates(&'static [Template]),
    /// An object of the type.
    Object,
}

/// An expression, such as an enum's variant, in which `$0` stands for the first field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Template(pub &'static str, pub &'static [Shape]);

impl Shape {
    pub const UNIT: Shape = Shape::Tuple(&[]);
    pub(crate) const SIZE: Shape = Shape::Int("usize");
    pub(crate) const WIDEST: Shape = Shape::Int("i128");

    /// Leaking keeps `Shape` a `Copy` type that generated code can write as a constant. Shapes are
    /// few, and are needed until the process ends.
    pub fn leak(self) -> &'static Shape {
        Box::leak(Box::new(self))
    }

    pub fn list(self) -> Shape {
        Shape::List(self.leak())
    }

    pub fn optional(self) -> Shape {
        Shape::Option(self.leak())
    }

    /// Whether this is an object, or an `Option` of one.
    pub fn holds_object(self) -> bool {
        matches!(self, Shape::Object | Shape::Option(Shape::Object))
    }

    /// Whether this shape, or the shape of any of its items, fields or ends, passes the test.
    pub fn any(self, test: fn(Shape) -> bool) -> bool {
        test(self)
            || match self {
                Shape::List(item) | Shape::Array(item, _) | Shape::Option(item) => item.any(test),
                Shape::Range(end, _) | Shape::Bounds(end) => end.any(test),
                Shape::Tuple(fields) => fields.iter().any(|field| field.any(test)),
                _ => false,
            }
    }

    pub(crate) fn is_plain(self) -> bool {
        let is_argument_only = |it| matches!(it, Shape::Range(..) | Shape::Divisor | Shape::Steps);
        self.has_one_type() && !self.any(is_argument_only)
    }

    /// Whether [`name`](Self::name) is the Rust type of every value of this shape.
    pub fn has_one_type(self) -> bool {
        !self.any(|it| matches!(it, Shape::Bounds(_) | Shape::Templates(_) | Shape::Object))
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Shape::Int(_))
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self, Shape::List(_))
    }

    /// The values of this shape, with no integer further from zero than `limit`.
    pub(crate) fn domain(self, limit: i128) -> Domain {
        let all =
            |shapes: &[Shape]| Domain::Tuple(shapes.iter().map(|it| it.domain(limit)).collect());
        match self {
            Shape::Bool => Domain::choice(2),
            Shape::Char => Domain::Int(0, char::MAX as i128, Distribution::Letter),
            Shape::Int(name) => {
                let (min, max) = ends(name);
                let distribution = match name {
                    "usize" => Distribution::Size,
                    _ => Distribution::Number,
                };
                Domain::Int(min.max(-limit - 1), max.min(limit), distribution)
            }
            Shape::Float(_) => Domain::Float(None),
            Shape::Text => Domain::Text,
            Shape::List(item) => Domain::List(Box::new(item.domain(limit))),
            Shape::Array(item, len) => all(&vec![*item; len]),
            Shape::Option(item) => Domain::OneOf(vec![all(&[]), item.domain(limit)]),
            Shape::Tuple(fields) => all(fields),
            Shape::Range(end, _) => Domain::Span(Box::new(end.domain(limit))),
            Shape::Bounds(end) => {
                // An unbounded range of positions stops at the length, but one of keys may be huge.
                let is_huge =
                    matches!(end, Shape::Int(name) if *name != "usize" && ends(name).1 > limit);
                let kinds = BOUNDS.iter().filter(|kind| kind.2.is_some() || !is_huge);
                Domain::OneOf(vec![
                    Domain::Span(Box::new(end.domain(limit)));
                    kinds.count()
                ])
            }
            Shape::Divisor => Domain::Int(1, 5, Distribution::Choice),
            Shape::Steps => Domain::Int(0, 300, Distribution::Size),
            Shape::Templates(forms) => {
                Domain::OneOf(forms.iter().map(|form| all(form.1)).collect())
            }
            Shape::Object => Domain::State,
        }
    }

    /// An expression for a value that is no object.
    pub(crate) fn code(self, value: &Value) -> String {
        let each = |shapes: &mut dyn Iterator<Item = Shape>, parts: &[Value]| -> Vec<String> {
            shapes.zip(parts).map(|(it, part)| it.code(part)).collect()
        };
        let items = |item: &Shape, list: &Value| each(&mut std::iter::repeat(*item), list.parts());
        match (self, value) {
            (Shape::Bool, Value::Int(number)) => (*number == 1).to_string(),
            (Shape::Char, Value::Int(code)) => {
                format!("{:?}", char::from_u32(*code as u32).unwrap_or_default())
            }
            (Shape::Int(name), Value::Int(number)) => match ends(name) {
                (min, _) if *number == min && min < 0 => format!("{name}::MIN"),
                (_, max) if *number == max && name != "u128" => format!("{name}::MAX"),
                _ => format!("{number}_{name}"),
            },
            (Shape::Divisor | Shape::Steps, Value::Int(number)) => format!("{number}_usize"),
            (Shape::Float(name), Value::Float(number)) => float_code(name, *number),
            (Shape::Text, Value::Text(text)) => text_code(text),
            (Shape::List(item), _) if value.parts().is_empty() && item.is_plain() => {
                format!("Vec::<{}>::new()", item.name())
            }
            (Shape::List(item), _) => match &items(item, value)[..] {
                [first, rest @ ..] if rest.len() > 3 && rest.iter().all(|it| it == first) => {
                    format!("vec![{first}; {}]", rest.len() + 1)
                }
                all => format!("vec![{}]", all.join(", ")),
            },
            (Shape::Array(item, _), _) => format!("[{}]", items(item, value).join(", ")),
            (Shape::Option(item), Value::Variant(1, content)) => {
                format!("Some({})", item.code(content))
            }
            (Shape::Option(item), _) if item.is_plain() => format!("None::<{}>", item.name()),
            (Shape::Option(_), _) => "None".into(),
            (Shape::Tuple(fields), _) => tuple(each(&mut fields.iter().copied(), value.parts())),
            (Shape::Range(end, false), _) => fill("($0..$1)", "", &items(end, value)),
            (Shape::Range(end, true), _) => fill("($0..=$1)", "", &items(end, value)),
            (Shape::Bounds(end), Value::Variant(kind, ends)) => {
                let bound = format!("std::ops::Bound::<{}>", end.name());
                fill(
                    &BOUNDS[*kind].0.replace("Bound", &bound),
                    "",
                    &items(end, ends),
                )
            }
            (Shape::Templates(forms), Value::Variant(position, fields)) => {
                let Template(code, shapes) = forms[*position];
                fill(code, "", &each(&mut shapes.iter().copied(), fields.parts()))
            }
            _ => "Default::default()".into(),
        }
    }

    /// The Rust type of a plain shape.
    pub fn name(self) -> String {
        match self {
            Shape::Bool => "bool".into(),
            Shape::Char => "char".into(),
            Shape::Int(name) | Shape::Float(name) => name.into(),
            Shape::Text => "String".into(),
            Shape::List(item) => format!("Vec<{}>", item.name()),
            Shape::Array(item, len) => format!("[{}; {len}]", item.name()),
            Shape::Option(item) => format!("Option<{}>", item.name()),
            Shape::Tuple(fields) => tuple(fields.iter().map(|it| it.name())),
            Shape::Range(end, false) => format!("std::ops::Range<{}>", end.name()),
            Shape::Range(end, true) => format!("std::ops::RangeInclusive<{}>", end.name()),
            Shape::Bounds(end) => format!("std::ops::Range<{}>", end.name()),
            Shape::Divisor | Shape::Steps => "usize".into(),
            Shape::Templates(_) => "_".into(),
            Shape::Object => "Self".into(),
        }
    }
}

/// The kinds of a pair of bounds: the code, and whether each end is included, excluded or absent.
pub const BOUNDS: [(&str, Option<bool>, Option<bool>); 7] = [
    (
        "(Bound::Included($0), Bound::Excluded($1))",
        Some(true),
        Some(false),
    ),
    (
        "(Bound::Included($0), Bound::Included($1))",
        Some(true),
        Some(true),
    ),
    ("(Bound::Unbounded, Bound::Excluded($1))", None, Some(false)),
    ("(Bound::Unbounded, Bound::Included($1))", None, Some(true)),
    (
        "(Bound::Excluded($0), Bound::Included($1))",
        Some(false),
        Some(true),
    ),
    ("(Bound::Included($0), Bound::Unbounded)", Some(true), None),
    ("(Bound::Unbounded, Bound::Unbounded)", None, None),
];

/// The least and greatest value of an integer type that a `Value` can hold.
pub(crate) fn ends(name: &str) -> (i128, i128) {
    let bits = name[1..].parse().unwrap_or(usize::BITS);
    match name.starts_with('i') {
        true => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
        false => (0, i128::MAX >> 127_u32.saturating_sub(bits)),
    }
}

fn float_code(name: &str, number: f64) -> String {
    let number = if name == "f32" {
        f64::from(number as f32)
    } else {
        number
    };
    match number {
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        _ if name == "f32" => format!("{:?}_f32", number as f32),
        _ => format!("{number:?}_f64"),
    }
}

fn text_code(text: &str) -> String {
    let repeats = |len: &usize| {
        let piece = text.get(..*len);
        piece.is_some_and(|piece| piece.repeat(text.len() / len) == text)
    };
    match (1..=16).find(repeats).filter(|_| text.len() > 32) {
        Some(len) => format!("{:?}.repeat({})", &text[..len], text.len() / len),
        None => format!("String::from({text:?})"),
    }
}
