//! Pure functions on values, each with the Rust that does the same.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use mantic_core::engine::Value;

use crate::shape::{BOUNDS, Shape};

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// The families of methods that are expected to compute it, with spaces between them.
    pub(crate) families: &'static str,
    /// The inputs after the first.
    pub(crate) inputs: &'static [ShapePattern],
    pub(crate) output: ShapePattern,
    /// `$0` is the first input, and `$k` leads from an item of that list to its key.
    pub(crate) code: &'static str,
    /// Gives `None` where it is not defined.
    pub(crate) apply: fn(&Inputs<'_>) -> Option<Value>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// A shape, described in terms of a function's first input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShapePattern {
    Is(Shape),
    /// The shape of the first input.
    Same,
    /// Any integer type.
    Integer,
    /// An item of the first input, or a part of it if it is a pair.
    Item,
    Key,
    Payload,
    Positions,
    Keys,
    /// A field of the first input.
    Field(usize),
    /// A tuple of all inputs.
    All,
    ListOf(&'static ShapePattern),
    Maybe(&'static ShapePattern),
}

pub(crate) const BOOL: ShapePattern = ShapePattern::Is(Shape::Bool);
pub(crate) const SIZE: ShapePattern = ShapePattern::Is(Shape::SIZE);

impl ShapePattern {
    fn resolve(self, inputs: &[Shape]) -> Option<Shape> {
        let item = match inputs.first() {
            Some(Shape::List(item) | Shape::Option(item) | Shape::Range(item, _)) => Some(**item),
            _ => None,
        };
        match (self, item) {
            (ShapePattern::Is(shape), _) => Some(shape),
            (ShapePattern::Same, _) => inputs.first().copied(),
            (ShapePattern::Key, Some(Shape::Tuple([key, _]))) => Some(*key),
            (ShapePattern::Payload, Some(Shape::Tuple([_, payload]))) => Some(*payload),
            (ShapePattern::Item | ShapePattern::Key, _) => item,
            (ShapePattern::Field(position), _) => match inputs.first()? {
                Shape::Tuple(fields) => fields.get(position).copied(),
                _ => None,
            },
            (ShapePattern::All, _) => Some(Shape::Tuple(inputs.to_vec().leak())),
            (ShapePattern::ListOf(item), _) => Some(Shape::List(item.resolve(inputs)?.leak())),
            (ShapePattern::Maybe(item), _) => Some(Shape::Option(item.resolve(inputs)?.leak())),
            _ => None,
        }
    }

    pub(crate) fn shape(self, inputs: &[Shape]) -> Shape {
        self.resolve(inputs).unwrap_or(Shape::UNIT)
    }

    pub(crate) fn is_defined(self, first: Shape) -> bool {
        self.resolve(&[first]).is_some()
    }

    pub(crate) fn accepts(self, first: Shape, shape: Shape) -> bool {
        match (self, shape) {
            (ShapePattern::Integer, _) => shape.is_integer(),
            (ShapePattern::Positions, Shape::Range(end, _) | Shape::Bounds(end)) => {
                *end == Shape::SIZE
            }
            (ShapePattern::Keys, Shape::Range(end, _) | Shape::Bounds(end)) => {
                end.is_integer() && ShapePattern::Key.accepts(first, *end)
            }
            (ShapePattern::Is(Shape::Divisor), _) => {
                shape == Shape::Divisor && ShapePattern::Key.shape(&[first]).is_integer()
            }
            (ShapePattern::ListOf(item), Shape::List(own)) => item.accepts(first, *own),
            (ShapePattern::ListOf(_), _) => false,
            _ => self.resolve(&[first]) == Some(shape),
        }
    }
}

/// The values that a function is applied to.
pub(crate) struct Inputs<'a> {
    pub(crate) values: &'a [Rc<Value>],
    pub(crate) shapes: &'a [Shape],
}

impl Inputs<'_> {
    pub(crate) fn get(&self, position: usize) -> &Value {
        &self.values[position]
    }

    pub(crate) fn items(&self, position: usize) -> &[Value] {
        self.get(position).parts()
    }

    pub(crate) fn integer(&self, position: usize) -> Option<i128> {
        match self.get(position) {
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub(crate) fn size(&self, position: usize) -> Option<usize> {
        self.integer(position)?.try_into().ok()
    }

    pub(crate) fn float(&self, position: usize) -> Option<f64> {
        match self.get(position) {
            Value::Float(number) => Some(*number),
            Value::Int(number) => Some(*number as f64),
            _ => None,
        }
    }

    pub(crate) fn text(&self, position: usize) -> Option<&str> {
        match self.get(position) {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The key of an item of the first input.
    pub(crate) fn key<'v>(&self, item: &'v Value) -> &'v Value {
        match self.shapes[0] {
            Shape::List(Shape::Tuple([_, _])) => &item.parts()[0],
            _ => item,
        }
    }

    /// The start and the excluded end of a range, where it has them.
    pub(crate) fn ends(&self, position: usize) -> Option<(Option<i128>, Option<i128>)> {
        let (start, end, ends) = match (self.shapes[position], self.get(position)) {
            (Shape::Range(_, is_closed), ends) => (Some(true), Some(is_closed), ends),
            (_, Value::Variant(kind, ends)) => (BOUNDS[*kind].1, BOUNDS[*kind].2, &**ends),
            _ => return None,
        };
        let [Value::Int(low), Value::Int(high)] = ends.parts() else {
            return None;
        };
        Some((
            start.map(|is_included| low.saturating_add((!is_included).into())),
            end.map(|is_included| high.saturating_add(is_included.into())),
        ))
    }

    /// A range of positions, if it lies within `len`.
    pub(crate) fn span(&self, position: usize, len: usize) -> Option<std::ops::Range<usize>> {
        let (start, end) = self.ends(position)?;
        let (start, end) = (start.unwrap_or(0), end.unwrap_or(len as i128));
        (start <= end && end <= len as i128).then_some(start as usize..end as usize)
    }
}

pub(crate) fn count(number: usize) -> Option<Value> {
    Some(Value::Int(number as i128))
}

pub(crate) fn sign(ordering: Ordering) -> Option<Value> {
    Some(Value::Int(ordering as i128))
}

pub(super) const fn function(
    name: &'static str,
    (inputs, output): (&'static [ShapePattern], ShapePattern),
    families: &'static str,
    code: &'static str,
    apply: fn(&Inputs<'_>) -> Option<Value>,
) -> Function {
    Function {
        name,
        families,
        inputs,
        output,
        code,
        apply,
    }
}
