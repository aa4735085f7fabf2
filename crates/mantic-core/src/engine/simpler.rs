//! The values and calls that the shrinker tries in place of others.

use std::mem::discriminant;

use super::value::{Call, Value};

/// A longer list only changes in large parts and at its ends, since all its simpler copies would
/// fill the memory.
const MAX_LEN_FOR_ITEMS: usize = 256;
/// In a longer list, whole runs of items are made simple before single ones.
const MAX_LEN_WITHOUT_RUNS: usize = 48;

/// The call with one argument replaced by a known value of its kind.
pub(super) fn other_calls(call: &Call, known: &[Value]) -> Vec<Call> {
    let mut calls = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        let fits = |it: &&Value| discriminant(*it) == discriminant(argument) && *it != argument;
        let values = known.iter().filter(fits).cloned();
        calls.extend(values.map(|value| call.with_argument(position, value)));
    }
    calls
}

pub(super) fn simpler_calls(call: &Call) -> Vec<Call> {
    let mut calls = Vec::new();
    if call.replaces_self {
        calls.push(call.clone().replacing_self(false));
    }
    for (position, argument) in call.arguments.iter().enumerate() {
        let values = simpler(argument).into_iter();
        calls.extend(values.map(|value| call.with_argument(position, value)));
    }
    calls
}

/// Values that are strictly simpler, the simplest first.
pub(super) fn simpler(value: &Value) -> Vec<Value> {
    match value {
        Value::Int(number) => smaller(*number).into_iter().map(Value::Int).collect(),
        Value::Float(number) => {
            let rounder = [0.0, 1.0, (number / 2.0).trunc(), number.trunc()].into_iter();
            let smaller = rounder.filter(|each| each.abs() < number.abs());
            smaller.map(Value::Float).collect()
        }
        Value::Text(text) => {
            let first_letter = |letter: &char| Vec::from_iter((*letter != 'a').then_some('a'));
            let texts = simpler_lists(&Vec::from_iter(text.chars()), first_letter).into_iter();
            texts.map(String::from_iter).map(Value::Text).collect()
        }
        Value::Bytes(bytes) => {
            let lower = |byte: &u8| match *byte {
                0 => Vec::new(),
                byte => vec![0, byte / 2, byte - 1],
            };
            let lists = simpler_lists(bytes, lower);
            lists.into_iter().map(Value::Bytes).collect()
        }
        Value::List(items) => {
            let lists = simpler_lists(items, simpler);
            lists.into_iter().map(Value::List).collect()
        }
        Value::Variant(position, content) => {
            let empty = (*position > 0).then(|| (0, Value::List(Vec::new())));
            let inner = simpler(content).into_iter().map(|each| (*position, each));
            let variant = |(position, content)| Value::Variant(position, Box::new(content));
            empty.into_iter().chain(inner).map(variant).collect()
        }
        Value::State(calls) => {
            let lists = simpler_lists(calls, simpler_calls);
            lists.into_iter().map(Value::State).collect()
        }
        Value::Seeded(..) | Value::Opaque => Vec::new(),
    }
}

/// The first few numbers, then a binary search towards `number`.
fn smaller(number: i128) -> Vec<i128> {
    let mut numbers = Vec::from_iter((0..4).filter(|small| number.unsigned_abs() > *small as u128));
    let mut step = number / 2;
    while step != 0 {
        if !numbers.contains(&(number - step)) {
            numbers.push(number - step);
        }
        step /= 2;
    }
    numbers
}

/// The list with runs deleted, then with one item simpler.
fn simpler_lists<T: Clone>(items: &[T], simpler: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let mut lists = Vec::new();
    let mut len = items.len();
    let is_long = len > MAX_LEN_FOR_ITEMS;
    let shortest_run = if is_long { len / 16 } else { 1 };
    while len >= shortest_run {
        for start in (0..items.len()).step_by(len).rev() {
            let end = items.len().min(start + len);
            lists.push([&items[..start], &items[end..]].concat());
        }
        len /= 2;
    }
    if is_long {
        let cuts = std::iter::successors(Some(len), |cut| Some(cut / 2)).take_while(|cut| *cut > 0);
        for cut in cuts {
            lists.extend([items[..items.len() - cut].to_vec(), items[cut..].to_vec()]);
        }
        lists.extend(with_simplest_runs(items, &simpler));
        return lists;
    }
    if items.len() > MAX_LEN_WITHOUT_RUNS {
        lists.extend(with_simplest_runs(items, &simpler));
    }
    for (position, item) in items.iter().enumerate() {
        for replacement in simpler(item) {
            let mut list = items.to_owned();
            list[position] = replacement;
            lists.push(list);
        }
    }
    lists
}

/// The list with all items of a run at their simplest. The runs are halves, quarters and so on of
/// the items that are not yet so, and there are few enough of them for a long list.
fn with_simplest_runs<T: Clone>(items: &[T], simpler: &impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let simplest =
        |(position, item): (usize, &T)| Some((position, simpler(item).into_iter().next()?));
    let changes = Vec::from_iter(items.iter().enumerate().filter_map(simplest));
    let mut lists = Vec::new();
    for parts in [1, 2, 4, 8, 16]
        .into_iter()
        .filter(|parts| *parts / 2 < changes.len())
    {
        for run in changes.chunks(changes.len().div_ceil(parts)) {
            let mut list = items.to_owned();
            run.iter()
                .for_each(|(position, item)| list[*position] = item.clone());
            lists.push(list);
        }
    }
    lists
}

/// The distinct values that hold no others.
pub(super) fn leaves(calls: &[Call]) -> Vec<Value> {
    fn add(value: &Value, found: &mut Vec<Value>) {
        match value {
            Value::State(calls) => leaves(calls).iter().for_each(|leaf| add(leaf, found)),
            Value::List(_) | Value::Variant(..) => {
                value.parts().iter().for_each(|part| add(part, found));
            }
            leaf if !found.contains(leaf) => found.push(leaf.clone()),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for argument in calls.iter().flat_map(|call| &*call.arguments) {
        add(argument, &mut found);
    }
    found
}

pub(super) fn map_leaves(calls: &[Call], change: &dyn Fn(&Value) -> Value) -> Vec<Call> {
    fn map(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
        match value {
            Value::State(calls) => Value::State(map_leaves(calls, change)),
            Value::List(items) => Value::List(items.iter().map(|item| map(item, change)).collect()),
            Value::Variant(position, content) => {
                Value::Variant(*position, Box::new(map(content, change)))
            }
            leaf => change(leaf),
        }
    }
    let map_call = |call: &Call| {
        let arguments = call.arguments.iter().map(|each| map(each, change));
        call.with_arguments(&Vec::from_iter(arguments))
    };
    calls.iter().map(map_call).collect()
}
