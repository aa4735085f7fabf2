//! The expressions that laws are made of. Equal ones are stored once, and evaluated once a case.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use mantic_core::engine::Receiver;

use super::function::Function;
use crate::api::Api;
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub(crate) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// The object of the case.
    State,
    /// An argument of the case's call.
    Argument(usize, Shape),
    /// What an operation shows. The inputs start with its receiver, if it has one.
    Call(usize, Vec<Id>),
    /// The receiver, after such a call.
    After(usize, Vec<Id>),
    /// The object that such a call returns.
    Made(usize, Vec<Id>),
    Apply(&'static Function, Vec<Id>),
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) term: Term,
    pub(crate) shape: Shape,
    /// The number of terms in it.
    pub(crate) size: usize,
    pub(crate) has_argument: bool,
}

pub(crate) struct Terms {
    pub(crate) api: &'static Api,
    pub(crate) nodes: Vec<Node>,
    known: HashMap<Term, Id, BuildHasherDefault<WordHasher>>,
}

impl Term {
    pub(crate) fn inputs(&self) -> &[Id] {
        match self {
            Term::State | Term::Argument(..) => &[],
            Term::Call(_, inputs)
            | Term::After(_, inputs)
            | Term::Made(_, inputs)
            | Term::Apply(_, inputs) => inputs,
        }
    }

    pub(crate) fn operation(&self) -> Option<usize> {
        match self {
            Term::Call(it, _) | Term::After(it, _) | Term::Made(it, _) => Some(*it),
            _ => None,
        }
    }
}

impl Terms {
    pub(crate) fn new(api: &'static Api) -> Terms {
        Terms {
            api,
            nodes: Vec::new(),
            known: HashMap::default(),
        }
    }

    pub(crate) fn term(&self, id: Id) -> &Term {
        &self.nodes[id.0].term
    }

    pub(crate) fn shape(&self, id: Id) -> Shape {
        self.nodes[id.0].shape
    }

    pub(crate) fn is_constant(&self, id: Id) -> bool {
        matches!(self.term(id), Term::Apply(_, inputs) if inputs.is_empty())
    }

    /// Whether the term, or any inside it, passes the test.
    pub(crate) fn any(&self, id: Id, test: &dyn Fn(Id) -> bool) -> bool {
        test(id) || self.term(id).inputs().iter().any(|it| self.any(*it, test))
    }

    fn add(&mut self, term: Term, shape: Shape) -> Id {
        if let Some(id) = self.known.get(&term) {
            return *id;
        }
        let inputs = || term.inputs().iter().map(|id| &self.nodes[id.0]);
        let node = Node {
            size: 1 + inputs().map(|it| it.size).sum::<usize>(),
            has_argument: matches!(term, Term::Argument(..)) || inputs().any(|it| it.has_argument),
            term: term.clone(),
            shape,
        };
        let id = Id(self.nodes.len());
        self.nodes.push(node);
        self.known.insert(term, id);
        id
    }

    pub(crate) fn state(&mut self) -> Id {
        self.add(Term::State, Shape::Object)
    }

    pub(crate) fn argument(&mut self, position: usize, shape: Shape) -> Id {
        self.add(Term::Argument(position, shape), shape)
    }

    /// If the call changes its receiver, the next id is that of its `After`.
    pub(crate) fn call(&mut self, operation: usize, inputs: &[Id]) -> Id {
        let spec = &self.api.specs[operation];
        let call = self.add(Term::Call(operation, inputs.to_vec()), spec.seen());
        if spec.receiver == Receiver::Exclusive {
            self.add(Term::After(operation, inputs.to_vec()), Shape::Object);
        }
        call
    }

    /// The objects that a call leaves: its changed receiver, then the one that it returns.
    pub(crate) fn outcomes(&mut self, operation: usize, inputs: &[Id]) -> Vec<Id> {
        let spec = &self.api.specs[operation];
        let mut objects = Vec::new();
        if spec.receiver == Receiver::Exclusive {
            objects.push(Id(self.call(operation, inputs).0 + 1));
        }
        if spec.makes() {
            objects.push(self.add(Term::Made(operation, inputs.to_vec()), Shape::Object));
        }
        objects
    }

    pub(crate) fn apply(&mut self, function: &'static Function, inputs: &[Id]) -> Id {
        let term = Term::Apply(function, inputs.to_vec());
        if let Some(id) = self.known.get(&term) {
            return *id;
        }
        let shapes = Vec::from_iter(inputs.iter().map(|id| self.shape(*id)));
        self.add(term, function.output.shape(&shapes))
    }
}

/// A large API has a million terms, and the default hasher would take seconds over them.
#[derive(Default)]
struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.write_usize(usize::from(*byte));
        }
    }

    fn write_usize(&mut self, word: usize) {
        self.0 = (self.0.rotate_left(23) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0.rotate_left(29)
    }
}
