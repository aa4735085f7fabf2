//! How to make an argument of a given type.

use std::borrow::Borrow;

use mantic_discover::Template;

use super::{Planner, Shape};
use crate::api::{INTEGERS, Ty};

/// How deep the constructors of other types may nest.
const MAX_DEPTH: usize = 2;
const MAX_ARRAY_LEN: usize = 256;
/// Rules add up to three parameters, and the search for `$1` in a call must not find `$10`.
pub(super) const MAX_PARAMETERS: usize = 7;

/// A value of some shape, and the code that makes the argument of it, with `@` for the value.
#[derive(Debug)]
pub(super) struct Argument {
    /// `None` if the code needs no value.
    pub shape: Option<Shape>,
    pub code: String,
}

/// The error is the reason that is listed for a function that is not driven.
pub(super) type OrReason<T> = Result<T, String>;

impl Argument {
    pub(super) fn of(shape: Shape, code: &str) -> OrReason<Argument> {
        Ok(Argument {
            shape: Some(shape),
            code: code.to_owned(),
        })
    }

    pub(super) fn fixed(code: &str) -> OrReason<Argument> {
        Ok(Argument {
            shape: None,
            code: code.to_owned(),
        })
    }

    pub(super) fn within(self, outer: &str) -> OrReason<Argument> {
        Ok(Argument {
            code: outer.replace('@', &self.code),
            ..self
        })
    }
}

/// The shape of a primitive type, unless discovery cannot make its values.
pub(super) fn primitive(name: &str) -> Option<Shape> {
    match name {
        "bool" => Some(Shape::Bool),
        "char" => Some(Shape::Char),
        "f32" => Some(Shape::Float("f32")),
        "f64" => Some(Shape::Float("f64")),
        _ => INTEGERS.into_iter().find(|it| *it == name).map(Shape::Int),
    }
}

fn template(code: &str, fields: &[Shape]) -> Template {
    Template(code.to_owned().leak(), fields.to_vec().leak())
}

impl Planner<'_> {
    pub(super) fn argument(&self, ty: &Ty) -> OrReason<Argument> {
        self.argument_within(ty, MAX_DEPTH)
    }

    pub(super) fn argument_within(&self, ty: &Ty, depth: usize) -> OrReason<Argument> {
        let value = |ty: &Ty| self.value(ty, depth);
        let lacking = || format!("it takes `{}`", ty.short_text());
        match ty {
            _ if ty == self.subject => Argument::of(Shape::Object, "@"),
            Ty::Primitive(name) => Argument::of(primitive(name).ok_or_else(lacking)?, "@"),
            Ty::StaticRef(inner) => match &**inner {
                Ty::Primitive(name) if name == "str" => Argument::of(Shape::Text, "&*@.leak()"),
                Ty::Slice(item) => self.list_of(item, depth, "&*@.leak()"),
                other => Argument::of(value(other)?, "&*Box::leak(Box::new(@))"),
            },
            Ty::Ref(inner) => match &**inner {
                Ty::Primitive(name) if name == "str" => Argument::of(Shape::Text, "@.as_str()"),
                Ty::Slice(item) => self.list_of(item, depth, "@.as_slice()"),
                other if self.is_deref_target(other) => Argument::of(Shape::Object, "&*@"),
                other => self.argument_within(other, depth)?.within("&@"),
            },
            Ty::RefMut(inner) => match &**inner {
                Ty::Slice(item) => self.list_of(item, depth, "&mut @.to_vec()[..]"),
                other if other == self.subject => Argument::of(Shape::Object, "&mut @"),
                other if self.is_deref_target(other) => Argument::of(Shape::Object, "&mut *@"),
                other => self.argument_within(other, depth)?.within("&mut { @ }"),
            },
            Ty::Array(item, len)
                if let Ty::Constant(len) = &**len
                    && let Ok(len @ ..=MAX_ARRAY_LEN) = len.parse() =>
            {
                Argument::of(Shape::Array(value(item)?.leak(), len), "@")
            }
            Ty::Tuple(fields) if fields.len() <= 4 => {
                Argument::of(Shape::Tuple(self.values(fields, depth)?), "@")
            }
            Ty::Impl(bounds) => {
                let mut ways = bounds.iter().filter_map(|bound| self.fitting(bound, depth));
                ways.next().unwrap_or_else(|| Err(lacking()))
            }
            Ty::Named(name, _) if name.local.is_some() => {
                Argument::of(self.templates(ty, depth).ok_or_else(lacking)?, "@")
            }
            Ty::Named(name, arguments) => self
                .foreign(&name.name, arguments, depth)
                .unwrap_or_else(|| match ty.code() {
                    Some(code) if name.name.contains("Int") => {
                        Argument::of(Shape::Int("i64"), &format!("<{code}>::from(@)"))
                    }
                    Some(code) if name.name.contains("Uint") => {
                        Argument::of(Shape::Int("u64"), &format!("<{code}>::from(@)"))
                    }
                    Some(code) if !name.is_std() => {
                        Argument::fixed(&format!("<{code}>::default()"))
                    }
                    _ if name.name.contains("Hash") || name.name.contains("State") => {
                        Argument::fixed("Default::default()")
                    }
                    _ => Err(lacking()),
                }),
            _ => Err(lacking()),
        }
    }

    pub(super) fn is_deref_target(&self, ty: &Ty) -> bool {
        let target = || self.krate.associated(self.subject, "Deref", "Target");
        ty.local().is_some() && target().as_ref() == Some(ty)
    }

    /// An argument that `code` makes from a list of `item`s.
    pub(super) fn list_of(&self, item: &Ty, depth: usize, code: &str) -> OrReason<Argument> {
        Argument::of(self.value(item, depth)?.list(), code)
    }

    /// The [`value`](Self::value) of each type.
    pub(super) fn values(
        &self,
        types: impl IntoIterator<Item: Borrow<Ty>>,
        depth: usize,
    ) -> OrReason<&'static [Shape]> {
        let shapes = types.into_iter().map(|ty| self.value(ty.borrow(), depth));
        Ok(shapes.collect::<OrReason<Vec<_>>>()?.leak())
    }

    /// A shape whose values have exactly this type, to stand inside another.
    pub(super) fn value(&self, ty: &Ty, depth: usize) -> OrReason<Shape> {
        // What an argument borrows lasts only for its statement.
        let ty = match ty {
            Ty::Ref(inner) => &Ty::StaticRef(inner.clone()),
            other => other,
        };
        let Argument { shape, code } = self.argument_within(ty, depth)?;
        match shape {
            Some(Shape::Object) => Err("it takes objects inside another value".to_owned()),
            Some(shape) if code == "@" => Ok(shape),
            _ => {
                let code = format!("({})", code.replace('@', "$0"));
                let only = template(&code, shape.as_slice());
                Ok(Shape::Templates(vec![only].leak()))
            }
        }
    }

    pub(super) fn foreign(
        &self,
        name: &str,
        arguments: &[Ty],
        depth: usize,
    ) -> Option<OrReason<Argument>> {
        let holding = |ty: &Ty, shape: fn(Shape) -> Shape, code: &str| {
            self.value(ty, depth)
                .and_then(|inner| Argument::of(shape(inner), code))
        };
        let one_of =
            |templates: Vec<Template>| Argument::of(Shape::Templates(templates.leak()), "@");
        let ipv4 = |code: &str| {
            let code = code.replace('@', "std::net::Ipv4Addr::from($0)");
            template(&code, &[Shape::Int("u32")])
        };
        let ipv6 = |code: &str| {
            let code = code.replace('@', "std::net::Ipv6Addr::from($0)");
            template(&code, &[Shape::Array(&Shape::Int("u16"), 8)])
        };
        let is_str = |ty: &Ty| *ty == Ty::primitive("str");
        Some(match (name, arguments) {
            ("String", _) => Argument::of(Shape::Text, "@"),
            ("Vec", [item, ..]) => self.list_of(item, depth, "@"),
            ("Option", [Ty::Ref(inner)]) if is_str(inner) => {
                Argument::of(Shape::Text.optional(), "@.as_deref()")
            }
            ("Option", [inner]) => holding(inner, Shape::optional, "@"),
            ("Range", [end]) => holding(end, |it| Shape::Range(it.leak(), false), "@"),
            ("RangeInclusive", [end]) => holding(end, |it| Shape::Range(it.leak(), true), "@"),
            ("RangeFrom", [end]) => holding(end, |it| it, "(@..)"),
            ("RangeTo", [end]) => holding(end, |it| it, "(..@)"),
            ("RangeToInclusive", [end]) => holding(end, |it| it, "(..=@)"),
            ("RangeFull", []) => Argument::fixed(".."),
            ("Bound", [end]) => self.value(end, depth).and_then(|end| {
                let bound = |kind: &str| template(&format!("std::ops::Bound::{kind}($0)"), &[end]);
                one_of(vec![bound("Included"), bound("Excluded")])
            }),
            ("NonZero", [number]) => {
                holding(number, |it| it, "std::num::NonZero::new(@.max(1)).unwrap()")
            }
            (_, []) if name.starts_with("NonZero") => {
                let number = Ty::Primitive(name["NonZero".len()..].to_lowercase());
                self.foreign("NonZero", &[number], depth)?
            }
            ("Box" | "Rc" | "Arc" | "Cow", [inner, ..]) => {
                let module = match name {
                    "Box" => "boxed",
                    "Rc" => "rc",
                    "Arc" => "sync",
                    _ => "borrow",
                };
                let content = inner.code_or_blank();
                let from = format!("std::{module}::{name}::<{content}>::from(@)");
                match inner {
                    Ty::Slice(item) => self.list_of(item, depth, &from),
                    _ if is_str(inner) => Argument::of(Shape::Text, &from),
                    _ => self
                        .argument_within(inner, depth)
                        .and_then(|it| it.within(&from)),
                }
            }
            ("VecDeque" | "BTreeSet" | "HashSet" | "BinaryHeap" | "LinkedList", [item, ..]) => {
                let code = format!("@.into_iter().collect::<std::collections::{name}<_>>()");
                self.list_of(item, depth, &code)
            }
            ("BTreeMap" | "HashMap", [key, value, ..]) => {
                let code = format!("@.into_iter().collect::<std::collections::{name}<_, _>>()");
                self.list_of(&Ty::Tuple(vec![key.clone(), value.clone()]), depth, &code)
            }
            ("Duration", []) => one_of(vec![Template(
                "std::time::Duration::new($0, $1)",
                &[Shape::Int("u64"), Shape::Int("u32")],
            )]),
            ("Ipv4Addr", []) => one_of(vec![ipv4("@")]),
            ("Ipv6Addr", []) => one_of(vec![ipv6("@")]),
            ("IpAddr", []) => one_of(vec![
                ipv4("std::net::IpAddr::V4(@)"),
                ipv6("std::net::IpAddr::V6(@)"),
            ]),
            _ => return None,
        })
    }
}
