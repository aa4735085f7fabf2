//! A candidate as code, laid out as rustfmt would leave it.

use super::candidate::Candidate;
use super::values::Value;
use crate::inject::PointKind;

const LINE_WIDTH: usize = 100;
/// rustfmt gives each argument of a call a line of its own beyond this.
const ARGUMENTS_WIDTH: usize = 60;

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];

/// A claim about an expression.
#[derive(Debug, PartialEq)]
pub(super) enum Statement {
    Holds(String),
    Equals(String, String),
}

impl Value {
    /// The claim that `expression` has this value, if its `Debug` text is also Rust.
    pub(super) fn as_literal(&self, expression: &str) -> Option<Statement> {
        let mut name = self.type_name.as_str();
        let mut place = expression.to_owned();
        while let Some(inner) = name
            .strip_prefix("&mut ")
            .or(name.strip_prefix('&'))
            .filter(|_| name != "&str")
        {
            name = inner;
            place.insert(0, '*');
        }
        let is_list = name.starts_with('[') || name.starts_with("alloc::vec::Vec<");
        let elements = name
            .strip_prefix("alloc::vec::Vec")
            .unwrap_or(name)
            .replace("core::option::Option", "");
        let mut words = elements
            .split(|letter: char| "<>()[],; ".contains(letter))
            .filter(|word| !word.is_empty());
        let is_primitive = words.all(|word| {
            PRIMITIVES.contains(&word) || word == "&str" || word.parse::<usize>().is_ok()
        });
        let has_no_literal =
            name.contains('f') && (self.text.contains("NaN") || self.text.contains("inf"));
        Some(match self.text.as_str() {
            "true" if name == "bool" => Statement::Holds(place),
            "false" if name == "bool" => Statement::Holds(format!("!{place}")),
            "[]" if is_list => Statement::Holds(format!("{expression}.is_empty()")),
            "None" if name.starts_with("core::option::Option<") => {
                Statement::Holds(format!("{expression}.is_none()"))
            }
            text if is_primitive && !has_no_literal || name == "alloc::string::String" => {
                Statement::Equals(place, text.to_owned())
            }
            _ => return None,
        })
    }

    fn as_debug_text(&self, expression: &str) -> Statement {
        let needs_escapes = self.text.contains(['"', '\\']);
        let literal = if needs_escapes && !self.text.contains("\"#") {
            format!("r#\"{}\"#", self.text)
        } else {
            format!("{:?}", self.text)
        };
        Statement::Equals(format!("format!(\"{{:?}}\", {expression})"), literal)
    }
}

impl Candidate {
    fn statement(&self) -> Statement {
        let (value, expression) = (&self.value, &self.point.expression);
        let literal = value
            .as_literal(expression)
            .filter(|_| !self.needs_debug_text);
        literal.unwrap_or_else(|| value.as_debug_text(expression))
    }

    /// The assertion or attribute. It starts after `indent`, which its later lines repeat.
    pub(super) fn code(&self, indent: &str) -> String {
        let PointKind::Inside { path, place, .. } = &self.point.kind else {
            return match self.statement() {
                Statement::Equals(left, right) => {
                    call("assert_eq!(", &[left, right], ");", indent, ARGUMENTS_WIDTH)
                }
                Statement::Holds(condition) => {
                    call("assert!(", &[condition], ");", indent, LINE_WIDTH)
                }
            };
        };
        let exceptions = self
            .guard
            .iter()
            .map(|(name, value)| match value.text.as_str() {
                "true" => format!("!{name}"),
                "false" => name.clone(),
                text => format!("{name} != {text}"),
            });
        let claim = match self.statement() {
            Statement::Equals(left, right) => format!("{left} == {right}"),
            Statement::Holds(condition) => condition,
        };
        let condition = Vec::from_iter(exceptions.chain([claim])).join(" || ");
        call(
            "#[mantic::inner(",
            &[path.clone(), place.to_string(), condition],
            ")]",
            indent,
            LINE_WIDTH,
        )
    }
}

fn call(open: &str, arguments: &[String], close: &str, indent: &str, widest: usize) -> String {
    let in_a_row = arguments.join(", ");
    let line = format!("{open}{in_a_row}{close}");
    if in_a_row.chars().count() <= widest && indent.len() + line.chars().count() <= LINE_WIDTH {
        return line;
    }
    let deeper = if indent.contains('\t') { "\t" } else { "    " };
    format!(
        "{open}\n{indent}{deeper}{}\n{indent}{close}",
        arguments.join(&format!(",\n{indent}{deeper}"))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(type_name: &str, text: &str, expected: &str) {
        let value = Value {
            depth: 0,
            type_name: type_name.to_owned(),
            text: text.to_owned(),
        };
        let code = match value
            .as_literal("x")
            .unwrap_or_else(|| value.as_debug_text("x"))
        {
            Statement::Holds(condition) => condition,
            Statement::Equals(left, right) => format!("{left} == {right}"),
        };
        assert_eq!(code, expected);
    }

    #[test]
    fn values_that_are_rust_become_literals() {
        check("&mut usize", "3", "*x == 3");
        check("bool", "false", "!x");
        check("&str", r#""a\"b""#, r#"x == "a\"b""#);
        check(
            "alloc::vec::Vec<(u8, core::option::Option<f64>)>",
            "[(1, Some(0.5))]",
            "x == [(1, Some(0.5))]",
        );
        check("&[shop::Item]", "[]", "x.is_empty()");
    }

    #[test]
    fn other_values_become_debug_texts() {
        check("f64", "NaN", r#"format!("{:?}", x) == "NaN""#);
        check(
            "shop::Item",
            r#"Item("{a}")"#,
            r##"format!("{:?}", x) == r#"Item("{a}")"#"##,
        );
        check(
            "shop::Item",
            r##"Item("#")"##,
            r##"format!("{:?}", x) == "Item(\"#\")""##,
        );
    }
}
