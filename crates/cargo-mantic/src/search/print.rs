//! Writes cases as the lines of a test, as a person would. No I/O.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use mantic_calls::Value;
use regex::{Captures, Regex};

use super::expr::Expr;
use super::imports::Imports;
use super::plain::Plain;
use super::table::{CallTable, Form, Function, Kind, SIZE_HINT_HOLDS};
use crate::api::{Ty, is_sized};
use crate::text::snake_case;

/// A value whose code is longer than this gets a variable before it is lent.
const LONGEST_INLINE: usize = 64;
const HASH_HELPER: &str = "fn hash(value: &impl std::hash::Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::collections::hash_map::DefaultHasher>::default().hash_one(value)
}
";
const SIZE_HINT_HELPER: &str = "#[track_caller]
fn assert_size_hint_holds(items: impl Iterator) {
    let (lower, upper) = items.size_hint();
    let count = items.count();
    assert!(lower <= count && count <= upper.unwrap_or(count));
}
";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\*?)\$(\d+)(\.\.|\.|\[|)").expect("the pattern is valid"));

/// A `format!` of one variable, which can stand in the string itself.
static FORMATTED_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^format!\("\{(:[^}]*)\}", ([a-z_][a-z0-9_]*)\)$"#).expect("the pattern is valid")
});

#[derive(Debug)]
pub(crate) struct Printer<'a> {
    table: &'a CallTable,
    imports: &'a mut Imports,
    lines: Vec<String>,
    /// The variables whose values are only ever lent, and so can be used again.
    lent: HashMap<Expr, String>,
    names: HashSet<String>,
    /// Whether the code is only to be read, so that it does not matter how long a temporary lives.
    is_for_reading: bool,
}

#[derive(Clone, Debug)]
struct Printed {
    text: String,
    /// `&` or `&mut `, if the value is a reference to the place that `text` names.
    lend: &'static str,
    is_atom: bool,
}

/// Where an expression stands.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    /// Whether its place there decides its type.
    has_type: bool,
    /// Whether a method is called on it.
    is_receiver: bool,
    /// Whether it is in a `let`, which no temporary outlives.
    is_kept: bool,
    /// Whether it is for a parameter that takes a `&'static`.
    is_static: bool,
    /// The name of the parameter that it is for.
    name: Option<&'a str>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(table: &'a CallTable, imports: &'a mut Imports) -> Printer<'a> {
        Printer {
            table,
            imports,
            lines: Vec::new(),
            lent: HashMap::new(),
            names: HashSet::new(),
            is_for_reading: false,
        }
    }

    pub(crate) fn finish(self) -> Vec<String> {
        self.lines
    }

    /// The expression for a reader, in one line.
    pub(crate) fn text(table: &CallTable, expr: &Expr) -> String {
        let mut imports = Imports::default();
        let mut printer = Printer {
            is_for_reading: true,
            ..Printer::new(table, &mut imports)
        };
        let last = printer.top(expr);
        let last = if last.text.contains(" == ") && !last.is_atom {
            format!("({})", last.text)
        } else {
            last.text
        };
        match printer.lines.is_empty() {
            true => last,
            false => format!("{{ {} {last} }}", printer.lines.join(" ")),
        }
    }

    /// Makes the calls, and drops the result.
    pub(crate) fn evaluate(&mut self, expr: &Expr) {
        let printed = self.top(expr);
        match self.table.functions[expr.function].kind {
            Kind::Change(_) => {}
            _ if self.table.types[expr.ty(self.table)].ty == Ty::UNIT => {
                self.lines.push(format!("{};", printed.text))
            }
            _ => self.lines.push(format!("let _ = {};", printed.as_value())),
        }
    }

    /// Asserts that two expressions of one type are equal.
    pub(crate) fn assert_equal(&mut self, left: &Expr, right: &Expr) {
        let ty = &self.table.types[left.ty(self.table)];
        if let Some(value) = &right.literal
            && left.literal.is_none()
        {
            return self.assert_value(left, value);
        }
        let (left, right) = (self.top(left), self.top(right));
        let (left, right) = match left.lend.is_empty() || right.lend.is_empty() {
            true => (left.as_value(), right.as_value()),
            false => (left.text, right.text),
        };
        self.lines.push(match ty.is_assertable {
            true => format!("assert_eq!({left}, {right});"),
            false => format!("assert!({left} == {right});"),
        });
    }

    /// Asserts that an expression of a plain type has this value.
    pub(crate) fn assert_value(&mut self, expr: &Expr, value: &Value) {
        let Some(mut plain) = self.table.plain_result(expr.function) else {
            return self.evaluate(expr);
        };
        if self.table.functions[expr.function].written == SIZE_HINT_HOLDS && *value == Value::Int(1)
        {
            self.imports.add_helper(SIZE_HINT_HELPER, self.table);
            let items = self.top(&expr.arguments[0]).as_value();
            return self.lines.push(format!("assert_size_hint_holds({items});"));
        }
        if let (Plain::Bool, Some(line)) =
            (plain, self.as_comparison(expr, *value == Value::Int(1)))
        {
            return self.lines.push(line);
        }
        let mut printed = self.top(expr);
        if let Some(result) = printed.text.strip_suffix(".ok().is_some()") {
            printed.text = format!("{result}.is_ok()");
        }
        let mut text = printed.as_value();
        if let (Plain::Ref(inner), false) = (plain, printed.lend.is_empty()) {
            (plain, text) = (inner, printed.text.clone());
        }
        let (receiver, referent) = (
            printed.as_receiver(),
            if matches!(plain, Plain::Ref(_)) {
                printed.as_referent()
            } else {
                text.clone()
            },
        );
        let line = match (plain.peeled(), value) {
            (Plain::Tuple(fields), _) if fields.is_empty() => format!("{text};"),
            (Plain::Bool, Value::Int(1)) => format!("assert!({referent});"),
            (Plain::Bool, _) => match (
                text.strip_suffix(".is_ok()"),
                text.strip_suffix(".is_some()"),
            ) {
                (Some(result), _) => format!("assert!({result}.is_err());"),
                (_, Some(option)) => format!("assert!({option}.is_none());"),
                _ if printed.is_atom => format!("assert!(!{referent});"),
                _ => format!("assert!(!({referent}));"),
            },
            (Plain::Slice(_) | Plain::Vec(_), Value::List(items)) if items.is_empty() => {
                format!("assert!({receiver}.is_empty());")
            }
            (Plain::Float(_), Value::Float(bits)) if f64::from_bits(*bits).is_nan() => {
                format!("assert!({receiver}.is_nan());")
            }
            (Plain::Float(name), Value::Float(bits))
                if let Some((rounded, tolerance)) = rounded(name, f64::from_bits(*bits)) =>
            {
                let sign = if rounded < 0.0 { '+' } else { '-' };
                format!(
                    "assert!(({referent} {sign} {:?}).abs() < {tolerance:e});",
                    rounded.abs()
                )
            }
            _ => format!(
                "assert_eq!({referent}, {});",
                self.literal(plain.peeled(), value, Plain::expected_code)
            ),
        };
        self.lines.push(line);
    }

    /// An `assert_eq!` or an `assert_ne!` that says that `condition` is `truth`, if there is one.
    fn as_comparison(&mut self, condition: &Expr, truth: bool) -> Option<String> {
        let written = &self.table.functions[condition.function].written;
        let first = condition.arguments.first()?;
        let is_assertable = |argument: &Expr| {
            let ty = self.table.types[argument.ty(self.table)].ty.peeled();
            self.table
                .types
                .iter()
                .any(|it| it.ty == *ty && it.is_assertable)
        };
        let variant = written
            .strip_prefix("matches!(*$0, ")
            .and_then(|it| it.strip_suffix(')'));
        let operands = match (written.as_str(), variant.filter(|it| !it.contains(".."))) {
            ("hash($0) == hash($1)", _) => "hash($0), hash($1)".to_owned(),
            _ if !is_assertable(first) => return None,
            ("*$0 == *$1", _) if condition.arguments.iter().all(is_assertable) => {
                "*$0, *$1".to_owned()
            }
            (_, variant) => format!("*$0, {}", variant?),
        };
        let function = Function {
            written: operands,
            form: Form::Atom,
            ..self.table.functions[condition.function].clone()
        };
        let operands = self.call(&function, &condition.arguments, false, None).text;
        Some(format!(
            "assert_{}!({operands});",
            if truth { "eq" } else { "ne" }
        ))
    }

    fn literal(
        &mut self,
        plain: &Plain,
        value: &Value,
        code: impl Fn(&Plain, &Value) -> String,
    ) -> String {
        let code = code(plain, value);
        // A string may look like a path.
        if code.contains('"') {
            code
        } else {
            self.imports.shorten(&code, self.table)
        }
    }

    fn top(&mut self, expr: &Expr) -> Printed {
        self.print(expr, Position::default(), true)
    }

    /// `may_inline` allows a value to be lent without a variable.
    fn print(&mut self, expr: &Expr, position: Position<'_>, may_inline: bool) -> Printed {
        let table = self.table;
        let function = &table.functions[expr.function];
        if let Some((value, plain)) = expr.literal.as_ref().zip(table.plain_result(expr.function)) {
            let (lend, plain) = if let Plain::Ref(inner) = plain {
                ("&", &**inner)
            } else {
                ("", plain)
            };
            let text = self.literal(plain, value, |plain, value| {
                plain.code(value, !position.has_type)
            });
            return Printed {
                is_atom: !text.starts_with(['-', '&']),
                text,
                lend,
            };
        }
        match function.kind {
            Kind::Borrow if position.is_static && !self.is_for_reading => {
                // In a `const`, no mutant could be switched on to prove the test.
                let value = self.top(&expr.arguments[0]).as_value();
                Printed::variable(format!("Box::leak(Box::new({value}))"))
            }
            Kind::Borrow | Kind::BorrowMut => self.loan(expr, position, may_inline),
            Kind::Change(at) => {
                let name = self.bind(&expr.arguments[at], position.name, "mut ");
                let changed = Printed {
                    text: name.clone(),
                    lend: "&mut ",
                    is_atom: true,
                };
                let call = self.call(function, &expr.arguments, true, Some((at, changed)));
                self.lines.push(format!("{};", call.text));
                Printed {
                    text: name,
                    lend: "",
                    is_atom: true,
                }
            }
            _ => self.call(function, &expr.arguments, position.is_kept, None),
        }
    }

    fn loan(&mut self, loan: &Expr, position: Position<'_>, may_inline: bool) -> Printed {
        let (function, owner) = (&self.table.functions[loan.function], &loan.arguments[0]);
        let is_constant =
            owner.arguments.is_empty() && self.table.functions[owner.function].kind != Kind::Call;
        let is_short = Printer::length(self.table, owner) <= LONGEST_INLINE;
        let lend = if function.kind == Kind::BorrowMut {
            "&mut "
        } else {
            "&"
        };
        let mut printed = match self.lent.get(owner) {
            _ if self.is_for_reading => self.top(owner),
            _ if function.kind == Kind::BorrowMut => {
                Printed::variable(self.bind(owner, position.name, "mut "))
            }
            Some(name) => Printed::variable(name.clone()),
            None if !position.is_kept && is_short && (may_inline || is_constant) => self.print(
                owner,
                Position {
                    has_type: false,
                    ..position
                },
                true,
            ),
            None => {
                let name = self.bind(owner, position.name, "");
                self.lent.insert(owner.clone(), name.clone());
                Printed::variable(name)
            }
        };
        if !printed.lend.is_empty() {
            printed = Printed {
                text: printed.as_value(),
                lend: "",
                is_atom: false,
            };
        }
        let is_slice = matches!(&self.table.types[function.output].ty, Ty::Ref(inner) | Ty::RefMut(inner) if !is_sized(inner));
        if is_slice && let Some(array) = printed.text.strip_prefix("vec!") {
            printed.text = array.to_owned();
        }
        if is_slice && !position.has_type && !position.is_receiver && !self.is_for_reading {
            printed = Printed::variable(format!("{}[..]", printed.as_receiver()));
        }
        Printed { lend, ..printed }
    }

    fn length(table: &CallTable, expr: &Expr) -> usize {
        let own = match expr.literal.as_ref().zip(table.plain_result(expr.function)) {
            Some((value, plain)) => plain.code(value, false).len(),
            None if matches!(table.functions[expr.function].kind, Kind::Borrow) => 0,
            None => Imports::default()
                .shorten(&table.functions[expr.function].written, table)
                .len(),
        };
        own + expr
            .arguments
            .iter()
            .map(|it| Printer::length(table, it))
            .sum::<usize>()
    }

    /// Gives the value of `expr` a variable, and returns its name.
    fn bind(&mut self, expr: &Expr, parameter: Option<&str>, mutability: &str) -> String {
        let printed = self.print(
            expr,
            Position {
                is_kept: true,
                name: parameter,
                ..Position::default()
            },
            true,
        );
        if matches!(self.table.functions[expr.function].kind, Kind::Change(_)) {
            return printed.text;
        }
        let ty = &self.table.types[expr.ty(self.table)];
        let of_type = match (&ty.plain, &ty.ty) {
            (Some(plain), _) if plain.is_text() => "text".to_owned(),
            (Some(plain), _) if plain.is_bytes() => "bytes".to_owned(),
            (None, Ty::Named(name, _)) if name.name != "Vec" => {
                let words = snake_case(&name.name);
                let last = words
                    .rsplit('_')
                    .next()
                    .filter(|it| it.len() > 2 && it.starts_with(char::is_alphabetic));
                last.unwrap_or(&words).to_owned()
            }
            _ => "value".to_owned(),
        };
        let wanted = parameter
            .map(|it| it.trim_start_matches('_'))
            .filter(|it| it.len() > 1 && *it != "self");
        let choices = [
            ty.plain.is_none().then_some(of_type.as_str()),
            wanted,
            Some(&of_type),
            ty.plain.is_none().then_some("other"),
            Some("result"),
        ];
        let numbered = (2..).map(|number| format!("{of_type}_{number}"));
        let is_free = |name: &String| {
            let is_function = self
                .table
                .items
                .iter()
                .any(|it| it.method == *name && it.name == *name);
            syn::parse_str::<syn::Ident>(name).is_ok()
                && !self.names.contains(name)
                && !is_function
                && name != "hash"
        };
        let name = choices
            .into_iter()
            .flatten()
            .map(str::to_owned)
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.names.insert(name.clone());
        self.lines
            .push(format!("let {mutability}{name} = {};", printed.as_value()));
        name
    }

    /// `given` is an argument that has been printed already, with its position.
    fn call(
        &mut self,
        function: &Function,
        arguments: &[Expr],
        is_kept: bool,
        given: Option<(usize, Printed)>,
    ) -> Printed {
        let table = self.table;
        let item = function.item.map(|it| &table.items[it]);
        let mut template = self.imports.shorten(&function.written, table);
        function
            .imports
            .iter()
            .for_each(|it| self.imports.add_trait(it));
        if template.starts_with("hash(") {
            self.imports.add_helper(HASH_HELPER, table);
            self.imports.add_trait("std::hash::BuildHasher");
        }
        // Only the type of the result can tell what an empty container is of.
        if ["None", "Vec::new()"].contains(&&*template)
            && let Ty::Named(_, parts) = &table.types[function.output].ty
        {
            let part = self.imports.shorten(&parts[0].code_or_blank(), table);
            template = template
                .replace("None", &format!("None::<{part}>"))
                .replace("Vec::new", &format!("Vec::<{part}>::new"));
        }
        let is_kept = is_kept && table.types[function.output].may_borrow;
        let others = arguments.iter().filter(|it| it.literal.is_none()).count();
        let printed = Vec::from_iter(arguments.iter().enumerate().map(
            |(at, argument)| match &given {
                Some((position, printed)) if *position == at => printed.clone(),
                _ => {
                    let starts = [format!("${at}."), format!("${at}["), format!("(${at}).")];
                    let is_receiver = starts.iter().any(|it| template.starts_with(it));
                    let name = item
                        .and_then(|it| it.parameters.get(at))
                        .map(String::as_str);
                    self.print(
                        argument,
                        Position {
                            has_type: function.is_exact.get(at) == Some(&true) && !is_receiver,
                            is_receiver,
                            is_kept,
                            is_static: item.is_some_and(|it| it.is_static.get(at) == Some(&true)),
                            name,
                        },
                        others < 2,
                    )
                }
            },
        ));
        let is_operator = function.form == Form::Operator && !template.starts_with("hash(");
        let text = PLACEHOLDER.replace_all(&template, |found: &Captures<'_>| {
            let argument = &printed[found[2].parse().unwrap_or(0)];
            let text = match (&found[1], &found[3]) {
                ("*", _) => argument.as_referent(),
                (_, "." | "[") => argument.as_receiver(),
                _ if template.starts_with("format!") => argument.text.clone(),
                _ if is_operator && !argument.is_atom && !argument.text.starts_with('-') => {
                    format!("({})", argument.as_value())
                }
                _ => argument.as_value(),
            };
            text + &found[3]
        });
        let mut text = FORMATTED_VARIABLE
            .replace(&text, r#"format!("{$2$1}")"#)
            .into_owned();
        if function.form == Form::Update {
            text = with_merged_base(text, &printed[0].text);
        }
        Printed {
            is_atom: function.form != Form::Operator && !text.starts_with('*'),
            text,
            lend: if function.form == Form::Place {
                "&"
            } else {
                ""
            },
        }
    }
}

impl Printed {
    fn variable(text: String) -> Printed {
        Printed {
            text,
            lend: "",
            is_atom: true,
        }
    }

    fn as_value(&self) -> String {
        match self.lend {
            "" => self.text.clone(),
            lend if self.text.starts_with(['*', '-']) && !self.text.contains(' ') => {
                format!("{lend}{}", self.text)
            }
            lend => format!("{lend}{}", self.as_atom()),
        }
    }

    /// As an operand that binds tightly.
    fn as_atom(&self) -> String {
        if self.is_atom {
            self.text.clone()
        } else {
            format!("({})", self.text)
        }
    }

    /// Before a `.`, which lends, or follows a reference, by itself.
    fn as_receiver(&self) -> String {
        match self
            .text
            .strip_prefix('*')
            .filter(|it| !self.lend.is_empty() && !it.starts_with('*'))
        {
            Some(reference) => reference.to_owned(),
            None => self.as_atom(),
        }
    }

    /// The value that this reference refers to.
    fn as_referent(&self) -> String {
        match self.lend {
            "" => format!("*{}", self.as_atom()),
            _ if self.text.starts_with('*') => self.text.clone(),
            _ => self.as_atom(),
        }
    }
}

/// A struct literal that ends in `..base }`, with the fields of `base` if that is a literal too.
fn with_merged_base(literal: String, base: &str) -> String {
    let head = literal.split_inclusive(" { ").next().unwrap_or_default();
    match (
        literal.strip_suffix(&format!("..{base} }}")),
        base.strip_prefix(head),
    ) {
        (Some(own), Some(others)) => format!("{own}{others}"),
        _ => literal,
    }
}

/// A short number near `number` and how near, unless `number` is short itself.
fn rounded(name: &str, number: f64) -> Option<(f64, f64)> {
    let digits = if name == "f32" { 4 } else { 7 };
    let own = if name == "f32" {
        format!("{:?}", number as f32)
    } else {
        format!("{number:?}")
    };
    let rounded: f64 = format!("{number:.digits$e}").parse().ok()?;
    let tolerance: f64 = format!("1e{}", number.abs().log10().floor() - digits as f64)
        .parse()
        .ok()?;
    (own.len() > digits + 2 && number.is_finite() && number.fract() != 0.0)
        .then_some((rounded, tolerance))
}
