//! Writes a failing case as the body of a test that needs only the crate under test.

use super::code::{self, Scope, TAKE_MAX_ITEMS, TermPrinter};
use crate::api::{Api, Spec};
use crate::mine::law::Law;
use crate::mine::term::{Id, Term, Terms};
use crate::shape::Shape;
use mantic_core::engine::table::Receiver;
use mantic_core::engine::value::{Call, Value};

/// This many calls of one method are written as a loop.
const MIN_LOOP_LEN: usize = 5;

struct Script<'a> {
    api: &'static Api,
    terms: Option<&'a Terms>,
    call: Option<&'a Call>,
    lines: Vec<String>,
    names: usize,
}

/// The calls, of which the last panics.
pub(super) fn of_calls(api: &'static Api, calls: &[Call]) -> String {
    let mut script = Script::new(api);
    script.object("a", calls, true);
    script.finish()
}

pub(super) fn of_fatal_error(api: &'static Api, calls: &[Call], hangs: bool) -> String {
    let body = of_calls(api, calls);
    if !hangs {
        return body;
    }
    format!(
        "let (done, wait) = std::sync::mpsc::channel();\n\
         std::thread::spawn(move || {{\n{{ {body} }}\ndone.send(()) }});\n\
         wait.recv_timeout(std::time::Duration::from_secs(3)).expect(\"the calls return\");"
    )
}

/// The last of the calls is the one that the law is about.
pub(super) fn of_law(
    api: &'static Api,
    terms: &Terms,
    law: &Law,
    calls: &[Call],
    is_bag: bool,
) -> String {
    let Some((call, state)) = calls.split_last() else {
        return String::new();
    };
    let spec = &api.specs[call.operation];
    if spec.rule().is_some() {
        return of_calls(api, calls);
    }
    let mut script = Script::new(api);
    if !state.is_empty() {
        script.builder("state", state);
    }
    for (position, argument) in call.arguments.iter().enumerate() {
        if let Value::State(calls) = argument {
            script.builder(&format!("other{position}"), calls);
        }
    }
    (script.terms, script.call) = (Some(terms), Some(call));
    let printer = TermPrinter { api, terms };
    let assertion = match printer.lenient(law, &mut script) {
        Some(condition) => format!("assert!({condition});"),
        None => {
            let [left, right] = printer.sides(law, is_bag, &mut script);
            format!("assert_eq!({left}, {right});")
        }
    };
    script.lines.push(assertion);
    // Both sides were seen whole, so their iterators end.
    script
        .finish()
        .replace(&format!("{TAKE_MAX_ITEMS}.map"), ".map")
        .replace(&format!("{TAKE_MAX_ITEMS}.collect"), ".collect")
}

impl Script<'_> {
    fn new(api: &'static Api) -> Self {
        Script {
            api,
            terms: None,
            call: None,
            lines: Vec::new(),
            names: 0,
        }
    }

    fn finish(self) -> String {
        let body = self.lines.join("\n");
        let helper = code::helpers(self.api, &body);
        format!("type Subject = {};\n{helper}{body}", self.api.path)
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        match self.names {
            ..=8 => char::from(b'a' + self.names as u8).to_string(),
            number => format!("object{number}"),
        }
    }

    /// A closure that makes the object, since a law may need it more than once.
    fn builder(&mut self, name: &str, calls: &[Call]) {
        let outer = std::mem::take(&mut self.lines);
        self.object("a", calls, false);
        let lines = std::mem::replace(&mut self.lines, outer);
        let only = lines[0]
            .strip_prefix("let mut a = ")
            .filter(|_| lines.len() == 1);
        self.lines.push(match only {
            Some(expression) => format!("let {name} = || {expression}"),
            None => format!("let {name} = || {{\n{}\na\n}};", lines.join("\n")),
        });
    }

    /// With `observes`, the last call's result is looked at, as the harness does.
    fn object(&mut self, name: &str, calls: &[Call], observes: bool) {
        let (calls, last) =
            calls.split_at(calls.len() - usize::from(observes && !calls.is_empty()));
        let is_plain = |call: &Call| {
            let spec = &self.api.specs[call.operation];
            let mut parameters = spec.parameters.iter();
            !is_adopted(spec, call) && parameters.all(|(_, shape)| *shape != Shape::Object)
        };
        let runs = calls.chunk_by(|first, second| {
            first.operation == second.operation && is_plain(first) && is_plain(second)
        });
        for run in Vec::from_iter(runs) {
            if run.len() >= MIN_LOOP_LEN {
                self.repetition(name, run);
                continue;
            }
            for call in run {
                self.statement(name, call, false);
            }
        }
        for call in last {
            self.statement(name, call, true);
        }
    }

    fn statement(&mut self, name: &str, call: &Call, observes: bool) {
        let spec = &self.api.specs[call.operation];
        let mut inputs =
            Vec::from_iter((spec.receiver != Receiver::Nothing).then(|| name.to_string()));
        for ((_, shape), value) in spec.parameters.iter().zip(&*call.arguments) {
            inputs.push(match value {
                Value::State(calls) => {
                    let other = self.fresh_name();
                    self.object(&other, calls, false);
                    other
                }
                _ => shape.code(value),
            });
        }
        self.lines.push(match () {
            () if spec.rule().is_some() => code::call(spec, spec.call, &inputs),
            () if observes => format!("let _ = {};", code::call(spec, spec.code, &inputs)),
            () if is_adopted(spec, call) => {
                format!("let mut {name} = {};", code::made(spec, &inputs))
            }
            () => format!("{};", code::call(spec, spec.call, &inputs)),
        });
    }

    fn repetition(&mut self, name: &str, run: &[Call]) {
        let spec = &self.api.specs[run[0].operation];
        let (mut inputs, mut varying) = (vec![name.to_string()], Vec::new());
        for (position, (_, shape)) in spec.parameters.iter().enumerate() {
            let first = &run[0].arguments[position];
            if run.iter().all(|call| call.arguments[position] == *first) {
                inputs.push(shape.code(first));
            } else {
                inputs.push(format!("arg{position}"));
                varying.push((position, *shape));
            }
        }
        let head = match varying[..] {
            [] => format!("_ in 0..{}", run.len()),
            [(position, shape)] => format!("arg{position} in {}", sequence(run, position, shape)),
            _ => {
                let tuple = |part: &dyn Fn(usize, Shape) -> String| {
                    let parts = varying
                        .iter()
                        .map(|(position, shape)| part(*position, *shape));
                    format!("({})", Vec::from_iter(parts).join(", "))
                };
                let row =
                    |call: &Call| tuple(&|position, shape| shape.code(&call.arguments[position]));
                let rows = Vec::from_iter(run.iter().map(row)).join(", ");
                format!(
                    "{} in vec![{rows}]",
                    tuple(&|position, _| format!("arg{position}"))
                )
            }
        };
        let statement = code::call(spec, spec.call, &inputs);
        self.lines.push(format!("for {head} {{ {statement}; }}"));
    }
}

/// Whether the later calls are made on this one's result.
fn is_adopted(spec: &Spec, call: &Call) -> bool {
    spec.is_constructor()
        || spec.makes() && (call.replaces_self || spec.receiver == Receiver::Owned)
}

/// The values of one argument in a run of calls.
fn sequence(run: &[Call], position: usize, shape: Shape) -> String {
    let values = Vec::from_iter(run.iter().map(|call| &call.arguments[position]));
    let is_next = |pair: &[&Value]| match pair {
        [Value::Int(first), Value::Int(second)] => first.checked_add(1) == Some(*second),
        _ => false,
    };
    if shape.is_integer() && values.windows(2).all(is_next) {
        return format!(
            "{}..={}",
            shape.code(values[0]),
            shape.code(values[values.len() - 1])
        );
    }
    format!(
        "vec![{}]",
        Vec::from_iter(values.iter().map(|it| shape.code(it))).join(", ")
    )
}

impl Scope for Script<'_> {
    fn name(&mut self, id: Id, _is_borrowed: bool) -> Option<String> {
        match self.terms?.term(id) {
            Term::State => Some("state()".into()),
            Term::Argument(position, Shape::Object) => Some(format!("other{position}()")),
            Term::Argument(position, shape) => {
                let code = shape.code(&self.call?.arguments[*position]);
                Some(if code.starts_with('-') {
                    format!("({code})")
                } else {
                    code
                })
            }
            _ => None,
        }
    }

    fn changed(&mut self, object: String, statement: &dyn Fn(&str) -> String) -> String {
        let name = self.fresh_name();
        self.lines
            .push(format!("let mut {name} = {object};\n{};", statement(&name)));
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Role;

    const fn maker(receiver: Receiver, call: &'static str) -> Spec {
        Spec {
            name: call,
            method: call,
            role: Role::Call,
            receiver,
            parameters: &[],
            result: Shape::Object,
            code: call,
            call,
            documents_panic: false,
            is_total: false,
            body: |_, _| None,
        }
    }

    static API: Api = Api {
        path: "Number",
        specs: &[
            maker(Receiver::Nothing, "Subject::new()"),
            maker(Receiver::Owned, "$s.into_next()"),
            maker(Receiver::Shared, "$s.next()"),
        ],
        words: &[],
        clone: None,
    };

    /// The script of a constructor, a run of `operation`, and one more call.
    fn with_run_of(operation: usize) -> String {
        let mut calls = vec![Call::of(0)];
        calls.resize(MIN_LOOP_LEN + 2, Call::of(operation));
        of_calls(&API, &calls)
    }

    #[test]
    fn a_run_is_a_loop_only_if_it_keeps_the_same_object() {
        let consuming = with_run_of(1);
        let steps = consuming.matches("let mut a = a.into_next();");
        assert_eq!(steps.count(), MIN_LOOP_LEN, "{consuming}");

        let borrowing = with_run_of(2);
        let one_loop = "for _ in 0..5 { a.next(); }";
        assert!(borrowing.contains(one_loop), "{borrowing}");
    }
}
