//! Changes by position.

use std::iter::repeat_n;

use mantic_core::engine::Value;

use super::{edited, list, others, position, spliced};
use crate::mine::function::ShapePattern::{Item, Positions, Same};
use crate::mine::function::{Function, Inputs, SIZE, function};
use crate::observed::{MAX_ITEMS, sorted};

/// Functions that add items at a certain position. A type whose method equals one of them has a
/// meaningful order.
pub(crate) static INSERTIONS: &[Function] = &[
    function(
        "pushed",
        (&[Item], Same),
        "push push_back insert enqueue",
        "[$0, vec![$1]].concat()",
        |it| list(it.items(0).iter().chain([it.get(1)])),
    ),
    function(
        "pushed_front",
        (&[Item], Same),
        "push_front",
        "[vec![$1], $0].concat()",
        |it| list([it.get(1)].into_iter().chain(it.items(0))),
    ),
    function(
        "inserted",
        (&[SIZE, Item], Same),
        "insert",
        "{ let mut model = $0; model.insert($1, $2); model }",
        |it| spliced(it, it.size(1)?, 0, std::slice::from_ref(it.get(2))),
    ),
    function(
        "put",
        (&[Item], Same),
        "insert put replace push",
        "{ let (mut model, new) = ($0, $1); match model.iter().position(|item| (*item)$k == \
         new$k) { Some(at) => model[at] = new, None => model.push(new) } model }",
        |it| match position(it, it.key(it.get(1))) {
            Some(at) => spliced(it, at, 1, std::slice::from_ref(it.get(1))),
            None => list(it.items(0).iter().chain([it.get(1)])),
        },
    ),
    function(
        "put_last",
        (&[Item], Same),
        "insert put",
        "{ let (mut model, new) = ($0, $1); model.retain(|item| (*item)$k != new$k); \
         model.push(new); model }",
        |it| list(others(it, it.key(it.get(1))).chain([it.get(1)])),
    ),
    function(
        "put_first",
        (&[Item], Same),
        "insert put push",
        "{ let (mut model, new) = ($0, $1); model.retain(|item| (*item)$k != new$k); \
         model.insert(0, new); model }",
        |it| list([it.get(1)].into_iter().chain(others(it, it.key(it.get(1))))),
    ),
    function(
        "joined",
        (&[Same], Same),
        "append extend extend_from_slice push push_str add concat",
        "[$0, $1].concat()",
        |it| list(it.items(0).iter().chain(it.items(1))),
    ),
];

pub(crate) static SORTED: Function = function(
    "sorted",
    (&[], Same),
    "sort sorted_vec",
    "sorted($0)",
    |it| list(sorted(it.items(0))),
);

/// Functions that change items by position.
pub(crate) static EDITS: &[Function] = &[
    function(
        "emptied",
        (&[], Same),
        "clear drain",
        "$0[..0].to_vec()",
        |_| list([]),
    ),
    function(
        "reversed",
        (&[], Same),
        "reverse",
        "$0.into_iter().rev().collect::<Vec<_>>()",
        |it| list(it.items(0).iter().rev()),
    ),
    function(
        "without_first",
        (&[], Same),
        "pop_front pop_first pop dequeue",
        "$0.into_iter().skip(1).collect::<Vec<_>>()",
        |it| list(it.items(0).iter().skip(1)),
    ),
    function(
        "without_last",
        (&[], Same),
        "pop_back pop_last pop",
        "{ let mut model = $0; model.pop(); model }",
        |it| list(it.items(0).iter().rev().skip(1).rev()),
    ),
    function(
        "without_least",
        (&[], Same),
        "pop_min pop",
        "sorted($0).into_iter().skip(1).collect::<Vec<_>>()",
        |it| list(sorted(it.items(0)).into_iter().skip(1)),
    ),
    function(
        "without_greatest",
        (&[], Same),
        "pop_max pop",
        "{ let mut model = sorted($0); model.pop(); model }",
        |it| list(sorted(it.items(0)).into_iter().rev().skip(1).rev()),
    ),
    function(
        "deduplicated",
        (&[], Same),
        "dedup",
        "{ let mut model = $0; model.dedup(); model }",
        |it| list(it.items(0).chunk_by(|a, b| a == b).map(|run| &run[0])),
    ),
    function(
        "removed",
        (&[SIZE], Same),
        "remove shift_remove_index",
        "{ let mut model = $0; if $1 < model.len() { model.remove($1); } model }",
        |it| spliced(it, it.size(1)?, 1, &[]).or_else(|| list(it.items(0))),
    ),
    function(
        "swap_removed",
        (&[SIZE], Same),
        "swap_remove swap_remove_index swap_remove_back",
        "{ let mut model = $0; if $1 < model.len() { model.swap_remove($1); } model }",
        |it| {
            edited(it, |items| {
                let at = it.size(1)?;
                if at < items.len() {
                    items.swap_remove(at);
                }
                Some(())
            })
        },
    ),
    function(
        "replaced",
        (&[SIZE, Item], Same),
        "set update",
        "{ let mut model = $0; model[$1] = $2; model }",
        |it| spliced(it, it.size(1)?, 1, std::slice::from_ref(it.get(2))),
    ),
    function(
        "truncated",
        (&[SIZE], Same),
        "truncate truncate_back split_off take",
        "$0.into_iter().take($1).collect::<Vec<_>>()",
        |it| list(it.items(0).iter().take(it.size(1)?)),
    ),
    function(
        "skipped",
        (&[SIZE], Same),
        "split_off split_to skip advance",
        "$0.into_iter().skip($1).collect::<Vec<_>>()",
        |it| list(it.items(0).iter().skip(it.size(1)?)),
    ),
    function(
        "resized",
        (&[SIZE, Item], Same),
        "resize",
        "{ let mut model = $0; model.resize($1, $2); model }",
        |it| {
            edited(it, |items| {
                new_len(it).map(|len| items.resize(len, it.get(2).clone()))
            })
        },
    ),
    function(
        "grown",
        (&[SIZE, Item], Same),
        "grow",
        "[$0, vec![$2; $1]].concat()",
        |it| list(it.items(0).iter().chain(repeat_n(it.get(2), new_len(it)?))),
    ),
    function(
        "swapped",
        (&[SIZE, SIZE], Same),
        "swap swap_indices",
        "{ let mut model = $0; model.swap($1, $2); model }",
        |it| {
            edited(it, |items| {
                let (first, second) = (it.size(1)?, it.size(2)?);
                (first.max(second) < items.len()).then(|| items.swap(first, second))
            })
        },
    ),
    function(
        "rotated_left",
        (&[SIZE], Same),
        "rotate_left",
        "{ let mut model = $0; model.rotate_left($1); model }",
        |it| rotated(it, <[Value]>::rotate_left),
    ),
    function(
        "rotated_right",
        (&[SIZE], Same),
        "rotate_right",
        "{ let mut model = $0; model.rotate_right($1); model }",
        |it| rotated(it, <[Value]>::rotate_right),
    ),
    function(
        "slice",
        (&[Positions], Same),
        "range slice drain get splice byte_slice",
        "$0[$1].to_vec()",
        |it| list(&it.items(0)[it.span(1, it.items(0).len())?]),
    ),
    function(
        "without_slice",
        (&[Positions], Same),
        "drain remove remove_range",
        "{ let mut model = $0; model.drain($1); model }",
        |it| with_span_replaced(it, &[]),
    ),
    function(
        "inserted_all",
        (&[SIZE, Same], Same),
        "insert insert_str insert_char insert_many insert_from_slice",
        "{ let mut model = $0; model.splice($1..$1, $2); model }",
        |it| spliced(it, it.size(1)?, 0, it.items(2)),
    ),
    function(
        "spliced",
        (&[Positions, Same], Same),
        "splice replace_range replace",
        "{ let mut model = $0; model.splice($1, $2); model }",
        |it| with_span_replaced(it, it.items(2)),
    ),
];

fn new_len(it: &Inputs<'_>) -> Option<usize> {
    it.size(1).filter(|len| *len < MAX_ITEMS)
}

fn rotated(it: &Inputs<'_>, rotate: fn(&mut [Value], usize)) -> Option<Value> {
    let by = it.size(1)?;
    edited(it, |items| (by <= items.len()).then(|| rotate(items, by)))
}

fn with_span_replaced(it: &Inputs<'_>, new: &[Value]) -> Option<Value> {
    let span = it.span(1, it.items(0).len())?;
    spliced(it, span.start, span.len(), new)
}
