//! The functions that join and convert other terms. Whoever applies one has checked the shapes.

use mantic_core::engine::Value;

use super::function::{BOOL, Function, Inputs, SIZE, ShapePattern, count, function};
use crate::observed::{is_same_bag, len, option, order, truth};
use crate::shape::Shape;

pub(crate) static TRUE: Function = function("true", (&[], BOOL), "", "true", |_| Some(truth(true)));
pub(crate) static FALSE: Function =
    function("false", (&[], BOOL), "", "false", |_| Some(truth(false)));
pub(crate) static ZERO: Function = function("zero", (&[], SIZE), "", "0_usize", |_| count(0));
pub(crate) static NOT: Function = function("not", (&[], BOOL), "", "(!$0)", |it| {
    Some(truth(it.integer(0)? == 0))
});
pub(crate) static IS_SOME: Function = function("is_some", (&[], BOOL), "", "$0.is_some()", |it| {
    Some(truth(matches!(it.get(0), Value::Variant(1, _))))
});
pub(crate) static SOME: Function = function(
    "Some",
    (&[], ShapePattern::Maybe(&ShapePattern::Same)),
    "",
    "Some($0)",
    |it| Some(option(Some(it.get(0).clone()))),
);
pub(crate) static CONTENT: Function = function(
    "unwrap",
    (&[], ShapePattern::Item),
    "",
    "$0.unwrap()",
    |it| match it.get(0) {
        Value::Variant(1, content) => Some((**content).clone()),
        _ => None,
    },
);
pub(crate) static LEN: Function = function("len", (&[], SIZE), "", "$0.len()", |it| {
    count(len(it.get(0)))
});
pub(crate) static PAIR: Function =
    function("pair", (&[], ShapePattern::All), "", "($0, $1)", |it| {
        Some(Value::List(vec![it.get(0).clone(), it.get(1).clone()]))
    });
pub(crate) static FIELDS: [Function; 2] = [
    function(
        "first_field",
        (&[], ShapePattern::Field(0)),
        "",
        "$0.0",
        |it| it.items(0).first().cloned(),
    ),
    function(
        "second_field",
        (&[], ShapePattern::Field(1)),
        "",
        "$0.1",
        |it| it.items(0).get(1).cloned(),
    ),
];
pub(crate) static EQUAL: Function = function("equal", (&[], BOOL), "eq", "($0 == $1)", |it| {
    Some(truth(it.get(0) == it.get(1)))
});
pub(crate) static SAME_ITEMS: Function = function(
    "same_items",
    (&[], BOOL),
    "eq",
    "(sorted($0) == sorted($1))",
    |it| Some(truth(is_same_bag(it.get(0), it.get(1)))),
);
pub(crate) static BELOW: Function = function("below", (&[], BOOL), "", "($0 < $1)", |it| {
    Some(truth(order(it.get(0), it.get(1)).is_lt()))
});
pub(crate) static AT_MOST: Function = function("at_most", (&[], BOOL), "", "($0 <= $1)", |it| {
    Some(truth(order(it.get(0), it.get(1)).is_le()))
});
pub(crate) static RANGE_WITHIN: Function =
    function("within", (&[], BOOL), "", "($0.end <= $1)", |it| {
        Some(truth(it.span(0, it.size(1)?).is_some()))
    });
/// For a half-open range. A closed one always has an item, since its ends are drawn in order.
pub(crate) static IS_EMPTY_RANGE: Function =
    function("is_empty", (&[], BOOL), "", "$0.is_empty()", |it| {
        Some(truth(
            order(it.items(0).first()?, it.items(0).get(1)?).is_ge(),
        ))
    });
/// The start of a half-open range, and of a closed one.
pub(crate) static STARTS: [Function; 2] = [
    function("start", (&[], ShapePattern::Item), "", "$0.start", |it| {
        it.items(0).first().cloned()
    }),
    function(
        "start",
        (&[], ShapePattern::Item),
        "",
        "(*$0.start())",
        |it| it.items(0).first().cloned(),
    ),
];
pub(crate) static UNITS_OF_TEXT: [Function; 2] = [
    function(
        "chars",
        (&[], ShapePattern::Is(Shape::List(&Shape::Char))),
        "",
        "$0.to_string().chars().collect::<Vec<_>>()",
        |it| {
            units(it, |text| {
                text.chars().map(|it| Value::Int(it as i128)).collect()
            })
        },
    ),
    function(
        "bytes",
        (&[], ShapePattern::Is(Shape::List(&Shape::Int("u8")))),
        "",
        "$0.to_string().into_bytes()",
        |it| {
            units(it, |text| {
                text.bytes().map(|it| Value::Int(it.into())).collect()
            })
        },
    ),
];

/// Splits a text or a `char`.
fn units(inputs: &Inputs<'_>, split: fn(&str) -> Vec<Value>) -> Option<Value> {
    Some(Value::List(match inputs.text(0) {
        Some(text) => split(text),
        None => split(&char::from_u32(inputs.integer(0)? as u32)?.to_string()),
    }))
}
