//! Finds the values of terms in one case: an object, and a call's arguments.

use std::cell::RefCell;
use std::rc::Rc;

use super::function::{Function, Inputs};
use super::term::{Id, Term, Terms};
use crate::lab::{Lab, Object, Refusal};
use crate::shape::Shape;
use mantic_core::engine::table::Takes;
use mantic_core::engine::value::{Arguments, Call, Value};

#[derive(Clone)]
pub(crate) enum Found {
    Value(Rc<Value>),
    Object(Rc<RefCell<Object>>),
    /// The call itself panicked, or made no object.
    Refused,
    Undefined,
}

pub(crate) struct Evaluator<'a> {
    lab: &'a Lab,
    pub(crate) terms: &'a Terms,
    /// Whether panics go on the record.
    pub(crate) records: bool,
    memory: Vec<Option<Found>>,
    /// The terms in `memory` that hold for one call, and those that hold for the object.
    of_call: Vec<Id>,
    of_state: Vec<Id>,
    state: Option<Rc<RefCell<Object>>>,
    arguments: Arguments,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(lab: &'a Lab, terms: &'a Terms) -> Evaluator<'a> {
        Evaluator {
            lab,
            terms,
            records: true,
            memory: vec![None; terms.nodes.len()],
            of_call: Vec::new(),
            of_state: Vec::new(),
            state: None,
            arguments: Arguments::None,
        }
    }

    pub(crate) fn set_state(&mut self, state: Option<Object>) {
        for id in self.of_state.drain(..) {
            self.memory[id.0] = None;
        }
        self.state = state.map(|object| Rc::new(RefCell::new(object)));
    }

    pub(crate) fn set_arguments(&mut self, arguments: &Arguments) {
        for id in self.of_call.drain(..) {
            self.memory[id.0] = None;
        }
        self.arguments.clone_from(arguments);
    }

    pub(crate) fn value(&mut self, id: Id) -> Option<Rc<Value>> {
        match self.find(id) {
            Found::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn is_true(&mut self, id: Id) -> bool {
        self.value(id).is_some_and(|it| *it == Value::Int(1))
    }

    pub(crate) fn find(&mut self, id: Id) -> Found {
        if let Some(found) = &self.memory[id.0] {
            return found.clone();
        }
        let found = self.compute(id).unwrap_or(Found::Undefined);
        self.keep(id, found.clone());
        found
    }

    fn keep(&mut self, id: Id, found: Found) {
        self.memory[id.0] = Some(found);
        match self.terms.nodes[id.0].has_argument {
            true => self.of_call.push(id),
            false => self.of_state.push(id),
        }
    }

    fn compute(&mut self, id: Id) -> Option<Found> {
        match self.terms.term(id) {
            Term::State => self.state.clone().map(Found::Object),
            Term::Argument(position, _) => match self.arguments.get(*position)? {
                Value::State(calls) => self.lab.build(calls).map(shared),
                value => Some(Found::Value(Rc::new(value.clone()))),
            },
            Term::Call(operation, inputs) => self.call(id, *operation, inputs, false),
            Term::Made(operation, inputs) => self.call(id, *operation, inputs, true),
            Term::After(..) => {
                self.find(Id(id.0 - 1));
                self.memory[id.0].clone()
            }
            Term::Apply(function, inputs) => self.apply(function, inputs),
        }
    }

    fn apply(&mut self, function: &Function, inputs: &[Id]) -> Option<Found> {
        let values: Vec<_> = inputs
            .iter()
            .map(|id| self.value(*id))
            .collect::<Option<_>>()?;
        let shapes = Vec::from_iter(inputs.iter().map(|id| self.terms.shape(*id)));
        let value = (function.apply)(&Inputs {
            values: &values,
            shapes: &shapes,
        });
        value.map(|value| Found::Value(Rc::new(value)))
    }

    fn object(&mut self, id: Id) -> Option<Rc<RefCell<Object>>> {
        match self.find(id) {
            Found::Object(object) => Some(object),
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

    fn call(&mut self, id: Id, operation: usize, inputs: &[Id], adopts: bool) -> Option<Found> {
        let (lab, spec) = (self.lab, self.lab.spec(operation));
        let (receiver, arguments) = inputs.split_at(usize::from(spec.receiver != Takes::Nothing));
        let call = Call {
            operation,
            arguments: Arguments::try_map(arguments, |id| self.argument(*id))?,
            adopts,
        };
        let object = match receiver.first() {
            None => Rc::default(),
            Some(id) if spec.receiver == Takes::Shared && !adopts => self.object(*id)?,
            // The call may change it, so it gets a twin.
            Some(id) => Rc::new(RefCell::new(lab.twin(&self.object(*id)?.borrow())?)),
        };
        let result = match self.records {
            true => lab.call(&mut object.borrow_mut(), &call),
            false => lab.try_call(&mut object.borrow_mut(), &call, true),
        };
        let (found, after) = match result {
            Err(Refusal::Unfit) => return None,
            Err(Refusal::Panic(panic)) if panic.is_exhaustion() => return None,
            Err(Refusal::Panic(_)) => (Found::Refused, Found::Refused),
            Ok(Value::Int(1)) if adopts => return Some(Found::Object(object)),
            Ok(_) if adopts => return Some(Found::Refused),
            Ok(Value::Opaque) => (Found::Undefined, Found::Object(object)),
            Ok(value) => (Found::Value(Rc::new(value)), Found::Object(object)),
        };
        if spec.receiver == Takes::Exclusive && !adopts {
            self.keep(Id(id.0 + 1), after);
        }
        Some(found)
    }
}

fn shared(object: Object) -> Found {
    Found::Object(Rc::new(RefCell::new(object)))
}
