//! A crate's public API, as much of it as discovery needs.

mod lookup;
mod resolve;
mod rustdoc;
mod signatures;
mod ty;

use std::collections::BTreeMap;

pub(super) use lookup::Request;
pub(super) use resolve::Substitution;
pub(super) use rustdoc::Naming;
pub(super) use signatures::Signature;
pub(super) use ty::{Bound, Name, Ty};

/// An item's number in rustdoc's output.
pub(super) type Id = u64;

#[derive(Debug, Default)]
pub(super) struct Crate {
    pub types: BTreeMap<Id, Definition>,
    pub traits: BTreeMap<Id, Trait>,
    pub impls: Vec<Impl>,
    /// Each path by which a user can name a type or an alias, the shortest first.
    pub exports: Vec<(String, Id)>,
    /// The paths of re-exported items, each with the name of the crate that defines the item. A
    /// path that ends in `*` is a glob import.
    pub reexports: Vec<(String, String)>,
    /// The strings in its documentation.
    pub words: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Definition {
    pub name: Name,
    pub generics: Generics,
    pub body: DefinitionKind,
}

#[derive(Debug)]
pub(super) enum DefinitionKind {
    Struct(Fields),
    Enum(Vec<(String, Fields)>),
    Alias(Ty),
}

/// The public fields, of which those of a tuple have numbers for names.
#[derive(Debug, Default)]
pub(super) struct Fields {
    pub public: Vec<(String, Ty)>,
    /// Whether a user can write the value as a literal.
    pub is_complete: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Generics {
    pub lifetimes: usize,
    pub parameters: Vec<Parameter>,
    pub bounds: Vec<(Ty, Bound)>,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub default: Option<Ty>,
    pub is_const: bool,
}

#[derive(Debug)]
pub(super) struct Trait {
    pub generics: Generics,
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub(super) struct Impl {
    pub generics: Generics,
    pub of_trait: Option<Bound>,
    pub target: Ty,
    /// For a blanket implementation, the parameter that stands for the target.
    pub blanket: Option<Ty>,
    pub functions: Vec<Function>,
    pub types: Vec<(String, Ty)>,
    pub constants: Vec<(String, Ty)>,
    pub docs: String,
}

#[derive(Debug)]
pub(super) struct Function {
    pub name: String,
    pub docs: String,
    pub generics: Generics,
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    pub is_unsafe: bool,
    pub is_async: bool,
}

impl Impl {
    pub(super) fn trait_name(&self) -> Option<&str> {
        Some(&self.of_trait.as_ref()?.name.name)
    }

    pub(super) fn defines(&self, function: &str) -> bool {
        self.functions.iter().any(|each| each.name == function)
    }
}
