//! Learns what a varied test should expect, from the message with which it has failed. No I/O.

use std::sync::LazyLock;

use mantic_calls::Value;
use regex::Regex;
use syn::Lit;

use super::holes::Hole;
use crate::search::Plain;

/// The two sides of an `assert_eq!` that has failed.
static SIDES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?mR)^  left: (.*)\r?\n right: (.*)$").expect("the pattern is valid")
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\[^']+|\\')'|\b(?:\d+(?:\.\d+)?|true|false)\b"#)
        .expect("the pattern is valid")
});

/// `values` with the actual result in place of the expected one, and the holes that have changed.
pub(super) fn repaired(
    holes: &[Hole],
    values: &[Value],
    output: &str,
) -> Option<(Vec<Value>, std::ops::Range<usize>)> {
    let sides = SIDES.captures(output)?;
    [(&sides[2], &sides[1]), (&sides[1], &sides[2])]
        .into_iter()
        .find_map(|(expected, actual)| {
            let (wanted, found) = (literals_in(expected)?, literals_in(actual)?);
            let as_bytes = || {
                let at = (0..values.len()).rfind(|&at| {
                    expected.starts_with('[') && as_numbers(&values[at]).as_ref() == Some(&wanted)
                })?;
                Some((at..at + 1, vec![with_bytes(&holes[at].plain, &found)?]))
            };
            let as_texts = || {
                let at = (0..values.len())
                    .rfind(|&at| holes[at].is_list_of_texts() && values[at].items() == wanted)?;
                let fits = !found.is_empty() && found.iter().all(|it| matches!(it, Value::Text(_)));
                fits.then(|| (at..at + 1, vec![Value::List(found.clone())]))
            };
            let has_same_shape = !wanted.is_empty()
                && LITERAL.replace_all(expected, "_") == LITERAL.replace_all(actual, "_");
            let one_by_one = || {
                let start = has_same_shape
                    .then(|| values.windows(wanted.len()).rposition(|it| it == wanted))??;
                Some((start..start + wanted.len(), found.clone()))
            };
            let (range, new) = as_texts().or_else(as_bytes).or_else(one_by_one)?;
            let mut values = values.to_vec();
            values.splice(range.clone(), new);
            Some((values, range))
        })
}

fn literals_in(text: &str) -> Option<Vec<Value>> {
    let value = |found: regex::Match<'_>| {
        Some(match syn::parse_str(found.as_str()).ok()? {
            Lit::Str(text) => Value::Text(text.value()),
            Lit::Char(letter) => Value::Int(letter.value() as i128),
            Lit::Int(number) => Value::Int(number.base10_parse().ok()?),
            Lit::Float(number) => Value::float(number.base10_parse().ok()?),
            Lit::Bool(truth) => Value::Int(truth.value.into()),
            _ => return None,
        })
    };
    LITERAL.find_iter(text).map(value).collect()
}

/// The bytes of a literal, each as a number.
fn as_numbers(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::Text(text) => Some(text.bytes().map(|it| Value::Int(it.into())).collect()),
        Value::List(items) => Some(items.clone()),
        _ => None,
    }
}

/// The literal of type `plain` that has these bytes.
fn with_bytes(plain: &Plain, items: &[Value]) -> Option<Value> {
    let byte = |item: &Value| {
        if let Value::Int(number) = item {
            u8::try_from(*number).ok()
        } else {
            None
        }
    };
    let bytes: Vec<u8> = items.iter().map(byte).collect::<Option<_>>()?;
    Some(if plain.is_text() {
        Value::Text(String::from_utf8(bytes).ok()?)
    } else {
        Value::List(items.to_vec())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suggest::variations::template::instances;
    use crate::syntax::SourceText;

    fn repair(assertion: &str, left: &str, right: &str) -> Option<String> {
        let text = format!("fn t() {{ {assertion} }}");
        let found = instances(&syn::parse_str(&text).unwrap(), &SourceText::new(&text)).remove(0);
        let (values, _) = repaired(
            &found.template.holes,
            &found.values,
            &format!("  left: {left}\n right: {right}\n"),
        )?;
        Some(found.template.test("t", &values).lines().nth(1)?.to_owned())
    }

    #[test]
    fn the_expected_side_takes_the_actual_value_if_it_has_the_same_shape() {
        let assertion = r#"assert_eq!(f(1, "a"), Some((1, "a")));"#;
        let fixed = repair(assertion, r#"Some((2, "\n"))"#, r#"Some((1, "a"))"#);
        assert_eq!(fixed.unwrap(), r#"assert_eq!(f(1, "a"), Some((2, "\n")));"#);
        let list = r#"assert_eq!(f("a"), vec!["a"]);"#;
        assert_eq!(
            repair(list, r#"["b", "c"]"#, r#"["a"]"#).unwrap(),
            r#"assert_eq!(f("a"), vec!["b", "c"]);"#
        );
        assert_eq!(repair(assertion, "None", r#"Some((1, "a"))"#), None);
        assert_eq!(
            repair(r#"assert_eq!(b"a", f(3));"#, "[97]", "[98, 10]").unwrap(),
            r#"assert_eq!(b"b\n", f(3));"#
        );
    }
}
