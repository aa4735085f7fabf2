//! Types, without their lifetimes.

use mantic_discover::tuple;

use super::Id;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ty {
    /// Such as `u8` or `str`.
    Primitive(String),
    Named(Name, Vec<Ty>),
    Ref(Box<Ty>),
    /// `&'static T`.
    StaticRef(Box<Ty>),
    RefMut(Box<Ty>),
    Slice(Box<Ty>),
    /// The item and the length.
    Array(Box<Ty>, Box<Ty>),
    Tuple(Vec<Ty>),
    /// A type parameter, a const parameter, or `Self`.
    Generic(String),
    Constant(String),
    /// Any type with these bounds.
    Impl(Vec<Bound>),
    /// An associated type of the first, by its name, and the trait if that is known.
    Projection(Box<Ty>, String, Option<Box<Bound>>),
    /// A function pointer, by its inputs and its output.
    Function(Vec<Ty>, Box<Ty>),
    /// What discovery has no use for, such as a raw pointer.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// The last segment.
    pub name: String,
    /// The item's id, if the crate under test defines it.
    pub local: Option<Id>,
    /// A path that a user's test can use.
    pub path: Option<String>,
}

/// A trait with its arguments. Those of `Fn` are its inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound {
    pub name: Name,
    pub arguments: Vec<Ty>,
    pub bindings: Vec<(String, Ty)>,
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        self.name == other.name && self.local == other.local
    }
}

impl Name {
    /// An item of another crate.
    pub(crate) fn foreign(name: String, path: String) -> Name {
        let (local, path) = (None, Some(path));
        Name { name, local, path }
    }

    pub(crate) fn is_std(&self) -> bool {
        self.path.as_ref().is_some_and(|it| it.starts_with("std::"))
    }
}

impl Bound {
    pub(crate) fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.name.as_str())
    }

    pub(crate) fn binding(&self, name: &str) -> Option<&Ty> {
        Some(&self.bindings.iter().find(|it| it.0 == name)?.1)
    }

    pub(crate) fn map(&self, change: &mut dyn FnMut(&Ty) -> Ty) -> Bound {
        let arguments = self.arguments.iter().map(&mut *change).collect();
        let bindings = self.bindings.iter();
        Bound {
            name: self.name.clone(),
            arguments,
            bindings: bindings
                .map(|(name, ty)| (name.clone(), change(ty)))
                .collect(),
        }
    }

    pub(crate) fn names(&self) -> Vec<&Name> {
        let parts = self
            .arguments
            .iter()
            .chain(self.bindings.iter().map(|it| &it.1));
        parts.flat_map(Ty::names).chain([&self.name]).collect()
    }

    /// The trait as Rust, with `_` for an argument that has no name.
    pub(crate) fn code(&self) -> Option<String> {
        let arguments = self.arguments.iter().map(Ty::code_or_blank);
        Some(self.name.path.clone()? + &angled(arguments.collect()))
    }
}

impl Ty {
    pub(crate) const UNIT: Ty = Ty::Tuple(Vec::new());

    pub(crate) fn primitive(name: &str) -> Ty {
        Ty::Primitive(name.to_owned())
    }

    /// A type of std, by its path there.
    pub(crate) fn of_std(path: &str, arguments: Vec<Ty>) -> Ty {
        let name = path.rsplit("::").next().unwrap_or(path).to_owned();
        Ty::Named(Name::foreign(name, format!("std::{path}")), arguments)
    }

    pub(crate) fn string() -> Ty {
        Ty::of_std("string::String", Vec::new())
    }

    pub(crate) fn vec(&self) -> Ty {
        Ty::of_std("vec::Vec", vec![self.clone()])
    }

    pub(crate) fn slice(&self) -> Ty {
        Ty::Slice(Box::new(self.clone()))
    }

    pub(crate) fn optional(&self) -> Ty {
        Ty::of_std("option::Option", vec![self.clone()])
    }

    /// Whether this is one of the primitive types that `names` lists.
    pub(crate) fn is_primitive(&self, names: &[&str]) -> bool {
        matches!(self, Ty::Primitive(name) if names.contains(&name.as_str()))
    }

    /// Whether the type has nothing left to choose or to work out.
    pub(crate) fn is_concrete(&self) -> bool {
        !self.any(&|it| {
            matches!(
                it,
                Ty::Generic(_) | Ty::Impl(_) | Ty::Projection(..) | Ty::Other(_)
            )
        })
    }

    /// The name and the arguments of a type of std.
    pub(crate) fn in_std(&self) -> Option<(&str, &[Ty])> {
        self.foreign()
            .filter(|_| matches!(self, Ty::Named(name, _) if name.is_std()))
    }

    /// What a collection or an iterator of std yields.
    pub(crate) fn std_item(&self) -> Option<Ty> {
        let is_text = |name: &str| {
            self.code()
                .is_some_and(|it| it == format!("std::str::{name}"))
        };
        match self {
            Ty::Array(item, _) => Some((**item).clone()),
            Ty::Ref(inner) | Ty::StaticRef(inner) => match &**inner {
                Ty::Slice(item) | Ty::Array(item, _) => Some(item.borrowed()),
                list => Some(
                    list.std_item()
                        .filter(|_| list.in_std().is_some_and(|it| it.0 == "Vec"))?
                        .borrowed(),
                ),
            },
            _ => match self.in_std()? {
                (
                    "Vec" | "VecDeque" | "BTreeSet" | "IntoIter" | "Range" | "RangeInclusive",
                    [item],
                ) => Some(item.clone()),
                ("BTreeMap", [key, value]) => Some(Ty::Tuple(vec![key.clone(), value.clone()])),
                ("Iter", [item]) => Some(item.borrowed()),
                _ if is_text("Chars") => Some(Ty::primitive("char")),
                _ if is_text("Bytes") => Some(Ty::primitive("u8")),
                _ => None,
            },
        }
    }

    pub(crate) fn borrowed(&self) -> Ty {
        Ty::Ref(Box::new(self.clone()))
    }

    pub(crate) fn is_result(&self) -> bool {
        self.foreign().is_some_and(|(name, _)| name == "Result")
    }

    /// The type behind any number of references.
    pub(crate) fn peeled(&self) -> &Ty {
        match self {
            Ty::Ref(inner) | Ty::StaticRef(inner) | Ty::RefMut(inner) => inner.peeled(),
            other => other,
        }
    }

    /// The name and the arguments of a type from outside the crate.
    pub(crate) fn foreign(&self) -> Option<(&str, &[Ty])> {
        match self {
            Ty::Named(name, arguments) if name.local.is_none() => Some((&name.name, arguments)),
            _ => None,
        }
    }

    pub(crate) fn local(&self) -> Option<Id> {
        match self {
            Ty::Named(name, _) => name.local,
            _ => None,
        }
    }

    /// What an `Option` or a `Result` holds, and the code that makes an `Option` of either.
    pub(crate) fn success(&self) -> Option<(&Ty, &'static str)> {
        match self.foreign()? {
            ("Option", [inner]) => Some((inner, "")),
            ("Result", [inner, ..]) => Some((inner, ".ok()")),
            ("Result", []) => Some((const { &Ty::UNIT }, ".ok()")),
            _ => None,
        }
    }

    /// The type with each direct part changed.
    pub(crate) fn map(&self, change: &mut dyn FnMut(&Ty) -> Ty) -> Ty {
        let mut boxed = |inner: &Ty| Box::new(change(inner));
        match self {
            Ty::Ref(inner) => Ty::Ref(boxed(inner)),
            Ty::StaticRef(inner) => Ty::StaticRef(boxed(inner)),
            Ty::RefMut(inner) => Ty::RefMut(boxed(inner)),
            Ty::Slice(item) => Ty::Slice(boxed(item)),
            Ty::Array(item, len) => Ty::Array(boxed(item), boxed(len)),
            Ty::Projection(base, name, of_trait) => {
                let base = boxed(base);
                let of_trait = of_trait.as_ref().map(|it| Box::new(it.map(change)));
                Ty::Projection(base, name.clone(), of_trait)
            }
            Ty::Function(inputs, output) => {
                let output = boxed(output);
                Ty::Function(inputs.iter().map(change).collect(), output)
            }
            Ty::Named(name, parts) => Ty::Named(name.clone(), parts.iter().map(change).collect()),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(change).collect()),
            Ty::Impl(bounds) => Ty::Impl(bounds.iter().map(|it| it.map(change)).collect()),
            Ty::Primitive(_) | Ty::Generic(_) | Ty::Constant(_) | Ty::Other(_) => self.clone(),
        }
    }

    /// The names of the types and traits in this type.
    pub(crate) fn names(&self) -> Vec<&Name> {
        match self {
            Ty::Named(name, parts) => parts.iter().flat_map(Ty::names).chain([name]).collect(),
            Ty::Tuple(parts) | Ty::Function(parts, _) => parts.iter().flat_map(Ty::names).collect(),
            Ty::Ref(inner)
            | Ty::StaticRef(inner)
            | Ty::RefMut(inner)
            | Ty::Slice(inner)
            | Ty::Array(inner, _) => inner.names(),
            Ty::Impl(bounds) => bounds.iter().flat_map(Bound::names).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this type, or any inside it, passes the test.
    pub(crate) fn any(&self, test: &dyn Fn(&Ty) -> bool) -> bool {
        let mut is_found = test(self);
        self.map(&mut |part| {
            is_found = is_found || part.any(test);
            Ty::UNIT
        });
        is_found
    }

    /// The type as Rust, if a user can name it.
    pub(crate) fn code(&self) -> Option<String> {
        self.written(&|name| name.path.clone(), &|_| None)
    }

    pub(crate) fn code_or_blank(&self) -> String {
        let code = self.written(&|name| name.path.clone(), &|_| Some("_".to_owned()));
        code.unwrap_or_else(|| "_".to_owned())
    }

    /// The type for a reader.
    pub(crate) fn short_text(&self) -> String {
        let unnamed = |ty: &Ty| match ty {
            Ty::Generic(name) | Ty::Projection(_, name, _) => Some(name.clone()),
            Ty::Impl(bounds) => Some(format!("impl {}", bounds.first()?.name.name)),
            Ty::Other(what) => Some((*what).to_owned()),
            _ => None,
        };
        let short_text = self.written(&|name| Some(name.name.clone()), &unnamed);
        short_text.unwrap_or_else(|| "_".to_owned())
    }

    fn written(
        &self,
        path: &dyn Fn(&Name) -> Option<String>,
        unnamed: &dyn Fn(&Ty) -> Option<String>,
    ) -> Option<String> {
        let one = |ty: &Ty| ty.written(path, unnamed);
        let all = |parts: &[Ty]| parts.iter().map(one).collect::<Option<Vec<String>>>();
        Some(match self {
            Ty::Primitive(text) | Ty::Constant(text) => text.clone(),
            Ty::Named(name, arguments) => path(name)? + &angled(all(arguments)?),
            Ty::Ref(inner) => format!("&{}", one(inner)?),
            Ty::StaticRef(inner) => format!("&'static {}", one(inner)?),
            Ty::RefMut(inner) => format!("&mut {}", one(inner)?),
            Ty::Slice(item) => format!("[{}]", one(item)?),
            Ty::Array(item, len) => format!("[{}; {}]", one(item)?, one(len)?),
            Ty::Function(inputs, output) => {
                format!("fn({}) -> {}", all(inputs)?.join(", "), one(output)?)
            }
            Ty::Tuple(fields) => tuple(all(fields)?),
            Ty::Generic(_) | Ty::Impl(_) | Ty::Projection(..) | Ty::Other(_) => unnamed(self)?,
        })
    }
}

fn angled(arguments: Vec<String>) -> String {
    match arguments.is_empty() {
        true => String::new(),
        false => format!("<{}>", arguments.join(", ")),
    }
}
