//! Finds the literals of a statement that can be varied. No I/O.

use std::ops::Range;

use mantic_calls::Value;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Lit, LitStr, Stmt, Token};

use super::holes::{Hole, MORE_OPTIONS, text_of};
use crate::search::Plain;
use crate::syntax::SourceText;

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

/// The methods that run a program once it has its arguments.
pub(super) const RUNS_A_PROGRAM: [&str; 3] = ["assert", "output", "status"];

/// What takes the place of a piece of a statement.
pub(super) enum Edit {
    /// With the value that the test has there.
    Hole(Hole, Value),
    /// What a new test has, and what the reading copy has.
    Either(String, String),
}

/// The edits that make a template of `statement`, in the order of its text.
pub(super) fn edits(statement: &Stmt, source: &SourceText<'_>) -> Vec<(Range<usize>, Edit)> {
    let mut finder = Finder {
        source,
        found: Vec::new(),
    };
    finder.add_literals(statement.to_token_stream(), usize::MAX);
    finder.visit_stmt(statement);
    finder.found.sort_by_key(|it| (it.0.start, it.0.end));
    finder.found
}

struct Finder<'a, 'b> {
    source: &'a SourceText<'b>,
    found: Vec<(Range<usize>, Edit)>,
}

impl Finder<'_, '_> {
    /// Adds the literals in the first `arguments` of a list.
    fn add_literals(&mut self, tokens: TokenStream, mut arguments: usize) {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            if arguments == 0 {
                break;
            }
            let before = |distance: usize| {
                at.checked_sub(distance)
                    .map(|it| tokens[it].to_string())
                    .unwrap_or_default()
            };
            let (is_field, is_vec) = (
                before(1) == "." && before(2) != ".",
                before(1) == "!" && before(2) == "vec",
            );
            let mut range = self.source.span(token.span());
            match token {
                TokenTree::Punct(sign) if sign.as_char() == ',' => {
                    arguments = arguments.saturating_sub(1)
                }
                TokenTree::Group(group)
                    if before(1) == "args"
                        && let Some((brackets, list)) = command_line_in(group) =>
                {
                    self.found.push((self.source.span(brackets.span()), list));
                }
                TokenTree::Group(group) if let Some(list) = list_of_texts(group, is_vec, false) => {
                    if is_vec {
                        range.start = self.source.span(tokens[at - 2].span()).start;
                    }
                    self.found.push((range, list));
                }
                TokenTree::Group(group) => {
                    let varied = varied_arguments(group, [&before(1), &before(2), &before(4)]);
                    self.add_literals(group.stream(), varied);
                }
                // After a `;` in brackets comes the length of an array.
                _ if is_field || before(1) == ";" => {}
                other => {
                    let literal = syn::parse2(other.to_token_stream()).ok();
                    self.found
                        .extend(literal.as_ref().and_then(hole_for).map(|it| (range, it)));
                }
            }
        }
    }

    /// Lets the command that `run` runs take more options, unless its arguments are a list already.
    fn add_more_options(&mut self, run: &syn::ExprMethodCall) {
        let command = self.source.whole_range(&run.receiver);
        let text = &self.source.text[command.clone()];
        let has_list = self.found.iter().any(|(range, edit)| {
            command.contains(&range.start)
                && matches!(edit, Edit::Hole(hole, _) if hole.is_list_of_texts())
        });
        if !has_list && (text.contains(".arg(") || text.contains(".args(")) {
            // rustfmt leaves a chain as it is, if that has a long string.
            let dot = self.source.whole_range(&run.dot_token).start;
            let gap = &self.source.text[command.end..dot];
            let hole = Hole {
                plain: Plain::Vec(Box::new(Plain::Str)),
                affixes: (MORE_OPTIONS, format!("){gap}")),
            };
            self.found.push((dot..dot, Edit::Hole(hole, Value::UNIT)));
        }
    }

    /// Has the copy check what a program has done with an `assert_eq!`, whose message says what
    /// it has done instead. `gap` lies between the output and the value that is expected of it.
    fn compare_output(&mut self, start: usize, gap: (Range<usize>, &str), actual: &str) {
        let (opening, comparison) = (
            "({ let checked = ".to_owned(),
            format!("; assert_eq!({actual}, "),
        );
        self.found
            .push((start..start, Edit::Either(String::new(), opening)));
        self.found
            .push((gap.0, Edit::Either(gap.1.to_owned(), comparison)));
    }
}

impl Visit<'_> for Finder<'_, '_> {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let (source, whole) = (self.source, self.source.whole_range(call));
        let closing = || Edit::Either(")".to_owned(), "); checked })".to_owned());
        match Vec::from_iter(&call.args)[..] {
            [syn::Expr::Lit(text)]
                if matches!(text.lit, Lit::Str(_))
                    && STREAMS.iter().any(|it| call.method == it) =>
            {
                let text = source.whole_range(text);
                let gap = source.whole_range(&call.receiver).end..text.start;
                let printed = format!(
                    "::std::string::String::from_utf8_lossy(&checked.get_output().{})",
                    call.method
                );
                self.compare_output(whole.start, (gap.clone(), &source.text[gap]), &printed);
                self.found.push((text.end..whole.end, closing()));
            }
            [] if call.method == "failure"
                && source.text.contains(".assert()")
                && !source.text[whole.end..].trim_start().starts_with(".code(") =>
            {
                let (end, code) = (
                    whole.end..whole.end,
                    "checked.get_output().status.code().unwrap_or(-1)",
                );
                self.compare_output(whole.start, (end.clone(), ".code("), code);
                self.found.push((
                    end.clone(),
                    Edit::Hole(Hole::new(Plain::Int("u64")), Value::Int(1)),
                ));
                self.found.push((end, closing()));
            }
            [] if RUNS_A_PROGRAM.iter().any(|it| call.method == it) => self.add_more_options(call),
            _ => {}
        }
        visit::visit_expr_method_call(self, call);
    }
}

fn hole_for(literal: &Lit) -> Option<Edit> {
    let (plain, value) = match literal {
        Lit::Str(text) => (Plain::Str, varied_text(text)?),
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
    let affixes = ("", literal.suffix().to_owned());
    Some(Edit::Hole(Hole { plain, affixes }, value))
}

/// `None` for an address, since another one would be that of another machine.
fn varied_text(text: &LitStr) -> Option<Value> {
    Some(text.value())
        .filter(|it| !it.contains("://"))
        .map(Value::Text)
}

/// The array in the parentheses of `.args(..)`, with its hole.
fn command_line_in(parentheses: &Group) -> Option<(Group, Edit)> {
    match &Vec::from_iter(parentheses.stream())[..] {
        [TokenTree::Group(array)] | [TokenTree::Punct(_), TokenTree::Group(array)] => {
            Some((array.clone(), list_of_texts(array, false, true)?))
        }
        _ => None,
    }
}

/// One hole for a list of strings whose length can change: a `vec!`, or a command line.
fn list_of_texts(group: &Group, is_vec: bool, is_command_line: bool) -> Option<Edit> {
    let texts = Punctuated::<LitStr, Token![,]>::parse_terminated
        .parse2(group.stream())
        .ok()?;
    let items: Vec<Value> = texts.iter().map(varied_text).collect::<Option<_>>()?;
    let has_flag = items.iter().any(|it| text_of(it).starts_with('-'));
    let hole = Hole {
        plain: Plain::Vec(Box::new(Plain::Str)),
        affixes: (if is_vec { "vec!" } else { "" }, String::new()),
    };
    (group.delimiter() == Delimiter::Bracket
        && !items.is_empty()
        && (is_vec || is_command_line || has_flag))
        .then_some(Edit::Hole(hole, Value::List(items)))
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
