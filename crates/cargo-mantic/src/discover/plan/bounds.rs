//! Arguments for generic parameters: a type that fits the bound, or a closure.

use super::arguments::{Argument, OrReason};
use super::{Planner, Shape};
use crate::api::{Bound, Impl, Substitution, Ty};

impl Planner<'_> {
    /// An argument that has the bound, if this is one that says enough.
    pub(super) fn fitting(&self, bound: &Bound, depth: usize) -> Option<OrReason<Argument>> {
        let argument = |ty: &Ty| self.argument_within(ty, depth);
        let first = bound.arguments.first();
        Some(match bound.name.name.as_str() {
            "Fn" | "FnMut" | "FnOnce" => self.closure(bound, depth),
            "IntoIterator" | "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" => {
                match bound.binding("Item")? {
                    item if item.peeled() == self.subject => {
                        argument(item).and_then(|it| it.within("std::iter::once(@)"))
                    }
                    Ty::Ref(item) if **item == Ty::primitive("str") => {
                        Argument::of(Shape::Text.list(), "@.iter().map(String::as_str)")
                    }
                    Ty::Ref(item) if !matches!(**item, Ty::Slice(_)) => {
                        self.list_of(item, depth, "@.iter()")
                    }
                    item if bound.is(&["IntoIterator"]) => self.list_of(item, depth, "@"),
                    item => self.list_of(item, depth, "@.into_iter()"),
                }
            }
            "RangeBounds" => self
                .value(first?, depth)
                .and_then(|end| match end.has_one_type() {
                    true => Argument::of(Shape::Bounds(end.leak()), "@"),
                    false => Argument::of(Shape::Range(end.leak(), false), "@"),
                }),
            "Into" | "TryInto" => argument(first?),
            "AsRef" | "Borrow" | "Equivalent" | "Comparable" => match first? {
                Ty::Slice(item) => self.list_of(item, depth, "@"),
                Ty::Primitive(name) if name == "str" => Argument::of(Shape::Text, "@"),
                other if self.is_deref_target(other) => Argument::of(Shape::Object, "@"),
                other => argument(other),
            },
            "SliceIndex" => argument(&Ty::primitive("usize")),
            "ToString" => Argument::of(Shape::Text, "@"),
            "Read" | "BufRead" => Argument::of(Shape::Int("u8").list(), "std::io::Cursor::new(@)"),
            "Write" if bound.name.path.as_deref() == Some("std::fmt::Write") => {
                Argument::fixed("String::new()")
            }
            "Write" => Argument::fixed("std::io::sink()"),
            "BuildHasher" => Argument::fixed(
                "std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default()",
            ),
            _ => {
                bound.name.local?;
                let implements = |it: &&Impl| it.of_trait.iter().any(|it| it.name == bound.name);
                let blocks = self.krate.impls.iter().filter(implements);
                let targets =
                    blocks.map(|it| self.krate.resolve(&it.target, &Substitution::default()));
                let ways =
                    targets.filter_map(|it| self.argument_within(&it, depth.checked_sub(1)?).ok());
                Ok(ways.min_by_key(|it| !it.shape.is_some_and(Shape::has_one_type))?)
            }
        })
    }

    /// A closure whose answer depends only on its inputs and on one value of the case.
    fn closure(&self, bound: &Bound, depth: usize) -> OrReason<Argument> {
        let names = Vec::from_iter((0..bound.arguments.len()).map(|it| format!("x{it}")));
        let head = format!("|{}|", names.join(", "));
        let inputs = bound.arguments.iter().zip(&names);
        let observers = Vec::from_iter(inputs.map(|(ty, name)| self.observer(ty, name)));
        let number = observers.first().map(|first| match first.shape {
            Shape::Int(_) | Shape::Char | Shape::Bool => format!("{} as i128", first.code),
            _ => format!(
                "format!(\"{{:?}}\", {}).bytes().map(i128::from).sum::<i128>()",
                first.code
            ),
        });
        let output = bound.binding("Output").unwrap_or(const { &Ty::UNIT });
        let is_ordering = output.foreign().is_some_and(|it| it.0 == "Ordering");
        match (output, number) {
            (Ty::Tuple(fields), _) if fields.is_empty() => Argument::fixed(&format!("{head} {{}}")),
            (Ty::Primitive(name), Some(number)) if name == "bool" => {
                Argument::of(Shape::Divisor, &format!("{head} {number} % @ as i128 != 0"))
            }
            (_, Some(_)) if is_ordering && observers.len() % 2 == 0 => {
                let (first, second) = (&observers[0].code, &observers[observers.len() / 2].code);
                Argument::fixed(&format!("{head} ({first}).partial_cmp(&{second}).unwrap()"))
            }
            (_, Some(number)) if is_ordering => Argument::of(
                Shape::Steps,
                &format!("{head} ({number}).cmp(&(@ as i128))"),
            ),
            _ => match output.success() {
                Some((inner, _)) if output.is_result() => {
                    let code = format!("{head} Ok(@.clone()) as {}", output.code_or_blank());
                    Argument::of(self.value(inner, depth)?, &code)
                }
                _ => Argument::of(self.value(output, depth)?, &format!("{head} @.clone()")),
            },
        }
    }
}
