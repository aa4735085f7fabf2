//! The contracts of `Iterator` and its kin: each method must agree with calls of `next`.

use super::results::MAX_ITEMS;
use super::{Observer, Operation, Planner, Receiver, Role, Shape};
use crate::discover::api::Ty;

/// For each method that a trait lets a type override, what it must do. `rest` holds the items
/// that `iter` has left, `SEE` is the closure that observes one, and `STEPS` is a small number.
const OVERRIDES: [(&str, &str, &str); 9] = [
    ("Iterator", "count", "assert_eq!(iter.count(), rest.len());"),
    (
        "Iterator",
        "last",
        "assert_eq!(iter.last().map(SEE), rest.pop_back());",
    ),
    (
        "Iterator",
        "min",
        "assert_eq!(Iterator::min(iter).map(SEE), rest.into_iter().min());",
    ),
    (
        "Iterator",
        "max",
        "assert_eq!(Iterator::max(iter).map(SEE), rest.into_iter().max());",
    ),
    (
        "Iterator",
        "nth",
        "assert_eq!(iter.nth(STEPS).map(SEE), rest.get(STEPS).cloned()); \
         if STEPS < rest.len() { assert!(iter.size_hint().0 < rest.len() - STEPS); } \
         assert_eq!(iter.next().map(SEE), rest.get(STEPS + 1).cloned());",
    ),
    (
        "Iterator",
        "fold",
        "let mut items = Vec::new(); iter.map(SEE).fold((), |(), item| items.push(item)); \
         assert_eq!(items, Vec::from(rest));",
    ),
    (
        "DoubleEndedIterator",
        "nth_back",
        "rest.make_contiguous().reverse(); \
         assert_eq!(iter.nth_back(STEPS).map(SEE), rest.get(STEPS).cloned()); \
         assert_eq!(iter.next_back().map(SEE), rest.get(STEPS + 1).cloned());",
    ),
    (
        "DoubleEndedIterator",
        "rfold",
        "let mut items = Vec::new(); iter.map(SEE).rfold((), |(), item| items.insert(0, item)); \
         assert_eq!(items, Vec::from(rest));",
    ),
    (
        "Clone",
        "clone",
        "let mut iter = iter.clone(); \
         while let Some(item) = rest.pop_front() { assert_eq!(iter.next().map(SEE), Some(item)); }",
    ),
];

impl Planner<'_> {
    /// `call` is the bare call of `base`, which returns an iterator.
    pub(super) fn iterator_rules(&self, base: &Operation, ty: &Ty, call: &str) -> Vec<Operation> {
        let Some(item) = self
            .item_of(ty)
            .filter(|_| ty.local().is_some() || matches!(ty, Ty::Impl(_)))
        else {
            return Vec::new();
        };
        let (see, shape) = self.item_closure(&item);
        // NaN equals nothing, and an object can be given away only once.
        let has_float = shape.any(|it| matches!(it, Shape::Float(_)));
        let consumes =
            base.parameters.iter().enumerate().any(|(at, (_, shape))| {
                *shape == Shape::Object && !call.contains(&format!("&${at}"))
            });
        let is_repeatable = base.receiver == Receiver::Shared;
        if has_float || consumes || !is_repeatable && !self.has_trait(self.subject, "Clone") {
            return Vec::new();
        }
        let (copies, first, second) = match is_repeatable {
            true => ("", call.to_owned(), call.to_owned()),
            false => (
                "let (mut copy, mut twin) = ($s.clone(), $s.clone());",
                call.replace("$s", "copy"),
                call.replace("$s", "twin"),
            ),
        };
        let is_double_ended = self.has_trait(ty, "DoubleEndedIterator");
        let rule = |method: &str, text: &str, check: &str| {
            let mut operation = Operation {
                name: format!("{}.{method}", base.name),
                is_function: false,
                role: Role::Contract(
                    format!("`{}` gives an iterator whose {text}", base.name).leak(),
                ),
                receiver: Receiver::Shared,
                ..base.clone()
            };
            let mut code = format!(
                "{copies} let items = {first}.take({MAX_ITEMS}).map(SEE).collect::<Vec<_>>(); \
                 if items.len() < {MAX_ITEMS} {{ \
                 let (mut rest, mut iter) = (std::collections::VecDeque::from(items), {second}); \
                 for _ in 0..{}.min(rest.len()) {{ assert_eq!(iter.next().map(SEE), \
                 rest.pop_front()); }} ",
                operation.take("front", Shape::Steps)
            );
            if is_double_ended {
                code += &format!(
                    "for _ in 0..{}.min(rest.len()) {{ assert_eq!(iter.next_back().map(SEE), \
                     rest.pop_back()); }} ",
                    operation.take("back", Shape::Steps)
                );
            }
            let steps = check
                .contains("STEPS")
                .then(|| operation.take("steps", Shape::Steps));
            code += &format!("{check} }} else {{ ");
            code += &format!(
                "assert!({second}.size_hint().1.unwrap_or({MAX_ITEMS}) >= {MAX_ITEMS}); }}"
            );
            let code = code.replace("STEPS", &steps.unwrap_or_default());
            operation.observed_by(Observer::new(code.replace("SEE", &see), Shape::Bool))
        };
        let sizes = match self.has_trait(ty, "ExactSizeIterator") {
            true => {
                "assert_eq!(iter.size_hint(), (rest.len(), Some(rest.len()))); \
                 assert_eq!(iter.len(), rest.len());"
            }
            false => {
                "assert!(iter.size_hint().0 <= rest.len() && rest.len() <= \
                 iter.size_hint().1.unwrap_or(usize::MAX));"
            }
        };
        let mut rules = vec![rule(
            "size_hint",
            "`size_hint` fits the items that are left",
            sizes,
        )];
        if is_double_ended {
            let ends = "if rest.is_empty() { assert!(iter.next_back().is_none()); assert!(iter.next().is_none()); } \
                     else { assert_eq!(iter.next().map(SEE), rest.pop_front()); }";
            rules.push(rule("next_back", "two ends meet", ends));
        }
        for (of_trait, method, check) in OVERRIDES {
            let block = self.krate.implementation(ty, of_trait);

            if block.is_some_and(|(block, _)| block.defines(method)) {
                rules.push(rule(
                    method,
                    &format!("`{method}` agrees with `next`"),
                    check,
                ));
            }
        }
        rules
    }
}
