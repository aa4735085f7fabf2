//! How to see all that one of the crate's own types holds.

use super::results::{MAX_DEPTH, MAX_ITEMS, debugged, text};
use super::{Observer, Operation, Planner, Receiver, Role};
use crate::api::{Signature, Ty};

impl Planner<'_> {
    /// An observer of the value's items, or else of its `Display` or `Debug` text.
    pub(super) fn content(&self, ty: &Ty, value: &str, depth: usize) -> Option<Observer> {
        let is_own = |it: &Signature<'_>| it.of_trait.iter().all(|it| it.name.local.is_some());
        let signatures = self.krate.functions_of(ty).filter(is_own);
        let iterators = Vec::from_iter(signatures.filter(|it| {
            let only_looks = matches!(&it.inputs[..], [(name, Ty::Ref(_))] if name == "self");
            only_looks && !it.function.is_unsafe && self.item_of(&it.output).is_some()
        }));
        let through = |signature| {
            let call = self.call_on(signature, value, &[])?;
            Some(self.observer_within(&signature.output, &call, depth))
        };
        let target = self.krate.associated(ty, "Deref", "Target");
        let through_target = || {
            let target = target
                .as_ref()
                .filter(|it| it.local().is_some() || matches!(it, Ty::Slice(_)))?;
            Some(self.observer_within(&target.borrowed(), value, depth))
        };
        let borrowed = ty.borrowed();
        let by_reference = || {
            let item = self.krate.associated(&borrowed, "IntoIterator", "Item")?;
            let iterator = format!("(&{value}).into_iter().take({MAX_ITEMS})");
            Some(self.list(&item, &iterator, depth))
        };
        let has = |name: &str| self.krate.implementation(ty, name).is_some();
        let by_copy = || {
            let item = self.item_of(ty).filter(|_| has("Clone"))?;
            Some(self.list(&item, &format!("{value}.clone().take({MAX_ITEMS})"), depth))
        };
        let iter = iterators.iter().find(|it| it.function.name == "iter");
        iter.and_then(through)
            .or_else(by_reference)
            .or_else(by_copy)
            .or_else(|| has("Display").then(|| text(format!("{value}.to_string()"))))
            .or_else(through_target)
            .or_else(|| iterators.first().and_then(through))
            .or_else(|| has("Debug").then(|| debugged(value)))
    }

    /// The operation that shows the abstract state.
    pub(super) fn view(&self) -> Option<Operation> {
        let observer = self.content(self.subject, "$s", MAX_DEPTH)?;
        let mut view = Operation::new("view", Receiver::Shared, observer);
        view.observers.push(debugged("$s"));
        view.observers.dedup();
        (view.role, view.is_total) = (Role::View, true);
        Some(view)
    }
}
