//! Finds the values of terms in one case: an object, and a call's arguments.

use std::cell::RefCell;
use std::rc::Rc;

use mantic_core::engine::{Arguments, Call, Receiver, Value};

use super::function::{Function, Inputs};
use super::term::{Id, Term, Terms};
use crate::executor::{CallError, CallExecutor, Object};
use crate::shape::Shape;

#[derive(Clone)]
pub(crate) enum TermValue {
    Value(Rc<Value>),
    Object(Rc<RefCell<Object>>),
    /// The call itself panicked, or made no object.
    Failed,
    Undefined,
}

pub(crate) struct Evaluator<'a> {
    pub(crate) executor: &'a CallExecutor,
    pub(crate) terms: &'a Terms,
    /// Whether panics are added to the statistics.
    pub(crate) records: bool,
    cache: Vec<Option<TermValue>>,
    /// The terms in `cache` that hold for one call, and those that hold for the object.
    of_call: Vec<Id>,
    of_state: Vec<Id>,
    state: Option<Rc<RefCell<Object>>>,
    arguments: Arguments,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(executor: &'a CallExecutor, terms: &'a Terms) -> Evaluator<'a> {
        Evaluator {
            executor,
            terms,
            records: true,
            cache: vec![None; terms.nodes.len()],
            of_call: Vec::new(),
            of_state: Vec::new(),
            state: None,
            arguments: Arguments::None,
        }
    }

    pub(crate) fn set_state(&mut self, state: Option<Object>) {
        for id in self.of_state.drain(..) {
            self.cache[id.0] = None;
        }
        self.state = state.map(|object| Rc::new(RefCell::new(object)));
    }

    pub(crate) fn set_arguments(&mut self, arguments: &Arguments) {
        for id in self.of_call.drain(..) {
            self.cache[id.0] = None;
        }
        self.arguments.clone_from(arguments);
    }

    pub(crate) fn value(&mut self, id: Id) -> Option<Rc<Value>> {
        match self.find(id) {
            TermValue::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn is_true(&mut self, id: Id) -> bool {
        self.value(id).is_some_and(|it| *it == Value::Int(1))
    }

    pub(crate) fn find(&mut self, id: Id) -> TermValue {
        if let Some(found) = &self.cache[id.0] {
            return found.clone();
        }
        let found = self.compute(id).unwrap_or(TermValue::Undefined);
        self.keep(id, found.clone());
        found
    }

    fn keep(&mut self, id: Id, found: TermValue) {
        self.cache[id.0] = Some(found);
        match self.terms.nodes[id.0].has_argument {
            true => self.of_call.push(id),
            false => self.of_state.push(id),
        }
    }

    fn compute(&mut self, id: Id) -> Option<TermValue> {
        match self.terms.term(id) {
            Term::State => self.state.clone().map(TermValue::Object),
            Term::Argument(position, _) => match self.arguments.get(*position)? {
                Value::State(calls) => self.executor.build(calls).map(shared),
                value => Some(TermValue::Value(Rc::new(value.clone()))),
            },
            Term::Call(operation, inputs) => self.call(id, *operation, inputs, false),
            Term::Made(operation, inputs) => self.call(id, *operation, inputs, true),
            Term::After(..) => {
                self.find(Id(id.0 - 1));
                self.cache[id.0].clone()
            }
            Term::Apply(function, inputs) => self.apply(function, inputs),
        }
    }

    fn apply(&mut self, function: &Function, inputs: &[Id]) -> Option<TermValue> {
        let values: Vec<_> = inputs
            .iter()
            .map(|id| self.value(*id))
            .collect::<Option<_>>()?;
        let shapes = Vec::from_iter(inputs.iter().map(|id| self.terms.shape(*id)));
        let value = (function.apply)(&Inputs {
            values: &values,
            shapes: &shapes,
        });
        value.map(|value| TermValue::Value(Rc::new(value)))
    }

    fn object(&mut self, id: Id) -> Option<Rc<RefCell<Object>>> {
        match self.find(id) {
            TermValue::Object(object) => Some(object),
            _ => None,
        }
    }

    fn argument(&mut self, id: Id) -> Option<Value> {
        match (self.terms.term(id), self.terms.shape(id)) {
            (Term::Argument(position, _), _) => self.arguments.get(*position).cloned(),
            (_, Shape::Object) => Some(Value::State(self.object(id)?.borrow().calls.clone())),
            _ => self.value(id).map(Rc::unwrap_or_clone),
        }
    }

    fn call(
        &mut self,
        id: Id,
        operation: usize,
        inputs: &[Id],
        replaces_self: bool,
    ) -> Option<TermValue> {
        let (executor, spec) = (self.executor, self.executor.spec(operation));
        let (receiver, arguments) =
            inputs.split_at(usize::from(spec.receiver != Receiver::Nothing));
        let call = Call {
            operation,
            arguments: Arguments::try_map(arguments, |id| self.argument(*id))?,
            replaces_self,
        };
        let object = match receiver.first() {
            None => Rc::default(),
            Some(id) if spec.receiver == Receiver::Shared && !replaces_self => self.object(*id)?,
            // The call may change the object, so it runs on a twin.
            Some(id) => Rc::new(RefCell::new(executor.twin(&self.object(*id)?.borrow())?)),
        };
        let result = match self.records {
            true => executor.call(&mut object.borrow_mut(), &call),
            false => executor.try_call(&mut object.borrow_mut(), &call, true),
        };
        let (found, after) = match result {
            Err(CallError::Skipped) => return None,
            Err(CallError::Panic(panic)) if panic.is_exhaustion() => return None,
            Err(CallError::Panic(_)) => (TermValue::Failed, TermValue::Failed),
            Ok(Value::Int(1)) if replaces_self => return Some(TermValue::Object(object)),
            Ok(_) if replaces_self => return Some(TermValue::Failed),
            Ok(Value::Opaque) => (TermValue::Undefined, TermValue::Object(object)),
            Ok(value) => (TermValue::Value(Rc::new(value)), TermValue::Object(object)),
        };
        if spec.receiver == Receiver::Exclusive && !replaces_self {
            self.keep(Id(id.0 + 1), after);
        }
        Some(found)
    }
}

fn shared(object: Object) -> TermValue {
    TermValue::Object(Rc::new(RefCell::new(object)))
}
