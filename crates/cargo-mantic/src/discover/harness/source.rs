//! The harness's program. Each operation has one line, so that an error names the one to drop.

use mantic_discover::{BOUNDS, Receiver, Role, SORTED_HELPER, Shape, Template, fill, tuple};

use crate::discover::plan::{Operation, Plan, UNWRAP_KEY};

/// The assertion macros return `false`, since a panic would cost a thousand times as much. std
/// looks for a `getrandom` in the program before it asks the system.
const HEAD: &str = "\
#![allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic)]
use mantic_discover::{Allocator, Api, Frame, Receiver, Role, Shape, Spec, Template, Value};
use mantic_discover::{attempt, clone, enter, fill_repeatably, plain, run, show, skip_call, variant};
macro_rules! assert { ($holds:expr) => { if !($holds) { return false } } }
macro_rules! assert_eq { ($left:expr, $right:expr) => { if ($left) != ($right) { return false } } }
#[global_allocator] static ALLOCATOR: Allocator = Allocator;
#[cfg(target_os = \"linux\")] #[no_mangle] \
unsafe extern \"C\" fn getrandom(buffer: *mut u8, len: usize, _flags: u32) -> isize { \
if len > 0 { fill_repeatably(std::slice::from_raw_parts_mut(buffer, len)) } len as isize }
fn main() { run(&API) }
";
/// The line after `HEAD` and `SORTED_HELPER`.
pub(super) const SUBJECT_LINE: usize = 10;

pub(super) fn program(plan: &Plan, subject: &str, words: &[String]) -> String {
    let mut text = format!(
        "{HEAD}{SORTED_HELPER}\n\
         type Subject = {subject}; fn is_valid(_: &Subject, _: Option<{subject}>) {{}}\n"
    );
    let mut specs = String::new();
    for (number, operation) in plan.operations.iter().enumerate() {
        text += &format!(
            "fn body{number}(frame: &mut Frame, _: &mut [Frame]) -> Option<()> {{ {} }}\n",
            body(operation, number)
        );
        specs += &spec(operation, number);
    }
    let clone = match plan.operations.iter().any(|it| it.is_clone) {
        true => "Some(clone::<Subject>)",
        false => "None",
    };
    text + &format!(
        "static API: Api = Api {{ path: {subject:?}, words: &{words:?}, clone: {clone}, specs: \
         &[\n{specs}] }};\n"
    )
}

pub(super) fn operation_at(line: usize, plan: &Plan) -> Option<usize> {
    line.checked_sub(SUBJECT_LINE + 1)
        .filter(|it| *it < plan.operations.len())
}

fn spec(operation: &Operation, number: usize) -> String {
    let Operation {
        name,
        function,
        method,
        role,
        receiver,
        documents_panic,
        is_total,
        ..
    } = operation;
    let parameter = |(name, shape): &(String, Shape)| format!("({name:?}, {}), ", constant(shape));
    let parameters = String::from_iter(operation.parameters.iter().map(parameter));
    let printed = |code: &str| code.replace(UNWRAP_KEY, r#".expect("the object has a key")"#);
    let (code, call) = (
        printed(&operation.observer().code),
        printed(&operation.call),
    );
    let short_check = Vec::from_iter(operation.short_check.iter().map(|it| printed(it)));
    let needs_key = operation.observer().code.contains(UNWRAP_KEY);
    let result = constant(&operation.observer().shape);
    format!(
        "Spec {{ name: {name:?}, function: {function:?}, method: {method:?}, \
         role: Role::{role:?}, receiver: Receiver::{receiver:?}, parameters: &[{parameters}], \
         result: {result}, code: {code:?}, call: {call:?}, short_check: &{short_check:?}, \
         documents_panic: {documents_panic}, is_total: {is_total}, needs_key: {needs_key}, \
         body: body{number} }},\n"
    )
}

/// A constant expression whose value is `shape`.
fn constant(shape: &Shape) -> String {
    let all = |shapes: &[Shape]| Vec::from_iter(shapes.iter().map(constant)).join(", ");
    let variant = match shape {
        Shape::List(item) => format!("List(&{})", constant(item)),
        Shape::Array(item, len) => format!("Array(&{}, {len})", constant(item)),
        Shape::Option(item) => format!("Option(&{})", constant(item)),
        Shape::Tuple(fields) => format!("Tuple(&[{}])", all(fields)),
        Shape::Range(end, is_closed) => format!("Range(&{}, {is_closed})", constant(end)),
        Shape::Bounds(end) => format!("Bounds(&{})", constant(end)),
        Shape::Templates(templates) => {
            let each = templates
                .iter()
                .map(|it| format!("Template({:?}, &[{}]), ", it.0, all(it.1)));
            format!("Templates(&[{}])", String::from_iter(each))
        }
        leaf => format!("{leaf:?}"),
    };
    format!("Shape::{variant}")
}

fn body(operation: &Operation, number: usize) -> String {
    let (mut objects, mut attempts, mut arguments) = (String::new(), String::new(), Vec::new());
    for (at, (_, shape)) in operation.parameters.iter().enumerate() {
        if *shape == Shape::Object {
            objects += &format!("let mut other{at} = frame.inputs.object::<Subject>()?; ");
            arguments.push(format!("other{at}"));
            continue;
        }
        let value = argument_code(*shape, &format!("(&values[{at}])"));
        // A template may call a constructor that refuses its arguments, which is no finding.
        if shape.any(|it| matches!(it, Shape::Templates(_))) {
            attempts += &format!("attempt(&mut || drop({value}))?; ");
        }
        arguments.push(format!("({value})"));
    }
    let take = match operation.receiver {
        Receiver::Nothing => "",
        Receiver::Shared => "let subject = &*frame.subject.get::<Subject>()?; ",
        Receiver::Exclusive => "let subject = frame.subject.get::<Subject>()?; ",
        Receiver::Owned => "let mut subject = frame.subject.take::<Subject>()?; ",
    };
    let is_owned = operation.receiver == Receiver::Owned;
    let receiver = if is_owned { "subject" } else { "(*subject)" };
    let observer = operation.observer();
    let template = observer
        .code
        .replace(UNWRAP_KEY, ".unwrap_or_else(|| skip_call())");
    let (code, ty) = (fill(&template, receiver, &arguments), observer.shape.name());
    let result = match operation.role {
        Role::Contract(_) | Role::Convention(_) => {
            format!("let result = (|| {{ {code} true }})(); show(result, &mut frame.outputs)")
        }
        _ if observer.shape.has_one_type() => {
            format!("let result: {ty} = {code}; show(result, &mut frame.outputs)")
        }
        _ => format!(
            "let result: Option<Subject> = Option::from({code}); frame.offer(result); Some(())"
        ),
    };
    format!("{objects}let values = &frame.inputs.values; {attempts}{take}enter({number}); {result}")
}

/// An expression that converts `value`, an expression for the engine's `&Value`, to an argument.
fn argument_code(shape: Shape, value: &str) -> String {
    if shape.has_one_type() {
        return format!("plain::<{}>({value})", shape.name());
    }
    let fields = |shapes: &[Shape]| {
        let field = |(at, shape): (usize, &Shape)| {
            format!("({})", argument_code(*shape, &format!("(&fields[{at}])")))
        };
        Vec::from_iter(shapes.iter().enumerate().map(field))
    };
    let arms = |codes: &[String]| {
        let later = codes.iter().enumerate().skip(1);
        let arms = String::from_iter(later.map(|(at, code)| format!("({at}, fields) => {code}, ")));
        format!(
            "match variant({value}) {{ {arms}(_, fields) => {} }}",
            codes[0]
        )
    };
    let items = |item: &Shape| {
        let item = argument_code(*item, "value");
        format!("variant({value}).1.iter().map(|value| {item}).collect::<Vec<_>>()")
    };
    match shape {
        Shape::List(item) => items(item),
        Shape::Array(item, len) => format!("<[_; {len}]>::try_from({}).ok().unwrap()", items(item)),
        Shape::Option(item) => {
            let item = argument_code(*item, "(&**value)");
            format!("match {value} {{ Value::Variant(1, value) => Some({item}), _ => None }}")
        }
        Shape::Tuple(shapes) => arms(&[tuple(fields(shapes))]),
        Shape::Range(end, false) => arms(&[fill("$0..$1", "", &fields(&[*end; 2]))]),
        Shape::Range(end, true) => arms(&[fill("$0..=$1", "", &fields(&[*end; 2]))]),
        Shape::Bounds(end) => {
            let pairs = BOUNDS.map(|kind| fill(kind.0, "", &fields(&[*end; 2])));
            format!("{{ use std::ops::Bound; {} }}", arms(&pairs))
        }
        Shape::Templates(templates) => {
            let filled = |Template(code, shapes): &Template| fill(code, "", &fields(shapes));
            arms(&Vec::from_iter(templates.iter().map(filled)))
        }
        _ => String::new(),
    }
}
