//! One check of an existing test, with the statements that it needs and a hole for each literal.
//! No I/O.

use std::collections::BTreeSet;
use std::ops::Range;

use mantic_calls::Value;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{ItemFn, Lit, Stmt};

use crate::search::Plain;
use crate::syntax::{SourceText, attributes, has_word, words};

const MAX_STATEMENTS: usize = 8;
const MAX_LINES: usize = 16;
const MAX_HOLES: usize = 16;
/// A test with one of these words does not get its inputs from its literals alone.
const UNSTEADY: [&str; 7] = [
    "now",
    "rand",
    "random",
    "rng",
    "thread_rng",
    "fastrand",
    "sleep",
];
/// Their arguments are messages, or name a program, a variable or a place, and are never varied.
const FIXED_ARGUMENTS: [&str; 10] = [
    "bind",
    "cargo_bin",
    "connect",
    "context",
    "env",
    "expect",
    "expect_err",
    "open",
    "read_to_string",
    "var",
];
/// The methods by which `assert_cmd` compares what a program has printed.
const STREAMS: [&str; 2] = ["stdout", "stderr"];

/// What the copy of a test reads its literals with. The file has each as a line of hex digits.
const READERS: &str = r#"
    fn mantic_bytes(at: usize) -> &'static [u8] {
        let text = ::std::fs::read_to_string(::std::env::var("VARIABLE").unwrap() + ".input").unwrap();
        let line = text.split('\n').nth(at).unwrap();
        let byte = |at: usize| u8::from_str_radix(&line[at..at + 2], 16).unwrap();
        (0..line.len()).step_by(2).map(byte).collect::<::std::vec::Vec<u8>>().leak()
    }
    fn mantic_text(at: usize) -> &'static str { ::std::str::from_utf8(mantic_bytes(at)).unwrap() }
    fn mantic_like<T: ::std::str::FromStr>(_: T, at: usize) -> T { mantic_text(at).parse().ok().unwrap() }
"#;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Template {
    /// The function's attributes and signature, before and after its name.
    head: [String; 2],
    pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hole {
    pub plain: Plain,
    /// What follows the literal, as in `5u8`.
    suffix: String,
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
}

impl Template {
    /// A test function that reads its literals from the file beside the one that `variable` names.
    pub(super) fn reading_copy(&self, name: &str, variable: &str, samples: &[Value]) -> String {
        let body = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) | Piece::Either(_, text) => text.clone(),
            Piece::Hole(at) => match &self.holes[*at].plain {
                Plain::Str => format!("mantic_text({at})"),
                plain if plain.is_bytes() => format!("mantic_bytes({at})"),
                _ => format!("mantic_like({}, {at})", self.holes[*at].code(&samples[*at])),
            },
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
        let bytes = |(hole, value): (&Hole, &Value)| match (&hole.plain, value) {
            (_, Value::Text(text)) => text.clone().into_bytes(),
            (_, Value::List(items)) => items
                .iter()
                .map(|it| {
                    if let Value::Int(byte) = it {
                        *byte as u8
                    } else {
                        0
                    }
                })
                .collect(),
            (Plain::Char, Value::Int(code)) => char::from_u32(*code as u32)
                .unwrap_or_default()
                .to_string()
                .into_bytes(),
            (Plain::Int(_), Value::Int(number)) => number.to_string().into_bytes(),
            (plain, _) => plain.code(value, false).into_bytes(),
        };
        let lines = self.holes.iter().zip(values).map(bytes);
        lines
            .map(|line| String::from_iter(line.iter().map(|byte| format!("{byte:02x}"))) + "\n")
            .collect()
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

impl Hole {
    fn code(&self, value: &Value) -> String {
        match value {
            Value::List(items) => {
                let bytes = Vec::from_iter(items.iter().map(|it| {
                    if let Value::Int(byte) = it {
                        *byte as u8
                    } else {
                        0
                    }
                }));
                format!("b\"{}\"", bytes.escape_ascii()).replace("\\'", "'")
            }
            Value::Int(number) if matches!(self.plain, Plain::Int(_)) => {
                format!("{number}{}", self.suffix)
            }
            _ => self.plain.code(value, false) + &self.suffix,
        }
    }

    fn of(literal: &Lit) -> Option<(Hole, Value)> {
        let (plain, value) = match literal {
            // Another address would be another machine.
            Lit::Str(text) if text.value().contains("://") => return None,
            Lit::Str(text) => (Plain::Str, Value::Text(text.value())),
            Lit::ByteStr(bytes) => {
                let items = bytes.value().into_iter().map(|it| Value::Int(it.into()));
                (
                    Plain::Slice(Box::new(Plain::Int("u8"))),
                    Value::List(items.collect()),
                )
            }
            Lit::Char(letter) => (Plain::Char, Value::Int(letter.value() as i128)),
            Lit::Int(number) if !number.suffix().starts_with('f') => {
                (Plain::Int("u64"), Value::Int(number.base10_parse().ok()?))
            }
            Lit::Float(number) => (
                Plain::Float("f64"),
                Value::float(number.base10_parse().ok()?),
            ),
            Lit::Bool(truth) => (Plain::Bool, Value::Int(truth.value.into())),
            _ => return None,
        };
        Some((
            Hole {
                plain,
                suffix: literal.suffix().to_owned(),
            },
            value,
        ))
    }
}

/// A template for each check of `test`. One that expects a panic, or takes arguments, has none.
pub(super) fn instances(test: &ItemFn, source: &SourceText<'_>) -> Vec<Instance> {
    let names = Vec::from_iter(test.attrs.iter().map(|it| attributes::path_of(it.path())));
    if names
        .iter()
        .any(|it| it == "should_panic" || it == "ignore")
        || !test.sig.inputs.is_empty()
        || UNSTEADY
            .iter()
            .any(|word| has_word(&source.text[source.whole_range(&test.block)], word))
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
    let checks = (0..statements.len()).filter(|&at| is_check(statements, at, source));
    let slices =
        checks.map(|at| [needed_by(statements, at, source), Vec::from_iter(tail)].concat());
    slices
        .filter_map(|slice| instance(&head, &slice, source))
        .collect()
}

fn text_of<'a>(statement: &Stmt, source: &SourceText<'a>) -> &'a str {
    &source.text[source.whole_range(statement)]
}

/// An assertion, or a call of a function that has no result to be of use otherwise.
fn is_check(statements: &[Stmt], at: usize, source: &SourceText<'_>) -> bool {
    let text = text_of(&statements[at], source);
    match &statements[at] {
        Stmt::Local(_) | Stmt::Item(_) => false,
        Stmt::Expr(syn::Expr::Call(_), _) if !text.contains("&mut") => true,
        _ => text.contains("assert") || at + 1 == statements.len(),
    }
}

/// The check at `at`, after the statements that make or change what it names.
fn needed_by<'s>(statements: &'s [Stmt], at: usize, source: &SourceText<'_>) -> Vec<&'s Stmt> {
    let names_in = |tokens: &dyn ToTokens| {
        BTreeSet::from_iter(words(&tokens.to_token_stream().to_string()).map(str::to_owned))
    };
    let bound_by = |statement: &Stmt| match statement {
        Stmt::Local(local) => Bindings::of(&local.pat),
        _ => BTreeSet::new(),
    };
    let variables: BTreeSet<String> = statements[..at].iter().flat_map(bound_by).collect();
    let (mut needed, mut kept) = (names_in(&statements[at]), vec![&statements[at]]);
    for (position, statement) in statements[..at].iter().enumerate().rev() {
        let is_needed = match statement {
            Stmt::Local(_) => !bound_by(statement).is_disjoint(&needed),
            Stmt::Item(syn::Item::Fn(function)) => needed.contains(&function.sig.ident.to_string()),
            Stmt::Item(item) => {
                names_in(item)
                    .iter()
                    .any(|it| needed.contains(it) && !["use", "std", "const"].contains(&&**it))
                    || text_of(statement, source).contains('*')
            }
            _ => {
                !is_check(statements, position, source)
                    && names_in(statement)
                        .iter()
                        .any(|it| needed.contains(it) && variables.contains(it))
            }
        };
        if is_needed {
            needed = &needed - &bound_by(statement);
            match statement {
                Stmt::Local(local) => {
                    needed.extend(local.init.iter().flat_map(|it| names_in(&it.expr)))
                }
                _ => needed.extend(names_in(statement)),
            }
            kept.insert(0, statement);
        }
    }
    kept
}

#[derive(Default)]
struct Bindings(BTreeSet<String>);

impl Bindings {
    fn of(pattern: &syn::Pat) -> BTreeSet<String> {
        let mut bindings = Bindings::default();
        bindings.visit_pat(pattern);
        bindings.0
    }
}

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.0.insert(binding.ident.to_string());
    }
}

fn instance(head: &[String; 2], statements: &[&Stmt], source: &SourceText<'_>) -> Option<Instance> {
    let (mut pieces, mut holes, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for statement in statements {
        let (range, text) = (source.whole_range(statement), text_of(statement, source));
        let mut edits = Edits {
            source,
            found: Vec::new(),
        };
        // A literal in a pattern or in an item cannot be read at run time.
        if !matches!(statement, Stmt::Item(_)) && !has_word(text, "match") {
            edits.visit_stmt(statement);
            for (range, literal) in literals(statement.to_token_stream(), source, usize::MAX) {
                if let Some((hole, value)) = Hole::of(&literal) {
                    edits.found.push((range, Piece::Hole(holes.len())));
                    holes.push(hole);
                    values.push(value);
                }
            }
        }
        edits.found.sort_by_key(|it| (it.0.start, it.0.end));
        let mut copied = range.start;
        for (range, piece) in edits.found {
            pieces.extend([
                Piece::Text(source.text[copied..range.start].to_owned()),
                piece,
            ]);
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
        .map(|it| text_of(it, source).lines().count())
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
    })
}

/// The literals in the first `arguments` of a list that can be varied.
fn literals(
    tokens: TokenStream,
    source: &SourceText<'_>,
    mut arguments: usize,
) -> Vec<(Range<usize>, Lit)> {
    let tokens = Vec::from_iter(tokens);
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if arguments == 0 {
            break;
        }
        let before = |distance: usize| {
            at.checked_sub(distance)
                .map(|it| tokens[it].to_string())
                .unwrap_or_default()
        };
        let is_field = before(1) == "." && before(2) != ".";
        match token {
            TokenTree::Punct(sign) if sign.as_char() == ',' => {
                arguments = arguments.saturating_sub(1)
            }
            TokenTree::Group(group) => {
                let varied = varied_arguments(group, [&before(1), &before(2), &before(4)]);
                found.extend(literals(group.stream(), source, varied));
            }
            // After a `;` in brackets comes the length of an array.
            _ if is_field || before(1) == ";" => {}
            other => found.extend(
                syn::parse2(other.to_token_stream())
                    .ok()
                    .map(|it| (source.span(other.span()), it)),
            ),
        }
    }
    found
}

/// How many of the arguments in `group` can be varied, given the tokens 1, 2 and 4 before it.
fn varied_arguments(group: &Group, [last, second_last, owner]: [&str; 3]) -> usize {
    match (last, second_last) {
        ("!", "assert") => 1,
        ("!", "assert_eq" | "assert_ne") => 2,
        ("!", name)
            if name == "vec"
                || name.starts_with("assert")
                || !name.starts_with(char::is_alphabetic) =>
        {
            usize::MAX
        }
        ("!" | "#", _) => 0,
        ("new", _) if owner == "Command" => 0,
        (name, _)
            if group.delimiter() == Delimiter::Parenthesis && FIXED_ARGUMENTS.contains(&name) =>
        {
            0
        }
        _ => usize::MAX,
    }
}

/// Turns `.stdout("text")` into an `assert_eq!`, whose message says what was printed instead.
struct Edits<'a, 'b> {
    source: &'a SourceText<'b>,
    found: Vec<(Range<usize>, Piece)>,
}

impl Visit<'_> for Edits<'_, '_> {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if let [syn::Expr::Lit(text)] = Vec::from_iter(&call.args)[..]
            && matches!(text.lit, Lit::Str(_))
            && STREAMS.iter().any(|it| call.method == it)
        {
            let (whole, text) = (self.source.whole_range(call), self.source.whole_range(text));
            let receiver = self.source.whole_range(&call.receiver);
            let printed = format!(
                "::std::string::String::from_utf8_lossy(&checked.get_output().{})",
                call.method
            );
            let edits = [
                (whole.start..whole.start, "({ let checked = ".to_owned()),
                (
                    receiver.end..text.start,
                    format!("; assert_eq!({printed}, "),
                ),
                (text.end..whole.end, "); checked })".to_owned()),
            ];
            self.found.extend(edits.map(|(range, copy)| {
                (
                    range.clone(),
                    Piece::Either(self.source.text[range].to_owned(), copy),
                )
            }));
        }
        visit::visit_expr_method_call(self, call);
    }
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
}
