//! The set of values that an argument can take.

use super::value::Value;

/// Describes values to the generator, and keeps the shrinker and stored sequences inside them.
#[derive(Clone, Debug)]
pub enum Domain {
    /// The integers from the first to the second.
    Int(i128, i128, Distribution),
    /// Any floating-point number but NaN, or those from the first to the second.
    Float(Option<(f64, f64)>),
    /// Any string.
    Text,
    /// Any bytes.
    Bytes,
    /// Any seed of a generator that shrinks its own values.
    Seeded,
    /// Any number of items.
    List(Box<Domain>),
    /// One item of each.
    Tuple(Vec<Domain>),
    /// Two items, of which the first is not the greater.
    Span(Box<Domain>),
    /// The variants of an enum.
    OneOf(Vec<Domain>),
    /// One of the results that the object has kept in this slot.
    Handle(usize),
    /// Another object.
    State,
}

/// Which integers of a domain are likely.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// Mostly small ones, with some boundary and wide ones.
    Number,
    /// Small ones, and those around the sizes of blocks.
    Size,
    /// Mostly the first letters.
    Letter,
    /// The whole of a range that the user chose, and its ends.
    Range,
    /// Positions, which have no use as values elsewhere.
    Choice,
}

impl Domain {
    /// The positions among `count` choices.
    pub fn choice(count: usize) -> Domain {
        Domain::Int(0, count as i128 - 1, Distribution::Choice)
    }

    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Domain::Int(min, max, _), Value::Int(number)) => min <= number && number <= max,
            (Domain::Float(Some((min, max))), Value::Float(number)) => {
                min <= number && number <= max
            }
            (Domain::Handle(_), Value::Int(position)) => *position >= 0,
            (Domain::List(item), Value::List(items)) => {
                items.iter().all(|each| item.contains(each))
            }
            (Domain::Tuple(fields), Value::List(items)) => {
                let mut pairs = fields.iter().zip(items);
                fields.len() == items.len() && pairs.all(|(field, item)| field.contains(item))
            }
            (Domain::Span(end), Value::List(ends)) => matches!(&ends[..],
                [low, high] if end.contains(low) && end.contains(high) && !is_greater(low, high)),
            (Domain::OneOf(variants), Value::Variant(position, content)) => {
                let variant = variants.get(*position);
                variant.is_some_and(|variant| variant.contains(content))
            }
            (Domain::Float(None), Value::Float(_))
            | (Domain::Text, Value::Text(_))
            | (Domain::Bytes, Value::Bytes(_))
            | (Domain::Seeded, Value::Seeded(..))
            | (Domain::State, Value::State(_)) => true,
            _ => false,
        }
    }

    /// This domain with `numbers` in place of each number.
    pub fn with_numbers(self, numbers: &Domain) -> Domain {
        let narrow = |part: Domain| part.with_numbers(numbers);
        match self {
            Domain::Int(..) | Domain::Float(_) => numbers.clone(),
            Domain::List(item) => Domain::List(Box::new(narrow(*item))),
            Domain::Span(end) => Domain::Span(Box::new(narrow(*end))),
            Domain::Tuple(fields) => Domain::Tuple(fields.into_iter().map(narrow).collect()),
            Domain::OneOf(variants) => Domain::OneOf(variants.into_iter().map(narrow).collect()),
            other => other,
        }
    }
}

/// The order of the ends of a range.
pub(super) fn is_greater(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left > right,
        (Value::Float(left), Value::Float(right)) => left > right,
        (Value::Text(left), Value::Text(right)) => left > right,
        _ => false,
    }
}
