//! The name of a new test, which says what is called and on what.

use mantic_calls::Value;

use crate::search::{CallTable, Expr, Item, Kind, Plain, SIZE_HINT_HOLDS};
use crate::suggest::words::{joined, of_message, of_value};
use crate::text::snake_case;

pub(super) fn of_test(table: &CallTable, case: &Expr, value: &Value) -> String {
    let spine = Vec::from_iter(std::iter::successors(Some(case), |it| it.arguments.first()));
    let function = |expr: &Expr| &table.functions[expr.function];
    let is_call = |expr: &&&Expr| matches!(function(expr).kind, Kind::Call | Kind::Change(_));
    let calls = Vec::from_iter(
        spine
            .iter()
            .filter(is_call)
            .filter_map(|it| Some((*it, table.item_of(it.function)?))),
    );
    let mut arguments = Vec::new();
    add_arguments(table, case, &mut arguments);
    let inputs = joined(&arguments);
    let with_inputs = |start: String, link: &str| {
        if inputs.is_empty() {
            start
        } else {
            format!("{start}_{link}{inputs}")
        }
    };
    let shown = table
        .item_of(case.function)
        .map(|it| snake_case(&it.owner))
        .unwrap_or_default();
    let is_about = |ending: &str| spine.iter().any(|it| function(it).code.ends_with(ending));
    let Some(&(last, item)) = calls.first() else {
        return as_identifier(&with_inputs(format!("{shown}_displays"), ""));
    };
    let name = match (function(case).kind, value) {
        _ if function(case).written == SIZE_HINT_HOLDS => format!(
            "{}_keeps_its_size_hint",
            method(
                calls
                    .iter()
                    .find(|it| function(it.0).kind == Kind::Call)
                    .map_or(item, |it| it.1)
            )
        ),
        (Kind::Debug, _) => format!("{shown}_has_debug_output"),
        (Kind::Format, Value::Text(_)) => format!("{shown}_{}", of_format(&function(case).code)),
        (_, Value::Text(message)) if is_about(".err()?") => {
            format!("{}_reports_{}", subject(table, item), of_message(message))
        }
        _ if is_about(".err()?") => with_inputs(
            format!("{}_rejects", subject(table, calls[calls.len() - 1].1)),
            "",
        ),
        (_, Value::Int(truth))
            if function(case).code.ends_with(".is_ok()")
                || function(case).code.ends_with(".is_some()") =>
        {
            with_inputs(
                format!(
                    "{}_{}",
                    subject(table, item),
                    if *truth == 0 { "rejects" } else { "accepts" }
                ),
                "",
            )
        }
        _ => {
            let change = calls
                .iter()
                .find(|it| it.0 != last && matches!(function(it.0).kind, Kind::Change(_)));
            let is_truth = last == case && table.plain_result(case.function) == Some(&Plain::Bool);
            let truth = if *value == Value::Int(1) {
                "holds"
            } else {
                "fails"
            };
            match change {
                Some((_, change)) => format!("{}_after_{}", method(item), change.method),
                None if is_truth && item.method == "eq" => with_inputs(
                    format!("{}_equality_{truth}", snake_case(&item.owner)),
                    "for_",
                ),
                None if is_truth && item.method == "hash" => with_inputs(
                    format!(
                        "{}_hashes_{}",
                        snake_case(&item.owner),
                        if *value == Value::Int(1) {
                            "agree"
                        } else {
                            "differ"
                        }
                    ),
                    "for_",
                ),
                None if is_truth => with_inputs(
                    format!("{}_is_{}", subject(table, item), *value == Value::Int(1)),
                    "for_",
                ),

                None => with_inputs(subject(table, item), "of_"),
            }
        }
    };
    // A test must not hide the function that it calls.
    let name = as_identifier(&name);
    if table.items.iter().any(|it| it.method == name) {
        name + "_works"
    } else {
        name
    }
}

fn as_identifier(name: &str) -> String {
    let words = name
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_")
}

/// Words for each argument of the first call that has several, or else for the one input.
fn add_arguments(table: &CallTable, expr: &Expr, arguments: &mut Vec<String>) {
    let is_constructor = table
        .item_of(expr.function)
        .is_none_or(|it| it.method == "new" || it.method.starts_with("from"));
    match &expr.arguments[..] {
        [only] => add_arguments(table, only, arguments),
        [_, _, ..] if !is_constructor => {
            arguments.extend(expr.arguments.iter().map(|it| of_argument(table, it)))
        }
        _ => arguments.push(of_argument(table, expr)),
    }
    arguments.retain(|it| !it.is_empty());
}

/// The literals and the constants in an argument.
fn of_argument(table: &CallTable, argument: &Expr) -> String {
    let leaves = argument
        .nodes()
        .into_iter()
        .filter(|it| it.arguments.is_empty());
    let words = leaves.filter_map(|leaf| {
        match leaf.literal.as_ref().zip(table.plain_result(leaf.function)) {
            Some((value, plain)) => Some(of_value(plain, value)),
            None => match table.functions[leaf.function].written.rsplit("::").next()? {
                "new()" | "default()" => Some("empty".to_owned()),
                name => name
                    .chars()
                    .all(|it| it.is_alphanumeric() || it == '_')
                    .then(|| snake_case(name)),
            },
        }
    });
    Vec::from_iter(words).join("_")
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
    let is_vague = has_namesake || method(item).len() < 6;
    match is_vague && item.owner.starts_with(char::is_uppercase) {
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
