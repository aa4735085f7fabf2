//! Changes by key.

use super::{
    DIVISOR, filtered, is_in_range, is_multiple, list, merged, others, position, shared, spliced,
};
use crate::mine::function::ShapePattern::{Item, Key, Keys, Same};
use crate::mine::function::{Function, function};
use crate::observed::order;

/// Functions that change items by key.
pub(crate) static SET_EDITS: &[Function] = &[
    function(
        "without_key",
        (&[Key], Same),
        "remove remove_entry shift_remove take pop",
        "{ let mut model = $0; model.retain(|item| (*item)$k != $1); model }",
        |it| list(others(it, it.get(1))),
    ),
    function(
        "without_one",
        (&[Key], Same),
        "remove",
        "{ let mut model = $0; if let Some(at) = model.iter().position(|item| (*item)$k == \
         $1) { model.remove(at); } model }",
        |it| {
            position(it, it.get(1)).map_or_else(|| list(it.items(0)), |at| spliced(it, at, 1, &[]))
        },
    ),
    function(
        "put_if_absent",
        (&[Item], Same),
        "insert get_or_insert",
        "{ let (mut model, new) = ($0, $1); if model.iter().all(|item| (*item)$k != new$k) \
         { model.push(new); } model }",
        |it| {
            list(
                it.items(0)
                    .iter()
                    .chain(position(it, it.key(it.get(1))).is_none().then(|| it.get(1))),
            )
        },
    ),
    function(
        "retained",
        (&[DIVISOR], Same),
        "retain extract_if drain_filter",
        "{ let mut model = $0; model.retain(|item| (*item)$k as i128 % $1 as i128 != 0); \
         model }",
        |it| filtered(it, |key| !is_multiple(it, key)),
    ),
    function(
        "extracted",
        (&[DIVISOR], Same),
        "extract_if drain_filter",
        "{ let mut model = $0; model.retain(|item| (*item)$k as i128 % $1 as i128 == 0); \
         model }",
        |it| filtered(it, |key| is_multiple(it, key)),
    ),
    function(
        "in_range",
        (&[Keys], Same),
        "range",
        "{ let mut model = $0; model.retain(|item| std::ops::RangeBounds::contains(&$1, \
         &(*item)$k)); model }",
        |it| filtered(it, is_in_range(it)?),
    ),
    function(
        "outside_range",
        (&[Keys], Same),
        "remove_range",
        "{ let mut model = $0; model.retain(|item| !std::ops::RangeBounds::contains(&$1, \
         &(*item)$k)); model }",
        |it| is_in_range(it).and_then(|is_inside| filtered(it, |key| !is_inside(key))),
    ),
    function(
        "below_key",
        (&[Key], Same),
        "split_off",
        "{ let mut model = $0; model.retain(|item| (*item)$k < $1); model }",
        |it| filtered(it, |key| order(key, it.get(1)).is_lt()),
    ),
    function(
        "from_key",
        (&[Key], Same),
        "split_off",
        "{ let mut model = $0; model.retain(|item| (*item)$k >= $1); model }",
        |it| filtered(it, |key| order(key, it.get(1)).is_ge()),
    ),
    function(
        "merged",
        (&[Same], Same),
        "extend append union",
        "{ let mut model = $0; for new in $1 { match model.iter().position(|item| (*item)$k \
         == new$k) { Some(at) => model[at] = new, None => model.push(new) } } model }",
        |it| merged(it, it.items(0), it.items(1)),
    ),
    function(
        "distinct",
        (&[], Same),
        "iter",
        "{ let mut model = $0[..0].to_vec(); for new in $0 { match \
         model.iter().position(|item| (*item)$k == new$k) { Some(at) => model[at] = new, \
         None => model.push(new) } } model }",
        |it| merged(it, &[], it.items(0)),
    ),
    function(
        "first_of_each",
        (&[], Same),
        "iter",
        "{ let mut model = $0[..0].to_vec(); for new in $0 { if model.iter().all(|item| \
         (*item)$k != new$k) { model.push(new) } } model }",
        |it| {
            list(
                it.items(0)
                    .iter()
                    .enumerate()
                    .filter(|(at, item)| position(it, it.key(item)) == Some(*at))
                    .map(|it| it.1),
            )
        },
    ),
    function(
        "union",
        (&[Same], Same),
        "union",
        "{ let model = $0; [model.clone(), $1.into_iter().filter(|item| \
         !model.contains(item)).collect()].concat() }",
        |it| list(it.items(0).iter().chain(shared(it, 1, false))),
    ),
    function(
        "intersection",
        (&[Same], Same),
        "intersection",
        "{ let model = $1; $0.into_iter().filter(|item| \
         model.contains(item)).collect::<Vec<_>>() }",
        |it| list(shared(it, 0, true)),
    ),
    function(
        "difference",
        (&[Same], Same),
        "sub",
        "{ let model = $1; $0.into_iter().filter(|item| \
         !model.contains(item)).collect::<Vec<_>>() }",
        |it| list(shared(it, 0, false)),
    ),
    function(
        "symmetric_difference",
        (&[Same], Same),
        "symmetric_difference",
        "{ let model = ($0, $1); model.0.iter().chain(&model.1) .filter(|item| \
         model.0.contains(item) != model.1.contains(item)).cloned().collect::<Vec<_>>() }",
        |it| list(shared(it, 0, false).chain(shared(it, 1, false))),
    ),
];
