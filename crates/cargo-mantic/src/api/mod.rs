//! A crate's public API, as much of it as a search needs.

mod bounds;
mod choice;
mod lookup;
mod names;
mod resolve;
mod rustdoc;
mod signatures;
mod ty;

use std::collections::BTreeMap;

pub(crate) use bounds::{FLOATS, INTEGERS};
pub(crate) use choice::is_sized;
pub(crate) use lookup::{Request, Scope};
pub(crate) use names::{operator_sign, raw_name};
pub(crate) use resolve::Substitution;
pub(crate) use rustdoc::Naming;
pub(crate) use signatures::Signature;
pub(crate) use ty::{Bound, Name, Ty};

/// An item's number in rustdoc's output. The upper half is 0, or the number of a dependency.
pub(crate) type Id = u64;

pub(crate) fn is_of_dependency(id: Id) -> bool {
    id >> 32 != 0
}

#[derive(Debug, Default)]
pub(crate) struct Crate {
    pub types: BTreeMap<Id, Definition>,
    pub traits: BTreeMap<Id, Trait>,
    pub impls: Vec<Impl>,
    /// Each path by which a user can name a type or an alias, the shortest first.
    pub exports: Vec<(String, Id)>,
    /// The same for every kind of item.
    pub paths: Vec<(String, Id)>,
    /// The functions and the constants that are in no `impl`.
    pub functions: Vec<(Name, Function)>,
    pub constants: Vec<(Name, Ty)>,
    /// The paths of re-exported items, each with the name of the crate that defines the item. A
    /// path that ends in `*` is a glob import.
    pub reexports: Vec<(String, String)>,
    /// The strings in its documentation.
    pub words: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: Name,
    pub generics: Generics,
    pub body: DefinitionKind,
}

#[derive(Debug)]
pub(crate) enum DefinitionKind {
    Struct(Fields),
    Enum(Vec<(String, Fields)>),
    Alias(Ty),
}

/// The public fields, of which those of a tuple have numbers for names.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    pub public: Vec<(String, Ty)>,
    /// Whether a user can write the value as a literal.
    pub is_complete: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Generics {
    pub lifetimes: usize,
    pub parameters: Vec<Parameter>,
    pub bounds: Vec<(Ty, Bound)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub default: Option<Ty>,
    pub is_const: bool,
}

#[derive(Debug)]
pub(crate) struct Trait {
    pub generics: Generics,
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub(crate) struct Impl {
    pub generics: Generics,
    pub of_trait: Option<Bound>,
    pub target: Ty,
    /// For a blanket implementation, the parameter that stands for the target.
    pub blanket: Option<Ty>,
    pub functions: Vec<Function>,
    pub types: Vec<(String, Ty)>,
    pub constants: Vec<(String, Ty)>,
    pub docs: String,
    pub is_of_dependency: bool,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub docs: String,
    pub generics: Generics,
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    /// For each input, whether its type is written as `&'static`.
    pub is_static: Vec<bool>,
    pub is_unsafe: bool,
    pub is_async: bool,
    pub is_deprecated: bool,
}

impl Crate {
    /// The crates that the API names, each with how often a caller needs its types or traits.
    pub(crate) fn uses_of_crates(&self) -> BTreeMap<String, usize> {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        let mut note = |names: Vec<&Name>, weight: usize| {
            for root in names
                .iter()
                .filter_map(|it| it.path.as_ref()?.split("::").next())
            {
                *uses.entry(root.to_owned()).or_default() += weight;
            }
        };
        let is_exported = |ty: &Ty| ty.names().iter().all(|it| it.path.is_some());
        let blocks = Vec::from_iter(self.impls.iter().filter(|it| is_exported(&it.target)));
        let members = blocks
            .iter()
            .flat_map(|it| &it.functions)
            .chain(self.traits.values().flat_map(|it| &it.functions));
        for function in members.chain(self.functions.iter().map(|it| &it.1)) {
            note(
                function.inputs.iter().flat_map(|it| it.1.names()).collect(),
                1,
            );
            note(
                function
                    .generics
                    .bounds
                    .iter()
                    .flat_map(|it| it.1.names())
                    .collect(),
                1,
            );
            note(function.output.names(), 0);
        }
        for block in blocks {
            note(
                block
                    .generics
                    .bounds
                    .iter()
                    .flat_map(|it| it.1.names())
                    .collect(),
                1,
            );
            note(
                block
                    .of_trait
                    .iter()
                    .flat_map(Bound::names)
                    .chain(block.target.names())
                    .collect(),
                0,
            );
        }
        uses
    }
}

impl Function {
    /// Why a harness cannot call the function, or `None` if it can.
    pub(crate) fn skip_reason(&self) -> Option<&'static str> {
        if self.is_unsafe {
            Some("it is unsafe")
        } else {
            self.is_async.then_some("it is async")
        }
    }
}

impl Impl {
    pub(crate) fn trait_name(&self) -> Option<&str> {
        Some(&self.of_trait.as_ref()?.name.name)
    }

    pub(crate) fn defines(&self, function: &str) -> bool {
        self.functions.iter().any(|each| each.name == function)
    }
}
