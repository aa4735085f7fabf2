//! Writes a sequence of calls as Rust.

use super::observe::MAX_ITEMS;
use mantic_core::engine::frame::ArgText;
use mantic_core::engine::runner::{Argument, CallOutcome, Step};
use mantic_core::engine::table::{Body, Operation, OperationTable, Receiver};

pub(super) struct Script<'a> {
    table: &'a OperationTable,
    /// Indented statements.
    pub(super) text: String,
    /// Whether they compile, as the body of a test.
    pub(super) is_code: bool,
    others: usize,
}

impl<'a> Script<'a> {
    /// With a `fork`, the call at that position gives way to the text of its alternative.
    pub(super) fn new(
        table: &'a OperationTable,
        steps: &[Step],
        fork: Option<(usize, &str)>,
    ) -> Self {
        let mut script = Script {
            table,
            text: String::new(),
            is_code: true,
            others: 0,
        };
        script.object("subject", steps, fork, false);
        script
    }

    fn object(&mut self, name: &str, steps: &[Step], fork: Option<(usize, &str)>, is_lent: bool) {
        let operations = &self.table.operations;
        let changes = |step: &Step| {
            let operation = &operations[step.call.operation];
            operation.receiver == Receiver::Exclusive || replaces_object(operation, step)
        };
        let is_mut = is_lent || steps.iter().skip(1).any(changes);
        for (position, step) in steps.iter().enumerate() {
            let operation = &operations[step.call.operation];
            let call = self.call(name, operation, step);
            let unwrap = operation.makes.unwrap_or("");
            let line = match fork {
                Some((fork, alternative)) if fork == position => {
                    format!("{alternative}; // in place of {call}")
                }
                _ if step.outcome == Some(CallOutcome::Panicked) => format!(
                    "let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {{ \
                     let _ = {call}; }}));"
                ),
                _ if operation.is_constructor() && steps.len() == 1 && name == "subject" => {
                    format!("let _ = {call};")
                }
                _ if operation.is_constructor() => {
                    let binding = if is_mut { "let mut" } else { "let" };
                    format!("{binding} {name} = {call}{unwrap};")
                }
                _ if replaces_object(operation, step) => format!("{name} = {call}{unwrap};"),
                _ if is_handle_used(steps, position) => format!("let {name}_{position} = {call};"),
                _ if step.is_iterator => format!("{call}.take({MAX_ITEMS}).for_each(drop);"),
                _ if operation.must_use => format!("let _ = {call};"),
                _ => format!("{call};"),
            };
            self.text += &format!("    {line}\n");
        }
    }

    fn call(&mut self, object: &str, operation: &Operation, step: &Step) -> String {
        let mut arguments = Vec::new();
        for (parameter, argument) in operation.parameters.iter().zip(&step.arguments) {
            let [before, after] = parameter.lent_as;
            let value = self.argument(object, argument, before.contains("mut"));
            arguments.push(lend(before, &value, after));
        }
        let receiver = match operation.receiver {
            Receiver::Nothing => format!("{}::", self.table.path),
            _ => format!("{object}."),
        };
        let is_async = matches!(operation.body, Body::Async(_));
        self.is_code &= !is_async;
        let wait = if is_async { ".await" } else { "" };
        let (function, arguments) = (operation.written_as, arguments.join(", "));
        format!("{receiver}{function}({arguments}){wait}")
    }

    fn argument(&mut self, object: &str, argument: &Argument, is_changed: bool) -> String {
        match argument {
            Argument::Spelled(ArgText::Code(code)) => code.clone(),
            Argument::Spelled(ArgText::Description(prose)) => {
                self.is_code = false;
                prose.clone()
            }
            Argument::Handle(origin, access) => {
                let borrow = if access.is_empty() { "" } else { ".as_ref()" };
                format!("{object}_{origin}{borrow}{access}.to_owned()")
            }
            Argument::Object(steps) => {
                self.others += 1;
                let name = format!("other{}", self.others);
                self.object(&name, steps, None, is_changed);
                name
            }
        }
    }
}

/// Whether the sequence went on with the object that this call returned.
fn replaces_object(operation: &Operation, step: &Step) -> bool {
    operation.receiver != Receiver::Nothing && step.has_new_object
}

fn is_handle_used(steps: &[Step], position: usize) -> bool {
    let mut arguments = steps.iter().flat_map(|step| &step.arguments);
    arguments.any(|argument| matches!(argument, Argument::Handle(origin, _) if *origin == position))
}

fn lend(before: &str, value: &str, after: &str) -> String {
    let string = value.strip_prefix("String::from(");
    match (before, string.and_then(|rest| rest.strip_suffix(')'))) {
        ("&*", Some(literal)) => literal.to_owned(),
        _ if before.is_empty() && after.is_empty() => value.to_owned(),
        // A range binds more loosely than `&` and `as`.
        _ if value.contains("..") => format!("{before}({value}){after}"),
        _ => format!("{before}{value}{after}"),
    }
}
