//! The name of a new test, which says what is called and on what.

use mantic_calls::Value;

use crate::search::{CallTable, Expr, Item, Kind, Plain};
use crate::suggest::words::{of_message, of_values};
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
    let literals = case
        .nodes()
        .into_iter()
        .filter_map(|it| table.plain_result(it.function).zip(it.literal.as_ref()));
    let inputs = of_values(&Vec::from_iter(literals));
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
        return with_inputs(format!("{shown}_is_formatted"), "for_");
    };
    let name = match (function(case).kind, value) {
        (Kind::Debug, _) => format!("{shown}_has_debug_output"),
        (Kind::Format, Value::Text(_)) => format!("{shown}_{}", of_format(&function(case).code)),
        (_, Value::Text(message)) if is_about(".err()?") => {
            format!("{}_reports_{}", subject(item), of_message(message))
        }
        _ if is_about(".err()?") => {
            with_inputs(format!("{}_rejects", subject(calls[calls.len() - 1].1)), "")
        }
        (_, Value::Int(truth))
            if function(case).code.ends_with(".is_ok()")
                || function(case).code.ends_with(".is_some()") =>
        {
            with_inputs(
                format!(
                    "{}_{}",
                    subject(item),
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
                None if is_truth => with_inputs(
                    format!("{}_is_{}", subject(item), *value == Value::Int(1)),
                    "for_",
                ),
                None if !shown.is_empty() && last != case => {
                    with_inputs(format!("{}_displays", subject(item)), "")
                }
                None => with_inputs(subject(item), "of_"),
            }
        }
    };
    // A test must not hide the function that it calls.
    let name = Vec::from_iter(
        name.split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty()),
    )
    .join("_");
    if table.items.iter().any(|it| it.method == name) {
        name + "_works"
    } else {
        name
    }
}

fn method(item: &Item) -> &str {
    if item.method == "from_str" {
        "parse"
    } else {
        &item.method
    }
}

/// A method with its type, or a function.
fn subject(item: &Item) -> String {
    match item.owner.starts_with(char::is_uppercase) {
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
