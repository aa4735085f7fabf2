//! Types, without their lifetimes.

use mantic_discover::tuple;

use super::Id;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::discover) enum Ty {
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
    /// What discovery has no use for, such as a raw pointer.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub(in crate::discover) struct Name {
    /// The last segment.
    pub name: String,
    /// The item's id, if the crate under test defines it.
    pub local: Option<Id>,
    /// A path that a user's test can use.
    pub path: Option<String>,
}

/// A trait with its arguments. Those of `Fn` are its inputs.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::discover) struct Bound {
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
    pub(super) fn foreign(name: String, path: String) -> Name {
        let (local, path) = (None, Some(path));
        Name { name, local, path }
    }

    pub(in crate::discover) fn is_std(&self) -> bool {
        self.path.as_ref().is_some_and(|it| it.starts_with("std::"))
    }
}

impl Bound {
    pub(in crate::discover) fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.name.as_str())
    }

    pub(in crate::discover) fn binding(&self, name: &str) -> Option<&Ty> {
        Some(&self.bindings.iter().find(|it| it.0 == name)?.1)
    }

    pub(in crate::discover) fn map(&self, change: &mut dyn FnMut(&Ty) -> Ty) -> Bound {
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

    /// The trait as Rust, with `_` for an argument that has no name.
    pub(in crate::discover) fn code(&self) -> Option<String> {
        let arguments = self.arguments.iter().map(Ty::code_or_blank);
        Some(self.name.path.clone()? + &angled(arguments.collect()))
    }
}

impl Ty {
    pub(in crate::discover) const UNIT: Ty = Ty::Tuple(Vec::new());

    pub(in crate::discover) fn primitive(name: &str) -> Ty {
        Ty::Primitive(name.to_owned())
    }

    pub(in crate::discover) fn borrowed(&self) -> Ty {
        Ty::Ref(Box::new(self.clone()))
    }

    pub(in crate::discover) fn is_result(&self) -> bool {
        self.foreign().is_some_and(|(name, _)| name == "Result")
    }

    /// The type behind any number of references.
    pub(in crate::discover) fn peeled(&self) -> &Ty {
        match self {
            Ty::Ref(inner) | Ty::StaticRef(inner) | Ty::RefMut(inner) => inner.peeled(),
            other => other,
        }
    }

    /// The name and the arguments of a type from outside the crate.
    pub(in crate::discover) fn foreign(&self) -> Option<(&str, &[Ty])> {
        match self {
            Ty::Named(name, arguments) if name.local.is_none() => Some((&name.name, arguments)),
            _ => None,
        }
    }

    pub(in crate::discover) fn local(&self) -> Option<Id> {
        match self {
            Ty::Named(name, _) => name.local,
            _ => None,
        }
    }

    /// What an `Option` or a `Result` holds, and the code that makes an `Option` of either.
    pub(in crate::discover) fn success(&self) -> Option<(&Ty, &'static str)> {
        match self.foreign()? {
            ("Option", [inner]) => Some((inner, "")),
            ("Result", [inner, ..]) => Some((inner, ".ok()")),
            ("Result", []) => Some((const { &Ty::UNIT }, ".ok()")),
            _ => None,
        }
    }

    /// The type with each direct part changed.
    pub(in crate::discover) fn map(&self, change: &mut dyn FnMut(&Ty) -> Ty) -> Ty {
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
            Ty::Named(name, parts) => Ty::Named(name.clone(), parts.iter().map(change).collect()),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(change).collect()),
            Ty::Impl(bounds) => Ty::Impl(bounds.iter().map(|it| it.map(change)).collect()),
            Ty::Primitive(_) | Ty::Generic(_) | Ty::Constant(_) | Ty::Other(_) => self.clone(),
        }
    }

    /// Whether this type, or any inside it, passes the test.
    pub(in crate::discover) fn any(&self, test: &dyn Fn(&Ty) -> bool) -> bool {
        let mut is_found = test(self);
        self.map(&mut |part| {
            is_found = is_found || part.any(test);
            Ty::UNIT
        });
        is_found
    }

    /// The type as Rust, if a user can name it.
    pub(in crate::discover) fn code(&self) -> Option<String> {
        self.written(&|name| name.path.clone(), &|_| None)
    }

    pub(in crate::discover) fn code_or_blank(&self) -> String {
        let code = self.written(&|name| name.path.clone(), &|_| Some("_".to_owned()));
        code.unwrap_or_else(|| "_".to_owned())
    }

    /// The type for a reader.
    pub(in crate::discover) fn short_text(&self) -> String {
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
