//! The types of arguments and observations, as the library's `Shape` has them.

use crate::discover::api::tuple;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::discover) enum Shape {
    Bool,
    Char,
    Int(String),
    Float(String),
    Text,
    List(Box<Shape>),
    Array(Box<Shape>, usize),
    Option(Box<Shape>),
    Tuple(Vec<Shape>),
    /// With `true`, the end is included.
    Range(Box<Shape>, bool),
    Bounds(Box<Shape>),
    Divisor,
    Steps,
    /// Expressions, each with the shapes of its `$0`, `$1` and so on.
    Templates(Vec<(String, Vec<Shape>)>),
    Object,
}

impl Shape {
    pub(in crate::discover) const UNIT: Shape = Shape::Tuple(Vec::new());

    pub(super) fn primitive(name: &str) -> Option<Shape> {
        let is_sized = |sizes: &[&str]| name.get(1..).is_some_and(|size| sizes.contains(&size));
        match name.chars().next()? {
            _ if name == "bool" => Some(Shape::Bool),
            _ if name == "char" => Some(Shape::Char),
            'f' if is_sized(&["32", "64"]) => Some(Shape::Float(name.to_owned())),
            'i' | 'u' if is_sized(&["8", "16", "32", "64", "128", "size"]) => {
                Some(Shape::Int(name.to_owned()))
            }
            _ => None,
        }
    }

    pub(super) fn list(self) -> Shape {
        Shape::List(Box::new(self))
    }

    pub(super) fn optional(self) -> Shape {
        Shape::Option(Box::new(self))
    }

    pub(super) fn form(code: impl Into<String>, fields: Vec<Shape>) -> Shape {
        Shape::Templates(vec![(code.into(), fields)])
    }

    pub(super) fn holds_object(&self) -> bool {
        *self == Shape::Object || *self == Shape::Object.optional()
    }

    /// The Rust type, if the shape stands for just one.
    pub(in crate::discover) fn plain_type(&self) -> Option<String> {
        Some(match self {
            Shape::Bool => "bool".to_owned(),
            Shape::Char => "char".to_owned(),
            Shape::Int(name) | Shape::Float(name) => name.clone(),
            Shape::Divisor | Shape::Steps => "usize".to_owned(),
            Shape::Text => "String".to_owned(),
            Shape::List(item) => format!("Vec<{}>", item.plain_type()?),
            Shape::Array(item, len) => format!("[{}; {len}]", item.plain_type()?),
            Shape::Option(item) => format!("Option<{}>", item.plain_type()?),
            Shape::Tuple(fields) => tuple(
                &fields
                    .iter()
                    .map(Shape::plain_type)
                    .collect::<Option<Vec<_>>>()?,
            ),
            Shape::Range(end, false) => format!("std::ops::Range<{}>", end.plain_type()?),
            Shape::Range(end, true) => format!("std::ops::RangeInclusive<{}>", end.plain_type()?),
            Shape::Bounds(_) | Shape::Templates(_) | Shape::Object => return None,
        })
    }

    /// The library's constant for it.
    pub(in crate::discover) fn constant(&self) -> String {
        let all = |shapes: &[Shape]| Vec::from_iter(shapes.iter().map(Shape::constant)).join(", ");
        let variant = match self {
            Shape::List(item) => format!("List(&{})", item.constant()),
            Shape::Array(item, len) => format!("Array(&{}, {len})", item.constant()),
            Shape::Option(item) => format!("Option(&{})", item.constant()),
            Shape::Tuple(fields) => format!("Tuple(&[{}])", all(fields)),
            Shape::Range(end, is_closed) => format!("Range(&{}, {is_closed})", end.constant()),
            Shape::Bounds(end) => format!("Bounds(&{})", end.constant()),
            Shape::Templates(forms) => {
                let forms = forms
                    .iter()
                    .map(|(code, fields)| format!("Template({code:?}, &[{}])", all(fields)));
                format!("Templates(&[{}])", Vec::from_iter(forms).join(", "))
            }
            simple => format!("{simple:?}"),
        };
        format!("Shape::{variant}")
    }
}

/// Replaces each `$` and the letter after it. What is put in is never searched.
pub(in crate::discover) fn fill(template: &str, part: &dyn Fn(char) -> String) -> String {
    let mut pieces = template.split('$');
    let mut code = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut letters = piece.chars();
        code.extend(letters.next().map(part));
        code += letters.as_str();
    }
    code
}

/// The position that a letter after `$` stands for.
pub(in crate::discover) fn position(letter: char) -> usize {
    letter.to_digit(10).unwrap_or(0) as usize
}
