//! What std's collections do, as functions of a list of items.
//!
//! A method that acts on the view as one of these functions does has that function as its model.

mod edits;
mod queries;
mod sets;

pub(super) use edits::{EDITS, INSERTIONS, SORTED};
pub(super) use queries::{DIRECTIONS, QUERIES, VALUE_OF_ENTRY};
pub(super) use sets::SET_EDITS;

use mantic_core::engine::Value;

use crate::mine::function::{Inputs, ShapePattern, count};
use crate::observed::{option, order, sorted, truth};
use crate::shape::Shape;

const DIVISOR: ShapePattern = ShapePattern::Is(Shape::Divisor);
const ORDER: ShapePattern = ShapePattern::Is(Shape::Int("i8"));

fn list<'v>(items: impl IntoIterator<Item = &'v Value>) -> Option<Value> {
    Some(Value::List(items.into_iter().cloned().collect()))
}

fn is_sorted<'v>(items: impl Iterator<Item = &'v Value>) -> Option<Value> {
    Some(truth(items.is_sorted_by(|a, b| order(a, b).is_le())))
}

fn found(item: Option<&Value>) -> Option<Value> {
    Some(option(item.cloned()))
}

fn payload(item: &Value) -> &Value {
    &item.parts()[1]
}

fn position(it: &Inputs<'_>, key: &Value) -> Option<usize> {
    it.items(0).iter().position(|item| it.key(item) == key)
}

fn others<'v>(it: &'v Inputs<'_>, key: &'v Value) -> impl Iterator<Item = &'v Value> {
    it.items(0).iter().filter(move |item| it.key(item) != key)
}

fn filtered(it: &Inputs<'_>, keeps: impl Fn(&Value) -> bool) -> Option<Value> {
    list(it.items(0).iter().filter(|item| keeps(it.key(item))))
}

fn count_where(it: &Inputs<'_>, counts: impl Fn(&Value) -> bool) -> Option<Value> {
    count(
        it.items(0)
            .iter()
            .filter(|item| counts(it.key(item)))
            .count(),
    )
}

fn is_multiple(it: &Inputs<'_>, key: &Value) -> bool {
    matches!((key, it.get(1)), (Value::Int(key), Value::Int(divisor)) if key % divisor == 0)
}

fn is_in_range(it: &Inputs<'_>) -> Option<impl Fn(&Value) -> bool> {
    let (start, end) = it.ends(1)?;
    let range = start.unwrap_or(i128::MIN)..end.unwrap_or(i128::MAX);
    Some(move |key: &Value| matches!(key, Value::Int(key) if range.contains(key)))
}

/// The items of one of two lists that the other has, or that it lacks.
fn shared<'v>(it: &'v Inputs<'_>, side: usize, has: bool) -> impl Iterator<Item = &'v Value> {
    let other = sorted(it.items(1 - side));
    let items = it.items(side).iter();
    items.filter(move |item| other.binary_search_by(|it| order(it, item)).is_ok() == has)
}

fn edited(it: &Inputs<'_>, edit: impl Fn(&mut Vec<Value>) -> Option<()>) -> Option<Value> {
    let mut items = it.items(0).to_vec();
    edit(&mut items).map(|()| Value::List(items))
}

fn spliced(it: &Inputs<'_>, start: usize, len: usize, new: &[Value]) -> Option<Value> {
    let (before, after) = (it.items(0).get(..start)?, it.items(0).get(start + len..)?);
    list(before.iter().chain(new).chain(after))
}

fn merged(it: &Inputs<'_>, old: &[Value], new: &[Value]) -> Option<Value> {
    // The search below is quadratic.
    if (old.len() + new.len()) * new.len() > 1_000_000 {
        return None;
    }
    let mut items = Vec::from_iter(old);
    for new in new {
        match items.iter().position(|item| it.key(item) == it.key(new)) {
            Some(at) => items[at] = new,
            None => items.push(new),
        }
    }
    list(items)
}
