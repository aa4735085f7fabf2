//! The harness's program. Each operation has one line, so that an error names the one to drop.

use crate::discover::api::tuple;
use crate::discover::plan::{Operation, Plan, Receiver, Role, Shape, fill, position};

/// A rule's assertions give its result, since a panic would cost a thousand times as much.
const HEAD: &str = "\
#![allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
use mantic_discover::{Allocator, Api, Template, Frame, Role, Shape, Spec, Receiver, Value};
use mantic_discover::{attempt, clone, enter, plain, run, show, variant};
macro_rules! assert { ($holds:expr) => { if !($holds) { return false } } }
macro_rules! assert_eq { ($left:expr, $right:expr) => { if ($left) != ($right) { return false } } }
fn sorted<T: PartialOrd>(mut items: Vec<T>) -> Vec<T> { \
    items.sort_by(|a, b| a.partial_cmp(b).unwrap()); items }
#[global_allocator] static ALLOCATOR: Allocator = Allocator;
fn main() { run(&API) }
";
pub(super) const SUBJECT_LINE: usize = 9;

/// The pairs of bounds, in the library's order.
const BOUNDS: [&str; 7] = [
    "(Included($0), Excluded($1))",
    "(Included($0), Included($1))",
    "(Unbounded, Excluded($1))",
    "(Unbounded, Included($1))",
    "(Excluded($0), Included($1))",
    "(Included($0), Unbounded)",
    "(Unbounded, Unbounded)",
];

pub(super) fn program(plan: &Plan, subject: &str, words: &[String]) -> String {
    let mut text = format!(
        "{HEAD}type Subject = {subject}; fn is_valid(_: &Subject, _: Option<{subject}>) {{}}\n"
    );
    for (number, operation) in plan.operations.iter().enumerate() {
        text += &format!(
            "fn body{number}(frame: &mut Frame, _: &mut [Frame]) -> Option<()> {{ {} }}\n",
            body(operation, number)
        );
    }
    let can_clone = plan
        .operations
        .iter()
        .any(|it| it.call == "$s.clone()" && it.makes());
    let clone = if can_clone {
        "Some(clone::<Subject>)"
    } else {
        "None"
    };
    let specs = plan
        .operations
        .iter()
        .enumerate()
        .map(|(number, it)| spec(it, number));
    text + &format!(
        "static API: Api = Api {{ path: {subject:?}, words: &{words:?}, clone: {clone}, specs: \
         &[\n{}] }};\n",
        String::from_iter(specs)
    )
}

pub(super) fn operation_at(line: usize, plan: &Plan) -> Option<usize> {
    line.checked_sub(SUBJECT_LINE + 1)
        .filter(|it| *it < plan.operations.len())
}

fn spec(operation: &Operation, number: usize) -> String {
    let Operation {
        name,
        method,
        role,
        receiver,
        call,
        documents_panic,
        is_total,
        ..
    } = operation;
    let parameters = operation
        .parameters
        .iter()
        .map(|(name, shape)| format!("({name:?}, {}), ", shape.constant()));
    let (code, result) = (
        &operation.observer().code,
        operation.observer().shape.constant(),
    );
    format!(
        "Spec {{ name: {name:?}, method: {method:?}, role: Role::{role:?}, receiver: \
         Receiver::{receiver:?}, \
         parameters: &[{}], result: {result}, code: {code:?}, call: {call:?}, \
         documents_panic: {documents_panic}, is_total: {is_total}, body: body{number} }},\n",
        String::from_iter(parameters)
    )
}

fn body(operation: &Operation, number: usize) -> String {
    let mut text = String::new();
    for (at, _) in operation
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, it)| it.1 == Shape::Object)
    {
        text += &format!("let mut other{at} = frame.inputs.object::<Subject>()?; ");
    }
    text += "let values = &frame.inputs.values; ";
    let mut places = Vec::new();
    for (at, (_, shape)) in operation.parameters.iter().enumerate() {
        let value = argument_code(shape, &format!("(&values[{at}])"));
        places.push(match shape {
            Shape::Object => format!("other{at}"),
            _ => format!("({value})"),
        });
        if shape.constant().contains("Template(") {
            text += &format!("attempt(&mut || drop({value}))?; ");
        }
    }
    let (take, receiver) = match operation.receiver {
        Receiver::Nothing => ("", ""),
        Receiver::Shared => (
            "let subject = &*frame.subject.get::<Subject>()?; ",
            "(*subject)",
        ),
        Receiver::Exclusive => (
            "let subject = frame.subject.get::<Subject>()?; ",
            "(*subject)",
        ),
        Receiver::Owned => (
            "let mut subject = frame.subject.take::<Subject>()?; ",
            "subject",
        ),
    };
    let observer = operation.observer();
    let code = fill(&observer.code, &|letter| match letter {
        's' => receiver.to_owned(),
        _ => places[position(letter)].clone(),
    });
    let result = match (&operation.role, observer.shape.plain_type()) {
        (Role::Contract(_) | Role::Convention(_), _) => {
            format!("let result = (|| {{ {code} true }})(); show(result, &mut frame.outputs)")
        }
        (_, Some(ty)) => format!("let result: {ty} = {code}; show(result, &mut frame.outputs)"),
        (_, None) => format!(
            "let result: Option<Subject> = Option::from({code}); frame.offer(result); Some(())"
        ),
    };
    format!("{text}{take}enter({number}); {result}")
}

/// An expression that makes an argument of the engine's `value`.
fn argument_code(shape: &Shape, value: &str) -> String {
    if let Some(ty) = shape.plain_type() {
        return format!("plain::<{ty}>({value})");
    }
    let field = |shape: &Shape, at: usize| argument_code(shape, &format!("(&fields[{at}])"));
    let arms = |forms: Vec<String>| {
        let arms = forms
            .iter()
            .enumerate()
            .skip(1)
            .map(|(at, code)| format!("({at}, fields) => {code}, "));
        format!(
            "match variant({value}) {{ {}(_, fields) => {} }}",
            String::from_iter(arms),
            forms[0]
        )
    };
    let items = |item: &Shape| {
        format!(
            "variant({value}).1.iter().map(|value| {}).collect::<Vec<_>>()",
            argument_code(item, "value")
        )
    };
    match shape {
        Shape::List(item) => items(item),
        Shape::Array(item, len) => format!("<[_; {len}]>::try_from({}).ok().unwrap()", items(item)),
        Shape::Option(item) => {
            format!(
                "match {value} {{ Value::Variant(1, value) => Some({}), _ => None }}",
                argument_code(item, "(&**value)")
            )
        }
        Shape::Tuple(fields) => arms(vec![tuple(&Vec::from_iter(
            fields.iter().enumerate().map(|(at, it)| field(it, at)),
        ))]),
        Shape::Range(end, is_closed) => {
            let dots = if *is_closed { "..=" } else { ".." };
            arms(vec![format!(
                "({}){dots}({})",
                field(end, 0),
                field(end, 1)
            )])
        }
        Shape::Bounds(end) => {
            let pairs = BOUNDS
                .iter()
                .map(|pair| fill(pair, &|letter| field(end, position(letter))));
            format!("{{ use std::ops::Bound::*; {} }}", arms(pairs.collect()))
        }
        Shape::Templates(forms) => arms(Vec::from_iter(forms.iter().map(|(code, fields)| {
            fill(code, &|letter| {
                format!("({})", field(&fields[position(letter)], position(letter)))
            })
        }))),
        _ => String::new(),
    }
}
