//! Makes a failing sequence short and its values small.
//!
//! The shrinker knows no domain. It proposes simpler calls, and replay skips those that do not fit.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{borrow::ToOwned, vec};

use super::value::{Call, Value};

/// Counted in calls, not time, so that a seed gives the same report on any machine.
const BUDGET: usize = 400_000;
/// Longer sequences have too many pairs of calls to try.
const LONGEST_FOR_PAIRS: usize = 24;

/// Replays calls. If they still fail, it gives those that were made, up to the failure.
pub(crate) type Replay<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Vec<Call>>;

pub(crate) fn shrink(calls: Vec<Call>, replay: Replay<'_>) -> Vec<Call> {
    let mut shrinker = Shrinker {
        best: calls,
        replay,
        budget: BUDGET,
    };
    loop {
        let before = shrinker.best.clone();
        shrinker.delete_runs();
        shrinker.delete_with_constructor_change();
        shrinker.delete_with_renumbering();
        shrinker.delete_pairs();
        shrinker.lower_equal_values();
        shrinker.lower_each_value();
        if shrinker.best == before || shrinker.budget == 0 {
            return shrinker.best;
        }
    }
}

struct Shrinker<'a> {
    best: Vec<Call>,
    replay: Replay<'a>,
    budget: usize,
}

impl Shrinker<'_> {
    fn accepts(&mut self, candidate: &[Call]) -> bool {
        if self.budget == 0 || candidate == self.best {
            return false;
        }
        self.budget = self.budget.saturating_sub(candidate.len() + 1);
        let Some(made) = (self.replay)(candidate) else {
            return false;
        };
        self.best = made;
        true
    }

    fn without(&self, start: usize, len: usize) -> Vec<Call> {
        let mut calls = self.best.clone();
        calls.drain(start..calls.len().min(start + len));
        calls
    }

    /// Tries `attempt` at each call after the constructor, and again wherever it succeeds.
    fn at_each_call(&mut self, step: usize, attempt: impl Fn(&mut Self, usize) -> bool) {
        let mut position = 1;
        while position < self.best.len() && self.budget > 0 {
            if !attempt(self, position) {
                position += step;
            }
        }
    }

    fn delete_runs(&mut self) {
        let mut len = self.best.len().next_power_of_two();
        while len > 1 {
            len /= 2;
            self.at_each_call(len, |this, start| this.accepts(&this.without(start, len)));
        }
    }

    /// A call that only fills a container can go if the container gets smaller.
    fn delete_with_constructor_change(&mut self) {
        self.at_each_call(1, |this, position| {
            let mut calls = this.without(position, 1);
            simpler_calls(&this.best[0]).into_iter().any(|constructor| {
                calls[0] = constructor;
                this.accepts(&calls)
            })
        });
    }

    /// A call that only takes up a position can go if later indices and handles move down.
    fn delete_with_renumbering(&mut self) {
        self.at_each_call(1, |this, position| {
            let calls = this.without(position, 1);
            let (earlier, later) = calls.split_at(position);
            leaves(later).iter().any(|first| {
                let renumber = |value: &Value| match (value, first) {
                    (Value::Int(n), Value::Int(first)) if n >= first && *n > 0 => Value::Int(n - 1),
                    _ => value.clone(),
                };
                this.accepts(&[earlier, &map_leaves(later, &renumber)].concat())
            })
        });
    }

    /// A call and the one that undoes it can only go together.
    fn delete_pairs(&mut self) {
        if self.best.len() > LONGEST_FOR_PAIRS {
            return;
        }
        self.at_each_call(1, |this, first| {
            (first + 1..this.best.len()).any(|second| {
                let mut calls = this.without(second, 1);
                calls.remove(first);
                this.accepts(&calls)
            })
        });
    }

    /// A key that several calls share must change in all of them.
    fn lower_equal_values(&mut self) {
        for mut old in leaves(&self.best) {
            while let Some(new) = simpler(&old).into_iter().find(|new| {
                let replace = |value: &Value| if *value == old { new } else { value }.clone();
                // The constructor's argument is often a size that equals a key by chance.
                let Some((first, rest)) = self.best.split_first_chunk::<1>() else {
                    return false;
                };
                let in_methods = [&first[..], &map_leaves(rest, &replace)].concat();
                self.accepts(&in_methods) || self.accepts(&map_leaves(&self.best, &replace))
            }) {
                old = new;
            }
        }
    }

    fn lower_each_value(&mut self) {
        let mut position = 0;
        while position < self.best.len() && self.budget > 0 {
            let mut calls = self.best.clone();
            let is_lowered = simpler_calls(&self.best[position]).into_iter().any(|call| {
                calls[position] = call;
                self.accepts(&calls)
            });
            position += usize::from(!is_lowered);
        }
    }
}

fn simpler_calls(call: &Call) -> Vec<Call> {
    let mut calls = Vec::new();
    if call.adopts {
        calls.push(Call {
            adopts: false,
            ..call.clone()
        });
    }
    for (position, argument) in call.arguments.iter().enumerate() {
        let values = simpler(argument).into_iter();
        calls.extend(values.map(|value| call.with_argument(position, value)));
    }
    calls
}

/// Values that are strictly simpler, the simplest first.
fn simpler(value: &Value) -> Vec<Value> {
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
        Value::Opaque => Vec::new(),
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
    while len > 0 {
        for start in (0..items.len()).step_by(len).rev() {
            let end = items.len().min(start + len);
            lists.push([&items[..start], &items[end..]].concat());
        }
        len /= 2;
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

/// The distinct values that hold no others.
fn leaves(calls: &[Call]) -> Vec<Value> {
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

fn map_leaves(calls: &[Call], change: &dyn Fn(&Value) -> Value) -> Vec<Call> {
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
    let map_call = |call: &Call| Call {
        arguments: call
            .arguments
            .iter()
            .map(|each| map(each, change))
            .collect(),
        ..*call
    };
    calls.iter().map(map_call).collect()
}
