//! The contracts of `Iterator` and its kin: each method must agree with calls of `next`.

use super::results::MAX_ITEMS;
use super::{Observer, Operation, Planner, Receiver, Role, Shape};
use crate::api::Ty;

/// A method that a trait lets a type override, and what it must do. `SEE` is the closure that
/// observes an item.
struct Override {
    of_trait: &'static str,
    method: &'static str,
    /// `rest` holds the items that `iter` has left, and `STEPS` is a small number.
    check: &'static str,
    /// For a saved wrapper: `ITER` is a new iterator, `items` holds all its items, and `FRONT` is a
    /// small number.
    short_check: &'static str,
}

const OVERRIDES: [Override; 9] = [
    Override {
        of_trait: "Iterator",
        method: "count",
        check: "assert_eq!(iter.count(), rest.len());",
        short_check: "assert_eq!(ITER.count(), items.len());",
    },
    Override {
        of_trait: "Iterator",
        method: "last",
        check: "assert_eq!(iter.last().map(SEE), rest.pop_back());",
        short_check: "assert_eq!(ITER.last().map(SEE).as_ref(), items.last());",
    },
    Override {
        of_trait: "Iterator",
        method: "min",
        check: "assert_eq!(Iterator::min(iter).map(SEE), rest.into_iter().min());",
        short_check: "assert_eq!(Iterator::min(ITER).map(SEE).as_ref(), items.iter().min());",
    },
    Override {
        of_trait: "Iterator",
        method: "max",
        check: "assert_eq!(Iterator::max(iter).map(SEE), rest.into_iter().max());",
        short_check: "assert_eq!(Iterator::max(ITER).map(SEE).as_ref(), items.iter().max());",
    },
    Override {
        of_trait: "Iterator",
        method: "nth",
        check: "assert_eq!(iter.nth(STEPS).map(SEE), rest.get(STEPS).cloned()); \
            if STEPS < rest.len() { assert!(iter.size_hint().0 < rest.len() - STEPS); } \
            assert_eq!(iter.next().map(SEE), rest.get(STEPS + 1).cloned());",
        short_check: "assert!(ITER.skip(FRONT).map(SEE).eq(items.iter().skip(FRONT).cloned()));",
    },
    Override {
        of_trait: "Iterator",
        method: "fold",
        check: "let mut items = Vec::new(); iter.map(SEE).fold((), |(), item| items.push(item)); \
            assert_eq!(items, Vec::from(rest));",
        short_check: "assert_eq!(ITER.map(SEE).fold(vec![], |all, it| [all, vec![it]].concat()), items);",
    },
    Override {
        of_trait: "DoubleEndedIterator",
        method: "nth_back",
        check: "rest.make_contiguous().reverse(); \
            assert_eq!(iter.nth_back(STEPS).map(SEE), rest.get(STEPS).cloned()); \
            assert_eq!(iter.next_back().map(SEE), rest.get(STEPS + 1).cloned());",
        short_check: "assert_eq!(ITER.nth_back(FRONT).map(SEE).as_ref(), items.iter().nth_back(FRONT));",
    },
    Override {
        of_trait: "DoubleEndedIterator",
        method: "rfold",
        check: "let mut items = Vec::new(); iter.map(SEE).rfold((), |(), item| items.insert(0, item)); \
            assert_eq!(items, Vec::from(rest));",
        short_check: "assert_eq!(ITER.map(SEE).rfold(vec![], |all, it| [vec![it], all].concat()), items);",
    },
    Override {
        of_trait: "Clone",
        method: "clone",
        check: "let mut iter = iter.clone(); \
            while let Some(item) = rest.pop_front() { assert_eq!(iter.next().map(SEE), Some(item)); }",
        short_check: "assert!(ITER.clone().map(SEE).eq(items.iter().cloned()));",
    },
];

/// The functions that the short checks call are written into the wrapper by `mantic-discover`.
const COLLECT_ITEMS: &str = "let Some(items) = all_items(ITER.map(SEE)) else { return };";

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
        let new_iterator = match is_repeatable {
            true => call.to_owned(),
            false => call.replace("$s", "$s.clone()"),
        };
        let rule = |method: &str, text: &str, check: &str, short_check: &str| {
            let mut operation = Operation {
                name: format!("{}.{method}", base.name),
                is_function: false,
                role: Role::Contract(
                    format!("`{}` gives an iterator whose {text}", base.name).leak(),
                ),
                receiver: Receiver::Shared,
                ..base.clone()
            };
            let front = operation.take("front", Shape::Steps);
            let lines = [COLLECT_ITEMS].into_iter().chain(short_check.lines());
            operation.short_check = Vec::from_iter(lines.map(|line| {
                let line = line.replace("FRONT", &front).replace("SEE", &see);
                let line = line.replace("ITER", &new_iterator);
                line.replace(".map(|item| item)", "")
            }));
            let mut code = format!(
                "{copies} let items = {first}.take({MAX_ITEMS}).map(SEE).collect::<Vec<_>>(); \
                 if items.len() < {MAX_ITEMS} {{ \
                 let (mut rest, mut iter) = (std::collections::VecDeque::from(items), {second}); \
                 for _ in 0..{front}.min(rest.len()) {{ assert_eq!(iter.next().map(SEE), \
                 rest.pop_front()); }} "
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
        let is_exact = self.has_trait(ty, "ExactSizeIterator");
        let sizes = match is_exact {
            true => {
                "assert_eq!(iter.size_hint(), (rest.len(), Some(rest.len()))); \
                 assert_eq!(iter.len(), rest.len());"
            }
            false => {
                "assert!(iter.size_hint().0 <= rest.len() && rest.len() <= \
                 iter.size_hint().1.unwrap_or(usize::MAX));"
            }
        };
        let directions = ["", ".rev()"][..1 + usize::from(is_double_ended)].iter();
        let short_sizes =
            directions.map(|it| format!("check_size_hints(ITER{it}, items.len(), {is_exact});\n"));
        let mut rules = vec![rule(
            "size_hint",
            "`size_hint` fits the items that are left",
            sizes,
            &String::from_iter(short_sizes),
        )];
        if is_double_ended {
            let ends = "if rest.is_empty() { assert!(iter.next_back().is_none()); assert!(iter.next().is_none()); } \
                     else { assert_eq!(iter.next().map(SEE), rest.pop_front()); }";
            let short_check = "check_both_ends(ITER.map(SEE), &items, FRONT);";
            rules.push(rule("next_back", "two ends meet", ends, short_check));
        }
        for Override {
            of_trait,
            method,
            check,
            short_check,
        } in OVERRIDES
        {
            let block = self.krate.implementation(ty, of_trait);

            if block.is_some_and(|(block, _)| block.defines(method)) {
                rules.push(rule(
                    method,
                    &format!("`{method}` agrees with `next`"),
                    check,
                    short_check,
                ));
            }
        }
        rules
    }
}
