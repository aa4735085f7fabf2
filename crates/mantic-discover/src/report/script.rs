//! Writes a failing case as the body of a test that needs only the crate under test.

use mantic_core::engine::script::{Argument, ResultUse, Script, Statement};
use mantic_core::engine::{Call, Receiver, Value};

use super::code::{self, Scope, TAKE_MAX_ITEMS, TermPrinter};
use crate::api::{Api, Role};
use crate::mine::law::Law;
use crate::mine::term::{Id, Term, Terms};
use crate::shape::Shape;

/// The scope of a law's assertion, in which each use of an object builds it anew.
struct TestScope<'a> {
    script: Script,
    terms: &'a Terms,
    /// The call that the law is about.
    call: &'a Call,
}

/// A test that makes the calls, of which the last one panics.
pub(super) fn of_calls(api: &'static Api, calls: &[Call]) -> String {
    let mut script = Script::new(object_name);
    let mut statements = statements(api, calls);
    // The panic may come only when the result is observed, as in the harness.
    if let Some((last, call)) = statements.last_mut().zip(calls.last()) {
        let spec = &api.specs[call.operation];
        (last.template, last.result) = match spec.rule() {
            Some(_) => (spec.call.into(), ResultUse::Verbatim),
            None => (spec.code.into(), ResultUse::Discarded),
        };
        last.loop_key = None;
    }
    script.add("a", &statements);
    finish(api, script)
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
pub(super) fn of_law(terms: &Terms, law: &Law, calls: &[Call], is_bag: bool) -> String {
    let Some((call, state)) = calls.split_last() else {
        return String::new();
    };
    let api = terms.api;
    if api.specs[call.operation].rule().is_some() {
        return of_calls(api, calls);
    }
    let mut script = Script::new(object_name);
    if !state.is_empty() {
        add_builder(&mut script, "state", &statements(api, state));
    }
    for (position, argument) in call.arguments.iter().enumerate() {
        if let Value::State(calls) = argument {
            add_builder(
                &mut script,
                &format!("other{position}"),
                &statements(api, calls),
            );
        }
    }
    let mut scope = TestScope {
        script,
        terms,
        call,
    };
    let printer = TermPrinter(terms);
    let assertion = match printer.lenient(law, &mut scope) {
        Some(condition) => format!("assert!({condition});"),
        None => {
            let [left, right] = printer.sides(law, is_bag, &mut scope);
            format!("assert_eq!({left}, {right});")
        }
    };
    scope.script.lines.push(assertion);
    // Both sides were seen whole, so their iterators end.
    finish(api, scope.script)
        .replace(&format!("{TAKE_MAX_ITEMS}.map"), ".map")
        .replace(&format!("{TAKE_MAX_ITEMS}.collect"), ".collect")
}

/// The statements of a test which asserts that `call` changes what the call `probe` returns.
pub(super) fn of_effect(api: &Api, state: &[Call], call: &Call, probe: &Call) -> String {
    let mut script = Script::new(object_name);
    script.add("a", &statements(api, state));
    let observer = &api.specs[probe.operation];
    let template = match observer.role {
        Role::View => "view(&$s)",
        _ => observer.code,
    };
    let probe = Statement {
        template: template.to_owned(),
        ..statement(api, probe)
    };
    let seen = script.call("a", &probe);
    script.lines.push(format!("let before = {seen};"));
    script.add("a", &[statement(api, call)]);
    script.lines.push(format!("assert_ne!({seen}, before);"));
    script.lines.join("\n")
}

fn finish(api: &Api, script: Script) -> String {
    let body = script.lines.join("\n");
    let helpers = code::helpers(api, &body);
    format!("type Subject = {};\n{helpers}{body}", api.path)
}

fn object_name(number: usize) -> String {
    match number {
        ..=8 => char::from(b'a' + number as u8).to_string(),
        _ => format!("object{number}"),
    }
}

/// Adds a closure that builds an object, since a law may need the object more than once.
fn add_builder(script: &mut Script, name: &str, statements: &[Statement]) {
    let is_code = |argument: &Argument| matches!(argument, Argument::Code(..));
    let body = match statements {
        [
            only @ Statement {
                result: ResultUse::Bound { unwrap, .. },
                arguments,
                ..
            },
        ] if arguments.iter().all(is_code) => script.call("a", only) + unwrap,
        _ => {
            let start = script.lines.len();
            script.add("a", statements);
            format!("{{\n{}\na\n}}", script.lines.split_off(start).join("\n"))
        }
    };
    script.lines.push(format!("let {name} = || {body};"));
}

fn statements(api: &Api, calls: &[Call]) -> Vec<Statement> {
    calls.iter().map(|call| statement(api, call)).collect()
}

fn statement(api: &Api, call: &Call) -> Statement {
    let spec = &api.specs[call.operation];
    let argument = |((_, shape), value): (&(&str, Shape), &Value)| match value {
        Value::State(calls) => Argument::Object(statements(api, calls)),
        Value::Int(number) if shape.is_integer() => {
            Argument::Code(shape.code(value), Some(*number))
        }
        _ => Argument::Code(shape.code(value), None),
    };
    let arguments = spec.parameters.iter().zip(&*call.arguments).map(argument);
    let replaces_object = call.replaces_self || spec.receiver == Receiver::Owned;
    let is_bound = spec.is_constructor() || spec.makes() && replaces_object;
    let takes_object = spec.parameters.iter().any(|it| it.1 == Shape::Object);
    let (is_mut, unwrap) = (true, spec.unwrap_code());
    let (template, result) = match is_bound {
        true => (spec.code, ResultUse::Bound { is_mut, unwrap }),
        false => (spec.call, ResultUse::Unused),
    };
    Statement {
        template: template.to_owned(),
        arguments: arguments.collect(),
        result,
        loop_key: (!is_bound && !takes_object).then_some(call.operation),
    }
}

impl Scope for TestScope<'_> {
    fn name(&mut self, id: Id, _is_borrowed: bool) -> Option<String> {
        match self.terms.term(id) {
            Term::State => Some("state()".into()),
            Term::Argument(position, Shape::Object) => Some(format!("other{position}()")),
            Term::Argument(position, shape) => {
                let code = shape.code(&self.call.arguments[*position]);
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
        let name = self.script.fresh_name();
        self.script
            .lines
            .push(format!("let mut {name} = {object};\n{};", statement(&name)));
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Spec;
    use mantic_core::engine::script::MIN_LOOP_LEN;

    const fn maker(receiver: Receiver, call: &'static str) -> Spec {
        Spec {
            name: call,
            function: None,
            method: call,
            role: Role::Call,
            receiver,
            parameters: &[],
            result: Shape::Object,
            code: call,
            call,
            short_check: &[],
            documents_panic: false,
            is_total: false,
            needs_key: false,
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
