//! Operations that go on with a result: entry APIs, writes through `&mut`, and half-used iterators.

use super::results::MAX_ITEMS;
use super::{Observer, Operation, Planner, Receiver, Shape};
use crate::api::{DefinitionKind, Signature, Ty};

/// The most methods of one result that are called.
const MAX_CHAINED_METHODS: usize = 14;

impl Planner<'_> {
    /// `call` is the bare call of `base`.
    pub(super) fn derived(
        &self,
        base: &Operation,
        signature: &Signature<'_>,
        call: &str,
        explored: &mut Vec<Ty>,
    ) -> Vec<Operation> {
        if base.makes() || base.receiver == Receiver::Nothing {
            return Vec::new();
        }
        let (ty, wrapping) = match signature.output.success() {
            Some((inner, ok)) => (inner, format!("{call}{ok}.map(|mut it| @)")),
            None => (&signature.output, String::new()),
        };
        let chain = Chain {
            base,
            call,
            wrapping,
        };
        let mut derived = Vec::from_iter(self.write_through(&chain, ty));
        if let Some(item) = self.item_of(&signature.output) {
            derived.extend(self.partial_uses(&chain, ty, &item));
            derived.extend(self.iterator_rules(base, &signature.output, call));
        }
        derived.extend(self.pop_all(base, &signature.output, call));
        // A read-only result that is no iterator has already been observed in full.
        let is_handle = base.receiver == Receiver::Exclusive || !base.parameters.is_empty();
        let borrows = |ty: &Ty| {
            ty.local()
                .and_then(|id| self.krate.types.get(&id))
                .is_some_and(|it| it.generics.lifetimes > 0)
        };
        let is_new = explored.iter().filter(|it| *it == ty).count()
            < 1 + usize::from(base.receiver == Receiver::Exclusive);
        if is_handle && borrows(ty) && is_new {
            explored.push(ty.clone());
            derived.extend(self.methods(&chain, ty));
            derived.extend(self.variants(&chain, ty));
        }
        derived
    }

    /// Pops all items. A heap that an earlier call has damaged shows it only some pops later.
    fn pop_all(&self, base: &Operation, output: &Ty, call: &str) -> Option<Operation> {
        let is_pop = base.method.starts_with("pop") && base.parameters.is_empty();
        let is_applicable = is_pop && base.receiver == Receiver::Exclusive && !output.is_result();
        let (item, _) = output.success().filter(|_| is_applicable)?;
        let (closure, shape) = self.item_closure(item);
        let code = format!(
            "std::iter::from_fn(|| {call}).take({MAX_ITEMS}).map({closure}).collect::<Vec<_>>()"
        );
        Some(
            base.chained("repeated")
                .observed_by(Observer::new(code, shape.list())),
        )
    }

    fn write_through(&self, chain: &Chain<'_>, ty: &Ty) -> Option<Operation> {
        let mut operation = chain.base.chained("write");
        let value = chain.value();
        let mut new = |ty: &Ty| {
            let shape = self.argument(ty).ok().filter(|it| it.code == "@")?.shape?;
            shape
                .has_one_type()
                .then(|| operation.take("written", shape))
        };
        let observer = match (ty, self.item_of(ty)) {
            // A slice of anything but the items is the type's storage.
            (Ty::RefMut(inner), _) if matches!(**inner, Ty::Slice(_)) => {
                let shows_items = self.view()?.observer().shape == self.observer(ty, value).shape;
                shows_items.then(|| Observer::new(format!("{value}.reverse()"), Shape::UNIT))?
            }
            (Ty::RefMut(inner), _) => self.observer(
                inner,
                &format!("std::mem::replace({value}, {})", new(inner)?),
            ),
            (_, Some(item)) => {
                let (place, inner) = match &item {
                    Ty::RefMut(inner) => ("item", inner),
                    Ty::Tuple(fields) => match &fields[..] {
                        [_, Ty::RefMut(inner)] => ("item.1", inner),
                        _ => return None,
                    },
                    _ => return None,
                };
                let code = format!(
                    "{value}.take({MAX_ITEMS}).for_each(|item| *{place} = {}.clone())",
                    new(inner)?
                );
                Observer::new(code, Shape::UNIT)
            }
            _ => return None,
        };
        Some(chain.finish(operation, observer))
    }

    /// A draining iterator must leave a sound object wherever it is dropped.
    fn partial_uses(&self, chain: &Chain<'_>, ty: &Ty, item: &Ty) -> Vec<Operation> {
        if chain.base.receiver == Receiver::Shared
            || item.any(&|it| matches!(it, Ty::Ref(_) | Ty::RefMut(_)))
        {
            return Vec::new();
        }
        let ways = [("take", ""), ("rev.take", ".rev()")];
        let ways = &ways[..1 + usize::from(self.has_trait(ty, "DoubleEndedIterator"))];
        let partial = |(name, direction): &(&str, &str)| {
            let mut operation = chain.base.chained(name);
            let steps = operation.take("steps", Shape::Steps);
            let (closure, shape) = self.item_closure(item);
            let code = format!(
                "{}{direction}.take({steps}).map({closure}).collect::<Vec<_>>()",
                chain.value()
            );
            chain.finish(operation, Observer::new(code, shape.list()))
        };
        ways.iter().map(partial).collect()
    }

    pub(super) fn has_trait(&self, ty: &Ty, name: &str) -> bool {
        match ty {
            Ty::Impl(bounds) => bounds.iter().any(|it| it.is(&[name])),
            _ => self.krate.implementation(ty, name).is_some(),
        }
    }

    fn methods(&self, chain: &Chain<'_>, ty: &Ty) -> Vec<Operation> {
        let signatures = self
            .krate
            .functions_of(ty)
            .filter(|it| it.of_trait.is_none());
        let method = |signature: Signature<'_>| {
            let ((name, _), inputs) = signature.inputs.split_first()?;
            if name != "self" || signature.skip_reason().is_some() {
                return None;
            }
            let mut operation = chain.base.chained(&signature.function.name);
            if let Some(function) = &mut operation.function {
                *function += &format!(".{}", signature.function.name);
            }
            let arguments = inputs
                .iter()
                .map(|(name, ty)| self.pass(&mut operation, name, ty).ok());
            let arguments = arguments.collect::<Option<Vec<_>>>()?;
            let call = self.call_on(&signature, chain.value(), &arguments)?;
            operation.documents_panic |= signature.docs.to_lowercase().contains("panic");
            operation.is_total = false;
            Some(chain.finish(operation, self.observer(&signature.output, &call)))
        };
        signatures
            .filter_map(method)
            .take(MAX_CHAINED_METHODS)
            .collect()
    }

    /// The methods of what an enum such as `Entry` holds.
    fn variants(&self, chain: &Chain<'_>, ty: &Ty) -> Vec<Operation> {
        let (Some((DefinitionKind::Enum(variants), with)), Ty::Named(name, _)) =
            (self.krate.body_of(ty), ty)
        else {
            return Vec::new();
        };
        let mut operations = Vec::new();
        for (variant, fields) in variants.iter().filter(|_| chain.wrapping.is_empty()) {
            if let ([(_, field)], Some(path)) = (&fields.public[..], &name.path) {
                let base = chain.base.chained(&variant.to_lowercase());
                let inner = Chain {
                    base: &base,
                    call: chain.call,
                    wrapping: format!(
                        "(match {} {{ {path}::{variant}(mut it) => Some(@), _ => None }})",
                        chain.call
                    ),
                };
                operations.extend(self.methods(&inner, &self.krate.resolve(field, &with)));
            }
        }
        operations
    }
}

/// A call whose result is used further.
struct Chain<'a> {
    base: &'a Operation,
    call: &'a str,
    /// If the result may be absent, the code that names it `it`, with `@` for its use.
    wrapping: String,
}

impl Chain<'_> {
    fn value(&self) -> &str {
        if self.wrapping.is_empty() {
            self.call
        } else {
            "it"
        }
    }

    fn finish(&self, operation: Operation, observer: Observer) -> Operation {
        if self.wrapping.is_empty() {
            return operation.observed_by(observer);
        }
        let code = self.wrapping.replace('@', &observer.code);
        operation.observed_by(Observer::new(code, observer.shape.optional()))
    }
}
