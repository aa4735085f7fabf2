//! The name of a new test, which says what is called and how it behaves.

use mantic_calls::Value;

use crate::search::{CallTable, Expr, Function, Item, Kind, Plain, SIZE_HINT_HOLDS};
use crate::suggest::words::{Inputs, as_identifier, of_message};
use crate::text::snake_case;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::suggest) struct Name {
    /// For a function that has only this case.
    pub alone: String,
    /// For a function that has several cases of this behaviour.
    pub shared: String,
}

impl Name {
    fn fixed(name: String) -> Name {
        Name {
            alone: name.clone(),
            shared: name,
        }
    }

    /// `start`, followed by `inputs` or else by `any`.
    fn ending_in(start: &str, inputs: Option<String>, any: &str) -> Name {
        Name {
            alone: format!("{start}_{}", inputs.as_deref().unwrap_or(any)),
            shared: format!("{start}_{any}"),
        }
    }
}

/// A case with its result.
struct Case<'a> {
    table: &'a CallTable,
    spine: Vec<&'a Expr>,
    value: &'a Value,
    inputs: Inputs,
}

pub(super) fn of_test(table: &CallTable, expr: &Expr, value: &Value) -> Name {
    let case = Case {
        table,
        spine: expr.spine().collect(),
        value,
        inputs: inputs_of(table, expr),
    };
    let Name { alone, shared } = case.name();
    Name {
        alone: as_identifier(&alone),
        shared: as_identifier(&shared),
    }
}

impl<'a> Case<'a> {
    fn function(&self, expr: &Expr) -> &'a Function {
        &self.table.functions[expr.function]
    }

    /// The calls of the crate's functions, the last one first.
    fn calls(&self) -> impl Iterator<Item = (&'a Expr, &'a Item)> {
        let calls = self
            .spine
            .iter()
            .filter(|it| matches!(self.function(it).kind, Kind::Call | Kind::Change(_)));
        calls.filter_map(|&it| Some((it, self.table.item_of(it.function)?)))
    }

    fn name(&self) -> Name {
        let view = self.function(self.spine[0]);
        let shown = self.table.item_of(self.spine[0].function);
        let shown = shown.map(|it| snake_case(&it.owner)).unwrap_or_default();
        let failure = self
            .spine
            .iter()
            .position(|it| self.function(it).code.ends_with(".err()?"));
        let failed = failure.and_then(|at| {
            self.spine[at..]
                .iter()
                .find_map(|it| self.table.item_of(it.function))
        });
        match (view.kind, self.calls().next(), failed) {
            (Kind::Debug, ..) => Name::fixed(format!("{shown}_has_debug_output")),
            (Kind::Format, ..) if matches!(self.value, Value::Text(_)) => {
                Name::fixed(format!("{shown}_{}", of_format(&view.code)))
            }
            (_, _, Some(item)) => self.of_error(&subject(self.table, item)),
            (_, Some((call, item)), _) => self.of_result(call, item),
            (_, None, _) => {
                let constant = self
                    .spine
                    .last()
                    .map(|it| last_name(&self.function(it).written));
                Name::ending_in(
                    &format!("{shown}_displays"),
                    constant.filter(|it| !it.is_empty()),
                    "its_text",
                )
            }
        }
    }

    fn of_error(&self, subject: &str) -> Name {
        let written = &self.function(self.spine[0]).written;
        match self.value {
            // A getter of an error may only repeat the input.
            Value::Text(message) if message.contains(' ') || written == "$0.to_string()" => {
                Name::fixed(format!("{subject}_reports_{}", of_message(message)))
            }
            _ if written.starts_with("matches!") => {
                Name::fixed(format!("{subject}_reports_{}", last_name(written)))
            }
            _ => Name::ending_in(
                &format!("{subject}_rejects"),
                self.inputs.described(),
                "invalid_input",
            ),
        }
    }

    /// The constructor, if `call` only looks at a value that has been made from nothing.
    fn maker_of_fresh_value(&self, call: &Expr) -> Option<&'a Item> {
        match Vec::from_iter(self.calls())[..] {
            [(_, item), (made, maker)]
                if call.arguments.len() == 1 && maker.owner == item.owner =>
            {
                made.arguments
                    .iter()
                    .all(|it| it.literal == Some(Value::UNIT))
                    .then_some(maker)
            }
            _ => None,
        }
    }

    /// `call` is the last one, and is of `item`.
    fn of_result(&self, call: &Expr, item: &Item) -> Name {
        let (view, subject) = (self.function(self.spine[0]), subject(self.table, item));
        let (is_true, inputs) = (*self.value == Value::Int(1), self.inputs.described());
        let mut views = self.spine.iter().take_while(|it| **it != call);
        let is_whole_result = views.all(|it| self.function(it).kind == Kind::Unwrap);
        let plain = self
            .table
            .plain_result(self.spine[0].function)
            .filter(|_| is_whole_result);
        let owner = snake_case(&item.owner);
        let is_change = |(other, _): &(&Expr, &Item)| {
            *other != call && matches!(self.function(other).kind, Kind::Change(_))
        };
        if view.written == SIZE_HINT_HOLDS {
            let maker = self
                .calls()
                .find(|it| self.function(it.0).kind == Kind::Call);
            return Name::fixed(format!(
                "{}_keeps_its_size_hint",
                method(maker.map_or(item, |it| it.1))
            ));
        }
        let is_changed = self.calls().any(|it| is_change(&it));
        if !is_changed && (view.code.ends_with(".is_ok()") || view.code.ends_with(".is_some()")) {
            return match is_true {
                true => Name::ending_in(&format!("{subject}_accepts"), inputs, "valid_input"),
                false => Name::ending_in(&format!("{subject}_rejects"), inputs, "invalid_input"),
            };
        }
        match (plain, item.method.as_str(), is_true) {
            (Some(Plain::Bool), "eq", true) => Name::fixed(format!("{owner}_equals_itself")),
            (Some(Plain::Bool), "eq", false) => {
                Name::fixed(format!("different_{owner}_values_are_unequal"))
            }
            (Some(Plain::Bool), "hash", true) => {
                Name::fixed(format!("equal_{owner}_values_hash_alike"))
            }
            (Some(Plain::Bool), "hash", false) => {
                Name::fixed(format!("different_{owner}_values_hash_differently"))
            }
            (_, "cmp" | "partial_cmp", _) => Name::fixed(format!("{subject}_orders_values")),
            (Some(Plain::Bool), ..) if let Some((_, change)) = self.calls().find(is_change) => {
                Name::fixed(format!("{subject}_is_{is_true}_after_{}", change.method))
            }
            _ if let Some((_, change)) = self.calls().find(is_change) => {
                // A method without arguments only shows what the change has done.
                let features = self.inputs.features().filter(|_| call.arguments.len() == 1);
                Name::fixed(match features {
                    Some(features) => {
                        format!("{}_handles_{features}", self::subject(self.table, change))
                    }
                    None => format!("{subject}_after_{}", change.method),
                })
            }
            _ if let Some(maker) = self.maker_of_fresh_value(call) => {
                let outcome = match plain {
                    Some(Plain::Bool) => format!("is_{is_true}"),
                    _ => "is_known".to_owned(),
                };
                let (when, shared) = match maker.method.as_str() {
                    "new" | "default" => (
                        "by_default".to_owned(),
                        format!("{owner}_has_known_defaults"),
                    ),
                    other => (
                        format!("for_{other}"),
                        format!("{other}_{owner}_has_known_properties"),
                    ),
                };
                Name {
                    alone: format!("{subject}_{outcome}_{when}"),
                    shared,
                }
            }
            (Some(Plain::Bool), ..) => {
                let shared = format!("{subject}_returns_{is_true}");
                let alone = inputs.map(|it| format!("{subject}_is_{is_true}_for_{it}"));
                Name {
                    alone: alone.unwrap_or(shared.clone()),
                    shared,
                }
            }
            (_, "default", _) if call.arguments.is_empty() => {
                Name::fixed(format!("{owner}_has_known_defaults"))
            }
            _ if let Some(features) = self.inputs.features() => {
                Name::fixed(format!("{subject}_handles_{features}"))
            }
            _ => {
                let shared = format!("{subject}_gives_known_values");
                // The literals that a value is made from say little about the call that takes it.
                let is_direct = call.arguments.iter().all(|it| it.literal.is_some());
                let alone = inputs
                    .filter(|_| is_direct)
                    .map(|it| format!("{subject}_of_{it}"));
                Name {
                    alone: alone.unwrap_or(shared.clone()),
                    shared,
                }
            }
        }
    }
}

fn inputs_of(table: &CallTable, case: &Expr) -> Inputs {
    let (mut inputs, nodes) = (Inputs::default(), case.nodes());
    // The options that a test sets are what it is about.
    for &setting in &nodes {
        let is_for_an_argument = !case.spine().any(|it| it == setting);
        let setter = table
            .item_of(setting.function)
            .filter(|_| is_for_an_argument);
        let option = table.functions[setting.function]
            .updated_field()
            .or(setter.and_then(|it| it.method.strip_prefix("set_")));
        if let Some((option, value)) = option.zip(setting.arguments.get(1)) {
            let value = inputs_of(table, value).described();
            inputs.add_feature(
                &Vec::from_iter([option].into_iter().chain(value.as_deref())).join("_"),
            );
        }
    }
    if inputs.features().is_some() {
        return inputs;
    }
    let is_lent_for_output = |leaf: &Expr| {
        case.any(&|it| {
            table.functions[it.function].kind == Kind::BorrowMut && it.arguments[0] == *leaf
        })
    };
    let mut has_new_value = false;
    for leaf in nodes.iter().filter(|it| it.arguments.is_empty()) {
        let function = &table.functions[leaf.function];
        match (
            leaf.literal.as_ref().zip(table.plain_result(leaf.function)),
            last_name(&function.written).as_str(),
        ) {
            (Some((value, _)), _) if *value == Value::UNIT && is_lent_for_output(leaf) => {}
            (Some((value, plain)), _) => inputs.add(plain, value),
            (None, "new" | "default") => {
                has_new_value = nodes
                    .iter()
                    .any(|it| it != leaf && table.item_of(it.function).is_some())
            }
            (None, "none" | "") => {}
            (None, constant) if function.kind == Kind::Build => inputs.add_feature(constant),
            (None, _) => {}
        }
    }
    let is_changed = case.any(&|it| matches!(table.functions[it.function].kind, Kind::Change(_)));
    if has_new_value && !is_changed && inputs.features().is_none() {
        inputs.add_feature("empty_input");
    }
    inputs
}

/// The last name of the last path in `code`, in snake case.
fn last_name(code: &str) -> String {
    let rest = code.rsplit("::").next().unwrap_or_default();
    snake_case(
        rest.split(|it: char| !it.is_alphanumeric() && it != '_')
            .next()
            .unwrap_or_default(),
    )
}

fn method(item: &Item) -> &str {
    if item.method == "from_str" {
        "parse"
    } else {
        &item.method
    }
}

/// A function's name, with its type if that tells it from others.
fn subject(table: &CallTable, item: &Item) -> String {
    let has_namesake = table
        .items
        .iter()
        .any(|it| method(it) == method(item) && it.owner != item.owner);
    let is_vague = has_namesake || method(item).len() < 6 || item.of_trait.is_some();
    let is_of_type =
        item.owner.starts_with(char::is_uppercase) && item.of_trait.as_ref() != Some(&item.owner);
    match is_vague && is_of_type {
        true => format!("{}_{}", snake_case(&item.owner), method(item)),
        false => method(item).to_owned(),
    }
}

fn of_format(code: &str) -> &'static str {
    match code.split(':').nth(1).and_then(|it| it.chars().next()) {
        Some('>') => "is_padded_on_the_left",
        Some('*') => "is_centred_in_its_width",
        Some('.') => "is_formatted_with_a_precision",
        Some('+') => "is_formatted_with_a_sign",
        _ => "is_formatted_in_the_alternate_form",
    }
}
