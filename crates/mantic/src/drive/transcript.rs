//! Runs a sequence of calls again to learn how each is written as Rust.

use mantic_core::engine::script::{Argument, ResultUse, Script, Statement, string_literal};
use mantic_core::engine::{
    ArgText, Body, ByState, Call, CallOutcome, Domain, Frame, Handle, Handles, Receiver, Runner,
    Value, discard,
};

use super::observe::MAX_ITEMS;

pub(super) struct Transcript {
    statements: Vec<Statement>,
    /// Whether the statements compile as the body of a test.
    pub(super) is_code: bool,
}

impl Transcript {
    /// Describes the calls up to the first that fails.
    pub(super) fn new(runner: Runner<'_>, calls: &[Call]) -> Transcript {
        let mut transcript = Transcript::of_object(runner, calls, false);
        if let [only] = &mut transcript.statements[..]
            && let ResultUse::Bound { .. } = only.result
        {
            only.result = ResultUse::Discarded;
        }
        transcript
    }

    /// Indented statements. With a `fork`, its alternative stands in place of the call at its
    /// position.
    pub(super) fn text(&self, fork: Option<(usize, &'static str)>) -> String {
        let mut statements = self.statements.clone();
        if let Some((position, alternative)) = fork
            && let Some(statement) = statements.get_mut(position)
        {
            statement.result = ResultUse::ReplacedBy(alternative);
        }
        let mut script = Script::new(|number| format!("other{number}"));
        script.add("subject", &statements);
        String::from_iter(script.lines.iter().map(|line| format!("    {line}\n")))
    }

    /// The last call as an expression, such as `push(1)`.
    pub(super) fn last_call(&self) -> String {
        let mut script = Script::new(|number| format!("other{number}"));
        let call = self
            .statements
            .last()
            .map(|last| script.call("subject", last));
        call.unwrap_or_default().replacen("subject.", "", 1)
    }

    /// `is_changed` says whether the object is lent mutably after the calls.
    pub(super) fn of_object(
        runner: Runner<'_>,
        calls: &[Call],
        mut is_changed: bool,
    ) -> Transcript {
        let mut transcript = Transcript {
            statements: Vec::new(),
            is_code: true,
        };
        let mut frame = Frame::default();
        for call in calls {
            let operation = &runner.table.operations[call.operation];
            let (handles, unwrap) = (frame.handles.clone(), operation.makes.unwrap_or(""));
            frame.inputs.texts = Some(Vec::new());
            let result = match runner.apply(&mut frame, call, false) {
                Ok(CallOutcome::Skipped) => continue,
                outcome => outcome.ok(),
            };
            let is_replaced = !operation.is_constructor() && frame.outputs.has_new_object;
            is_changed |= is_replaced || operation.receiver == Receiver::Exclusive;
            let result_use = match result {
                Some(CallOutcome::Panicked) => ResultUse::Panics,
                _ if operation.is_constructor() => ResultUse::Bound {
                    is_mut: false,
                    unwrap,
                },
                _ if is_replaced => ResultUse::Assigned { unwrap },
                _ if frame.outputs.is_iterator => ResultUse::Drained(MAX_ITEMS),
                _ if operation.must_use => ResultUse::Discarded,
                _ => ResultUse::Unused,
            };
            let texts = frame.inputs.texts.take().unwrap_or_default();
            transcript.add(runner, call, &handles, texts, result_use);
            if result.is_none() {
                break;
            }
        }
        let _ = discard(frame);
        if let Some(Statement {
            result: ResultUse::Bound { is_mut, .. },
            ..
        }) = transcript.statements.first_mut()
        {
            *is_mut = is_changed;
        }
        transcript
    }

    /// `handles` are those from before the call. `texts` describe its arguments other than objects
    /// and handles.
    fn add(
        &mut self,
        runner: Runner<'_>,
        call: &Call,
        handles: &Handles,
        texts: Vec<ArgText>,
        result: ResultUse,
    ) {
        let operation = &runner.table.operations[call.operation];
        let (mut texts, mut places, mut arguments) = (texts.into_iter(), Vec::new(), Vec::new());
        for (parameter, value) in operation.parameters.iter().zip(&*call.arguments) {
            let (lent_as, place) = (parameter.lent_as, format!("${}", arguments.len()));
            if let Value::State(calls) = value {
                let other = Transcript::of_object(runner, calls, lent_as[0].contains("mut"));
                self.is_code &= other.is_code;
                arguments.push(Argument::Object(other.statements));
                places.push(lend(&place, lent_as));
            } else if let ByState::Fixed(Domain::Handle(slot)) = parameter.domain
                && let Some(Handle { origin, access, .. }) = handles.find(slot, value)
            {
                self.keep_result(*origin);
                let borrow = if access.is_empty() { "" } else { ".as_ref()" };
                places.push(lend(
                    &format!("$s_{origin}{borrow}{access}.to_owned()"),
                    lent_as,
                ));
            } else {
                let text = texts.next().unwrap_or(ArgText::Description("..".into()));
                self.is_code &= matches!(text, ArgText::Code(_));
                let (ArgText::Code(text) | ArgText::Description(text)) = text;
                arguments.push(Argument::Code(lend(&text, lent_as), None));
                places.push(place);
            }
        }
        let receiver = match operation.receiver {
            Receiver::Nothing => format!("{}::", runner.table.path),
            _ => "$s.".to_owned(),
        };
        let is_async = matches!(operation.body, Body::Async(_));
        self.is_code &= !is_async;
        let (function, wait) = (operation.written_as, if is_async { ".await" } else { "" });
        let template = format!("{receiver}{function}({}){wait}", places.join(", "));
        self.statements.push(Statement {
            template,
            arguments,
            result,
            loop_key: None,
        });
    }

    /// Binds the result of an earlier call to a name, unless that result is the object.
    fn keep_result(&mut self, position: usize) {
        if let Some(Statement { result, .. }) = self.statements.get_mut(position)
            && let ResultUse::Unused | ResultUse::Discarded | ResultUse::Drained(_) = result
        {
            *result = ResultUse::Kept(position);
        }
    }
}

/// The code that passes an owned value as its parameter wants it.
fn lend(value: &str, [before, after]: [&str; 2]) -> String {
    match (before, string_literal(value)) {
        ("&*", Some(literal)) => literal.to_owned(),
        _ if before.is_empty() && after.is_empty() => value.to_owned(),
        // A range binds more loosely than `&` and `as`.
        _ if value.contains("..") => format!("{before}({value}){after}"),
        _ => format!("{before}{value}{after}"),
    }
}
