//! One check of an existing test, with the statements that it needs and a hole for each literal.
//! No I/O.

use mantic_calls::Value;

use syn::{ItemFn, Stmt};

use super::finder::{self, Edit};
use super::holes::{Hole, READERS};
use super::statements::{callee_of, code_of, is_check, needed_by};
use crate::syntax::{SourceText, attributes, has_word};

const MAX_STATEMENTS: usize = 8;
const MAX_LINES: usize = 16;
const MAX_HOLES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Template {
    /// The function's attributes and signature, before and after its name.
    head: [String; 2],
    pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Hole(usize),
    /// What the test has, and what its copy has in place of that.
    Either(String, String),
}

/// A template with the literals that the test has in it.
#[derive(Debug)]
pub(super) struct Instance {
    pub template: Template,
    pub values: Vec<Value>,
    /// For a check that is only a call: the name of the function, which has to do the asserting.
    pub checker: Option<String>,
}

impl Template {
    /// A test function that reads its literals from the file beside the one that `variable` names.
    pub(super) fn reading_copy(&self, name: &str, variable: &str, samples: &[Value]) -> String {
        let body = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) | Piece::Either(_, text) => text.clone(),
            Piece::Hole(at) => self.holes[*at].reading_code(*at, &samples[*at]),
        });
        let [before, after] = &self.head;
        format!(
            "#[allow(warnings)]\n{before}{name}{after}{{{}{}}}\n",
            READERS.replace("VARIABLE", variable),
            String::from_iter(body)
        )
    }

    /// The content of the file from which the reading copy takes `values`.
    pub(super) fn input(&self, values: &[Value]) -> String {
        let lines = self.holes.iter().zip(values);
        lines.map(|(hole, value)| hole.line(value) + "\n").collect()
    }

    /// A plain test function with `values` in it.
    pub(super) fn test(&self, name: &str, values: &[Value]) -> String {
        let body = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) | Piece::Either(text, _) => text.clone(),
            Piece::Hole(at) => self.holes[*at].code(&values[*at]),
        });
        let [before, after] = &self.head;
        format!("{before}{name}{after}{{\n{}}}\n", String::from_iter(body))
    }
}

/// Whether `code` seems to use the clock or random numbers, so that its literals alone do not decide
/// what it does.
pub(super) fn is_unsteady(code: &str) -> bool {
    const WORDS: [&str; 7] = [
        "now",
        "rand",
        "random",
        "rng",
        "thread_rng",
        "fastrand",
        "sleep",
    ];
    WORDS.iter().any(|word| has_word(code, word))
}

/// A template for each check of `test`. One that expects a panic, or takes arguments, has none.
pub(super) fn instances(test: &ItemFn, source: &SourceText<'_>) -> Vec<Instance> {
    let names = Vec::from_iter(test.attrs.iter().map(|it| attributes::path_of(it.path())));
    if names
        .iter()
        .any(|it| it == "should_panic" || it == "ignore")
        || !test.sig.inputs.is_empty()
        || is_unsteady(&source.text[source.whole_range(&test.block)])
    {
        return Vec::new();
    }
    let kept = test
        .attrs
        .iter()
        .zip(&names)
        .filter(|(_, name)| *name != "doc" && !name.ends_with("inner"));
    let attributes = String::from_iter(
        kept.map(|(it, _)| format!("{}\n", &source.text[source.whole_range(it)])),
    );
    let (signature, name) = (
        source.whole_range(&test.sig),
        source.span(test.sig.ident.span()),
    );
    let head = [
        attributes + &source.text[signature.start..name.start],
        format!("{} ", &source.text[name.end..signature.end]),
    ];
    let mut statements = &test.block.stmts[..];
    let mut tail = None;
    if let (syn::ReturnType::Type(..), [others @ .., last]) = (&test.sig.output, statements) {
        (statements, tail) = (others, Some(last));
    }
    // Only its own tool can write a snapshot.
    let is_snapshot = |at: usize| code_of(&statements[at], source).contains("_snapshot!");
    let checks =
        (0..statements.len()).filter(|&at| is_check(statements, at, source) && !is_snapshot(at));
    let slices = checks.map(|at| {
        (
            at,
            [needed_by(statements, at, source), Vec::from_iter(tail)].concat(),
        )
    });
    slices
        .filter_map(|(at, slice)| instance(&head, &slice, callee_of(&statements[at]), source))
        .collect()
}

fn instance(
    head: &[String; 2],
    statements: &[&Stmt],
    checker: Option<String>,
    source: &SourceText<'_>,
) -> Option<Instance> {
    let (mut pieces, mut holes, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for statement in statements {
        let (range, text) = (source.whole_range(statement), code_of(statement, source));
        // A literal in a pattern or in an item cannot be read at run time, and another range for a
        // loop makes a test that is only longer.
        let is_fixed = match statement {
            Stmt::Item(_) => true,
            Stmt::Expr(syn::Expr::ForLoop(it), _) if matches!(*it.expr, syn::Expr::Range(_)) => {
                true
            }
            _ => has_word(text, "match"),
        };
        let edits = if is_fixed {
            Vec::new()
        } else {
            finder::edits(statement, source)
        };
        let mut copied = range.start;
        for (range, edit) in edits {
            pieces.push(Piece::Text(source.text[copied..range.start].to_owned()));
            match edit {
                Edit::Hole(hole, value) => {
                    pieces.push(Piece::Hole(holes.len()));
                    holes.push(hole);
                    values.push(value);
                }
                Edit::Either(test, copy) => pieces.push(Piece::Either(test, copy)),
            }
            copied = range.end;
        }
        let is_open = matches!(statement, Stmt::Macro(it) if it.semi_token.is_none());
        pieces.push(Piece::Text(format!(
            "{}{}\n",
            &source.text[copied..range.end],
            if is_open { ";" } else { "" }
        )));
    }
    let lines: usize = statements
        .iter()
        .map(|it| code_of(it, source).lines().count())
        .sum();
    let is_short = statements.len() <= MAX_STATEMENTS
        && lines <= MAX_LINES
        && (1..=MAX_HOLES).contains(&holes.len());
    is_short.then(|| Instance {
        template: Template {
            head: head.clone(),
            pieces,
            holes,
        },
        values,
        checker,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_takes_along_what_it_needs_and_only_inputs_become_holes() {
        let text = r#"#[test] fn t() {
            let unused = 9;
            let mut list = make(b"a", [0u8; 4]).expect("made");
            assert!(list.0.is_empty(), "so {}", 1);
            list.push('x');
            assert_eq!(list.len(), 1);
        }"#;
        let found = instances(&syn::parse_str(text).unwrap(), &SourceText::new(text));
        let [first, second] = &found[..] else {
            panic!("{found:?}")
        };
        assert_eq!((first.values.len(), second.values.len()), (2, 4));
        let values = [
            Value::UNIT,
            Value::Int(7),
            Value::Int('"' as i128),
            Value::Int(2),
        ];
        let expected = "#[test]\nfn new() {\nlet mut list = make(b\"\", [7u8; 4]).expect(\"made\");\n\
            list.push('\"');\nassert_eq!(list.len(), 2);\n}\n";
        assert_eq!(second.template.test("new", &values), expected);
    }

    #[test]
    fn a_command_line_is_one_hole_and_a_failure_gets_its_exit_code() {
        let text =
            r#"#[test] fn t() { program().args(["-f", "1"]).assert().failure().stderr("no"); }"#;
        let found = instances(&syn::parse_str(text).unwrap(), &SourceText::new(text)).remove(0);
        let text = |text: &str| Value::Text(text.to_owned());
        let values = [Value::List(vec![text("-x")]), Value::Int(2), text("bad")];
        let expected = r#"program().args(["-x"]).assert().failure().code(2).stderr("bad");"#;
        assert_eq!(
            found.template.test("t", &values).lines().nth(2),
            Some(expected)
        );
    }

    fn last_instance(text: &str) -> Instance {
        instances(&syn::parse_str(text).unwrap(), &SourceText::new(text))
            .pop()
            .unwrap()
    }

    #[test]
    fn a_check_of_a_file_keeps_the_run_that_writes_it_and_the_run_takes_more_options() {
        let found = last_instance(
            r#"fn t() { let path = fresh(); program().arg(&path).assert().success(); check(&path, "a"); }"#,
        );
        let line = |values: &[Value]| {
            found
                .template
                .test("t", values)
                .lines()
                .nth(2)
                .unwrap()
                .to_owned()
        };
        assert_eq!(
            line(&found.values),
            "program().arg(&path).assert().success();"
        );
        let values = [
            Value::List(vec![Value::Text("-x".to_owned())]),
            found.values[1].clone(),
        ];
        assert_eq!(
            line(&values),
            r#"program().arg(&path).args(["-x"]).assert().success();"#
        );
    }

    #[test]
    fn arguments_without_a_flag_are_a_command_line_too() {
        let found = last_instance(r#"fn t() { program().args(&["a", "b"]).assert().success(); }"#);
        assert!(matches!(&found.template.holes[..], [only] if only.is_list_of_texts()));
    }

    #[test]
    fn a_long_text_keeps_its_lines_and_its_spaces() {
        let found = last_instance(r#"fn t() { check("a"); }"#);
        let text = format!("{}\n  \"b\"\n\n", "a.".repeat(40));
        let test = found.template.test("t", &[Value::Text(text.clone())]);
        assert_eq!(test.lines().count(), 5);
        assert_eq!(last_instance(&test).values, [Value::Text(text)]);
    }
}
