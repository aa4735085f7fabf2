//! What can be asked of a list.

use mantic_core::engine::Value;

use super::{ORDER, count_where, found, is_in_range, is_sorted, list, payload, position, shared};
use crate::mine::function::ShapePattern::{Item, Key, Keys, ListOf, Maybe, Payload, Same};
use crate::mine::function::{BOOL, Function, SIZE, count, function, sign};
use crate::observed::{option, order, truth};

/// Functions whose result is not the changed list.
pub(crate) static QUERIES: &[Function] = &[
    function("len", (&[], SIZE), "len size", "$0.len()", |it| {
        count(it.items(0).len())
    }),
    function("is_empty", (&[], BOOL), "is_empty", "$0.is_empty()", |it| {
        Some(truth(it.items(0).is_empty()))
    }),
    function(
        "first",
        (&[], Maybe(&Item)),
        "first pop_front pop_first peek pop",
        "$0.first().cloned()",
        |it| found(it.items(0).first()),
    ),
    function(
        "last",
        (&[], Maybe(&Item)),
        "last pop_back pop_last peek pop",
        "$0.last().cloned()",
        |it| found(it.items(0).last()),
    ),
    function(
        "least",
        (&[], Maybe(&Item)),
        "min minimum peek_min pop_min",
        "$0.into_iter().min()",
        |it| found(it.items(0).iter().min_by(|a, b| order(a, b))),
    ),
    function(
        "greatest",
        (&[], Maybe(&Item)),
        "max maximum peek_max pop_max peek pop",
        "$0.into_iter().max()",
        |it| found(it.items(0).iter().max_by(|a, b| order(a, b))),
    ),
    function(
        "least_value",
        (&[], Maybe(&Payload)),
        "peek_min pop_min",
        "$0.into_iter().map(|item| item.1).min()",
        |it| found(it.items(0).iter().map(payload).min_by(|a, b| order(a, b))),
    ),
    function(
        "greatest_value",
        (&[], Maybe(&Payload)),
        "peek_max pop_max peek pop",
        "$0.into_iter().map(|item| item.1).max()",
        |it| found(it.items(0).iter().map(payload).max_by(|a, b| order(a, b))),
    ),
    function(
        "at",
        (&[SIZE], Maybe(&Item)),
        "get get_index remove swap_remove nth select char byte",
        "$0.get($1).cloned()",
        |it| found(it.items(0).get(it.size(1)?)),
    ),
    function(
        "has_key",
        (&[Key], BOOL),
        "contains remove",
        "$0.iter().any(|item| (*item)$k == $1)",
        |it| Some(truth(position(it, it.get(1)).is_some())),
    ),
    function(
        "lacks_key",
        (&[Key], BOOL),
        "insert",
        "$0.iter().all(|item| (*item)$k != $1)",
        |it| Some(truth(position(it, it.get(1)).is_none())),
    ),
    function(
        "entry_of",
        (&[Key], Maybe(&Item)),
        "get_key_value remove_entry take",
        "$0.into_iter().find(|item| (*item)$k == $1)",
        |it| found(position(it, it.get(1)).map(|at| &it.items(0)[at])),
    ),
    function(
        "value_of",
        (&[Key], Maybe(&Payload)),
        "get peek remove insert put pop",
        "$0.into_iter().find(|item| item.0 == $1).map(|item| item.1)",
        |it| found(position(it, it.get(1)).map(|at| payload(&it.items(0)[at]))),
    ),
    function(
        "position_of",
        (&[Key], Maybe(&SIZE)),
        "get_index_of index_of position",
        "$0.iter().position(|item| (*item)$k == $1)",
        |it| Some(option(position(it, it.get(1)).and_then(count))),
    ),
    function(
        "rank",
        (&[Key], SIZE),
        "rank",
        "$0.iter().filter(|item| (**item)$k <= $1).count()",
        |it| count_where(it, |key| order(key, it.get(1)).is_le()),
    ),
    function(
        "count_in",
        (&[Keys], SIZE),
        "range_cardinality count_ones remove_range",
        "$0.iter().filter(|item| std::ops::RangeBounds::contains(&$1, &(**item)$k)).count()",
        |it| count_where(it, is_in_range(it)?),
    ),
    function(
        "keys",
        (&[], ListOf(&Key)),
        "keys",
        "$0.into_iter().map(|item| item$k).collect::<Vec<_>>()",
        |it| list(it.items(0).iter().map(|item| it.key(item))),
    ),
    function(
        "values",
        (&[], ListOf(&Payload)),
        "values",
        "$0.into_iter().map(|item| item.1).collect::<Vec<_>>()",
        |it| list(it.items(0).iter().map(payload)),
    ),
    function(
        "is_subset",
        (&[Same], BOOL),
        "is_subset",
        "{ let model = $1; $0.iter().all(|item| model.contains(item)) }",
        |it| Some(truth(shared(it, 0, true).count() == it.items(0).len())),
    ),
    function(
        "is_superset",
        (&[Same], BOOL),
        "is_superset",
        "{ let model = $0; $1.iter().all(|item| model.contains(item)) }",
        |it| Some(truth(shared(it, 1, true).count() == it.items(1).len())),
    ),
    function(
        "is_disjoint",
        (&[Same], BOOL),
        "is_disjoint",
        "{ let model = $1; !$0.iter().any(|item| model.contains(item)) }",
        |it| Some(truth(shared(it, 0, true).count() == 0)),
    ),
    function(
        "compared",
        (&[Same], ORDER),
        "cmp",
        "($0.partial_cmp(&$1).unwrap() as i8)",
        |it| sign(order(it.get(0), it.get(1))),
    ),
];

/// Whether a list ascends or descends by its items, and the same by their second fields.
pub(crate) static DIRECTIONS: [[Function; 2]; 2] = [
    [
        function("ascends", (&[], BOOL), "", "$0.is_sorted()", |it| {
            is_sorted(it.items(0).iter())
        }),
        function(
            "descends",
            (&[], BOOL),
            "",
            "$0.iter().rev().is_sorted()",
            |it| is_sorted(it.items(0).iter().rev()),
        ),
    ],
    [
        function(
            "values_ascend",
            (&[], BOOL),
            "",
            "$0.iter().map(|item| &item.1).is_sorted()",
            |it| is_sorted(it.items(0).iter().map(payload)),
        ),
        function(
            "values_descend",
            (&[], BOOL),
            "",
            "$0.iter().rev().map(|item| &item.1).is_sorted()",
            |it| is_sorted(it.items(0).iter().rev().map(payload)),
        ),
    ],
];

pub(crate) static VALUE_OF_ENTRY: Function = function(
    "value",
    (&[], Maybe(&Payload)),
    "",
    "$0.map(|item| item.1)",
    |it| found(matches!(it.get(0), Value::Variant(1, _)).then(|| payload(&it.items(0)[0]))),
);
