//! Everything that a case can call, as Rust text with concrete types. No I/O.
//!
//! In a function's text, `$0` stands for the first argument. Lending a value, unwrapping it and
//! looking at it are functions like those of the API. Types are guessed, and the compiler decides.

mod constructors;
mod conversions;
mod items;
mod observers;
mod spelling;
mod updates;

use std::collections::{HashMap, HashSet};

use super::plain::Plain;
use crate::api::{Crate, Substitution, Ty};
pub(crate) use observers::SIZE_HINT_HOLDS;

pub(crate) type TypeIdx = usize;
pub(crate) type FunctionIdx = usize;

/// A type that nests more than this is not worth its functions.
const MAX_TYPE_LENGTH: usize = 300;
const EXTREMES: [&str; 6] = ["epsilon", "inf", "infinity", "max", "min", "nan"];

#[derive(Clone, Debug, Default)]
pub(crate) struct CallTable {
    pub types: Vec<Type>,
    pub functions: Vec<Function>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub ty: Ty,
    pub code: String,
    pub plain: Option<Plain>,
    /// For a plain type, the functions that make a literal of it and that show a result.
    pub literal: Option<FunctionIdx>,
    pub show: Option<FunctionIdx>,
    /// Whether `assert_eq!` takes it.
    pub is_assertable: bool,
    pub may_borrow: bool,
}

/// One of the crate's functions, or a dependency's constructor.
#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    /// Such as `Version::parse`, or `Version::from(u8)` where that is needed to tell it apart.
    pub name: String,
    pub method: String,
    /// The name of its type, or the path of its module.
    pub owner: String,
    pub of_trait: Option<String>,
    /// The paths by which a user can name it.
    pub paths: Vec<String>,
    pub parameters: Vec<String>,
    /// For each parameter, whether it takes a `&'static`.
    pub is_static: Vec<bool>,
    pub docs: String,

    pub is_deprecated: bool,
    pub is_of_dependency: bool,
    /// Whether a search is about it. Others serve only to make arguments and to see results.
    pub is_target: bool,
    /// Why it may have no usable function.
    pub omission: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub kind: Kind,
    pub inputs: Vec<TypeIdx>,
    pub output: TypeIdx,
    /// What the harness runs. A `?` in it rejects the case.
    pub code: String,
    /// What a test has in its place. There, `*$0` is the value that the argument refers to.
    pub written: String,
    pub form: Form,
    /// The traits that `written` needs in scope.
    pub imports: Vec<String>,
    /// For each argument, whether `written` decides its type, so that a literal needs no suffix.
    pub is_exact: Vec<bool>,
    /// Whether it gives a value such as the greatest of its type, or one that is no number.
    pub is_extreme: bool,
    pub item: Option<usize>,
    pub is_usable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Literal,
    Show,
    /// Calls an item, for its result.
    Call,
    /// Calls an item, and gives the argument at this position as the call has left it.
    Change(usize),
    Borrow,
    BorrowMut,
    /// Takes a value out of another, and rejects the case if there is none.
    Unwrap,
    /// The same, where a law says that there must be one.
    Demand,
    /// Makes a value without calling an item.
    Build,
    /// Turns a value into a part of it, or into another form.
    Convert,
    /// Shows something of a value.
    Observe,
    /// Shows a value with a width, a precision or another flag.
    Format,
    /// Shows a value's `Debug` text, which promises nothing.
    Debug,
    /// Only laws call it.
    Law,
    /// Stands for a law's input with this number.
    Variable(usize),
}

/// How the written call binds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// Tighter than a method call.
    Atom,
    Operator,
    /// It is a place, and the function's result is a reference to that.
    Place,
    /// It is a struct literal whose other fields come from the first argument.
    Update,
}

/// Fills a table.
#[derive(Debug)]
pub(crate) struct Planner<'a> {
    pub krate: &'a Crate,
    pub table: CallTable,
    types: HashMap<String, TypeIdx>,
    functions: HashMap<(Kind, String, Vec<TypeIdx>, TypeIdx), FunctionIdx>,
    /// The types that have got their constructors, and those that have got their observers.
    constructed: HashSet<TypeIdx>,
    observed: HashSet<TypeIdx>,
}

/// A function whose types are not yet in the table.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    kind: Kind,
    inputs: Vec<Ty>,
    output: Ty,
    code: String,
    written: String,
    form: Form,
    imports: Vec<String>,
    is_exact: Vec<bool>,
    item: Option<usize>,
}

impl CallTable {
    pub(crate) fn plain_result(&self, function: FunctionIdx) -> Option<&Plain> {
        self.types[self.functions[function].output].plain.as_ref()
    }

    pub(crate) fn item_of(&self, function: FunctionIdx) -> Option<&Item> {
        Some(&self.items[self.functions[function].item?])
    }

    /// Takes out a function. The reason is shown if its item has no other.
    pub(crate) fn omit(&mut self, function: FunctionIdx, reason: &str) {
        let function = &mut self.functions[function];
        tracing::debug!("leaving out `{}`: {reason}", function.code);
        function.is_usable = false;
        if let Some(item) = function.item {
            self.items[item]
                .omission
                .get_or_insert_with(|| reason.to_owned());
        }
    }
}

impl Item {
    pub(crate) fn documents_panic(&self) -> bool {
        self.docs.to_lowercase().contains("panic")
    }
}

impl<'a> Planner<'a> {
    /// Plans the calls of the whole API. Every item starts as a target.
    pub(crate) fn new(krate: &'a Crate) -> Planner<'a> {
        let mut planner = Planner {
            krate,
            table: CallTable::default(),
            types: HashMap::new(),
            functions: HashMap::new(),
            constructed: HashSet::new(),
            observed: HashSet::new(),
        };
        planner.add_items();
        planner
    }

    pub(crate) fn ty(&self, index: TypeIdx) -> Ty {
        self.table.types[index].ty.clone()
    }

    /// `None` if a test could not name one of the function's types.
    pub(crate) fn add(&mut self, draft: Draft) -> Option<FunctionIdx> {
        let inputs: Vec<TypeIdx> = draft
            .inputs
            .iter()
            .map(|it| self.intern(it))
            .collect::<Option<_>>()?;
        let output = self.intern(&draft.output)?;
        let key = (draft.kind, draft.code.clone(), inputs.clone(), output);
        let functions = &mut self.table.functions;
        Some(*self.functions.entry(key).or_insert_with(|| {
            let name = draft
                .code
                .rsplit("::")
                .next()
                .unwrap_or_default()
                .to_lowercase();
            functions.push(Function {
                is_extreme: inputs.is_empty()
                    && name.split(['_', '(']).any(|it| EXTREMES.contains(&it)),
                kind: draft.kind,
                inputs,
                output,
                code: draft.code,
                written: draft.written,
                form: draft.form,
                imports: draft.imports,
                is_exact: draft.is_exact,
                item: draft.item,
                is_usable: true,
            });
            functions.len() - 1
        }))
    }

    /// Adds a function, and the ways to make its arguments.
    fn add_with_constructors(&mut self, draft: Draft) -> Option<FunctionIdx> {
        let function = self.add(draft)?;
        for input in self.table.functions[function].inputs.clone() {
            self.add_constructors(input);
        }
        Some(function)
    }

    /// Adds a function, and the ways to see its result.
    fn add_with_observers(&mut self, draft: Draft) -> Option<FunctionIdx> {
        let function = self.add(draft)?;
        self.add_observers(self.table.functions[function].output);
        Some(function)
    }

    pub(crate) fn intern(&mut self, ty: &Ty) -> Option<TypeIdx> {
        let code = self.code_of(ty)?;
        if let Some(&known) = self.types.get(&code) {
            return Some(known);
        }
        let (ty, index) = (with_plain_references(ty), self.table.types.len());
        let plain = Plain::of(&ty);
        let has = |name: &str| self.krate.has_trait(&ty, name);
        self.types.insert(code.clone(), index);
        self.table.types.push(Type {
            is_assertable: plain.is_some() || has("PartialEq") && has("Debug"),
            may_borrow: ty.any(&|part| self.has_lifetime(part)),
            ty: ty.clone(),
            code,
            plain: plain.clone(),
            literal: None,
            show: None,
        });
        if plain.is_some() {
            self.table.types[index].literal = self.add(Draft::new(Kind::Literal, "", [], &ty));
            self.table.types[index].show = self.add(Draft::new(Kind::Show, "", [], &ty));
        }
        Some(index)
    }

    fn has_lifetime(&self, ty: &Ty) -> bool {
        match (ty, ty.local().and_then(|id| self.krate.types.get(&id))) {
            (_, Some(definition)) => definition.generics.lifetimes > 0,
            (Ty::Named(name, _), _) => {
                !["String", "Vec", "Option", "Result", "Duration", "Error"].contains(&&*name.name)
            }
            _ => matches!(ty, Ty::Ref(_) | Ty::RefMut(_)),
        }
    }

    /// The type as Rust, without the arguments that are its defaults, since those may be private.
    fn code_of(&self, ty: &Ty) -> Option<String> {
        let code = self.without_defaults(&with_plain_references(ty)).code()?;
        (code.len() <= MAX_TYPE_LENGTH && !ty.is_primitive(&["never"]) && !ty.any(&is_huge_array))
            .then_some(code)
    }

    fn without_defaults(&self, ty: &Ty) -> Ty {
        let mut short = ty.map(&mut |part| self.without_defaults(part));
        if let (Ty::Named(name, arguments), Ty::Named(_, all)) = (&mut short, ty) {
            let is_same = |length: usize| {
                let fewer = Ty::Named(name.clone(), all[..length].to_vec());
                self.krate.resolve(&fewer, &Substitution::default()) == *ty
            };
            arguments.truncate((0..all.len()).find(|&it| is_same(it)).unwrap_or(all.len()));
        }
        short
    }
}

/// Such a value overflows the stack of whoever holds it.
fn is_huge_array(ty: &Ty) -> bool {
    matches!(ty, Ty::Array(_, length) if length.short_text().parse().is_ok_and(|it: u64| it > 4096))
}

/// A harness lends everything for ever, so `'static` makes no other type there.
fn with_plain_references(ty: &Ty) -> Ty {
    match ty.map(&mut with_plain_references) {
        Ty::StaticRef(inner) => Ty::Ref(inner),
        other => other,
    }
}

impl Draft {
    /// A function that a test writes just as the harness does.
    pub(crate) fn new<const N: usize>(
        kind: Kind,
        code: &str,
        inputs: [&Ty; N],
        output: &Ty,
    ) -> Draft {
        Draft {
            kind,
            inputs: inputs.into_iter().cloned().collect(),
            output: output.clone(),
            code: code.to_owned(),
            written: code.to_owned(),
            form: Form::Atom,
            imports: Vec::new(),
            is_exact: Vec::new(),
            item: None,
        }
    }

    pub(crate) fn written(self, written: &str) -> Draft {
        Draft {
            written: written.to_owned(),
            ..self
        }
    }

    pub(crate) fn operator(self) -> Draft {
        Draft {
            form: Form::Operator,
            ..self
        }
    }

    fn place(self) -> Draft {
        Draft {
            form: Form::Place,
            ..self
        }
    }

    fn exact(self) -> Draft {
        Draft {
            is_exact: vec![true; self.inputs.len()],
            ..self
        }
    }

    fn taking(self, inputs: Vec<Ty>) -> Draft {
        Draft { inputs, ..self }
    }
}

/// `$0, $1, ..`
fn placeholders(positions: std::ops::Range<usize>) -> String {
    Vec::from_iter(positions.map(|at| format!("${at}"))).join(", ")
}
