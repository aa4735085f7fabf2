//! Laws of two functions that do the same in different forms.

use std::collections::BTreeMap;

use super::{Claim, Expectation, Proposer};
use crate::api::Ty;
use crate::search::{Expr, FunctionIdx, Kind};

/// Words that say only in which form a function takes or gives its data, or how it fails.
const FORMS: [&str; 17] = [
    "as", "assign", "bytes", "checked", "in", "into", "mut", "opt", "owned", "place", "ref",
    "slice", "str", "string", "to", "try", "vec",
];
/// Each type of integers, and the next wider one.
const WIDENINGS: [(&str, &str); 8] = [
    ("u8", "u16"),
    ("u16", "u32"),
    ("u32", "u64"),
    ("u64", "u128"),
    ("i8", "i16"),
    ("i16", "i32"),
    ("i32", "i64"),
    ("i64", "i128"),
];
/// How many of the functions with the same name a function is compared with.
const MAX_VARIANTS: usize = 1;

impl Proposer<'_, '_> {
    pub(super) fn add_variants(&mut self) {
        let mut families: BTreeMap<(String, Vec<String>), Vec<FunctionIdx>> = BTreeMap::new();
        let mut of_integers: BTreeMap<(String, bool), Vec<FunctionIdx>> = BTreeMap::new();
        for function in self.calls.clone() {
            let (item, mut stem) = (self.item(function), self.words(function));
            stem.retain(|it| !FORMS.contains(&it.as_str()));
            if let Some(of_trait) = &item.of_trait {
                let name = format!("{of_trait}::{}", item.method);
                of_integers
                    .entry((name, self.kind(function) == Kind::Call))
                    .or_default()
                    .push(function);
            }
            if !stem.is_empty() && item.method != "fmt" {
                families
                    .entry((item.owner.clone(), stem))
                    .or_default()
                    .push(function);
            }
            if matches!(item.of_trait.as_deref(), Some("Sum" | "Product")) {
                self.law(Claim::new(function, Expectation::Always), |this| {
                    this.as_fold(function)
                });
            }
        }
        let mut families = Vec::from_iter(families.into_values());
        // Overloads of operators come by the hundred, and must not take the place of the rest.
        families.sort_by_key(Vec::len);
        let (few, many): (Vec<_>, Vec<_>) = families.into_iter().partition(|it| it.len() <= 12);
        few.iter().for_each(|it| self.add_family(it));
        of_integers
            .iter()
            .for_each(|((name, _), functions)| self.add_widths(name, functions));
        many.iter().for_each(|it| self.add_family(it));
    }

    /// Compares each function with the first before it that takes the same values.
    fn add_family(&mut self, family: &[FunctionIdx]) {
        for (position, &function) in family.iter().enumerate() {
            let before = self.laws.len();
            for &other in &family[..position] {
                if self.laws.len() < before + MAX_VARIANTS
                    && let Some(claim) = self.claim_of_variants(function, other)
                {
                    self.law(claim, |this| this.both(function, other));
                }
            }
        }
    }

    fn claim_of_variants(&self, function: FunctionIdx, other: FunctionIdx) -> Option<Claim> {
        let peeled = |function: FunctionIdx| {
            Vec::from_iter(self.inputs(function).iter().map(|it| it.peeled().clone()))
        };
        let (item, other_item) = (self.item(function), self.item(other));
        let has_same_types = self.inputs(function) == self.inputs(other)
            && self.output(function) == self.output(other);
        let is_overload = item.of_trait.is_some()
            && item.method.trim_end_matches("_assign")
                == other_item.method.trim_end_matches("_assign");
        match self.kind(function) == self.kind(other) {
            _ if item.name == other_item.name => None,
            _ if is_overload
                && other_item.of_trait.is_some()
                && peeled(function) == peeled(other) =>
            {
                Some(
                    Claim::new(function, Expectation::Mostly(0.9))
                        .total()
                        .unlisted(),
                )
            }
            _ if is_overload => None,
            // Then the word that differs means something else, as in `len` and `len_bytes`.
            true if has_same_types => None,
            _ => Some(Claim::new(function, Expectation::Mostly(0.2)).total()),
        }
    }

    /// The two functions on the same values.
    fn both(&mut self, function: FunctionIdx, other: FunctionIdx) -> Option<[Expr; 2]> {
        // Text can be passed as bytes, but not the other way round.
        let takes_text = |it: FunctionIdx| {
            self.inputs(it)
                .iter()
                .any(|it| it.peeled().is_primitive(&["str"]) || *it.peeled() == Ty::string())
        };
        let source = if takes_text(other) { other } else { function };
        let arguments = self.variables(&self.inputs(source))?;
        Some([
            self.planner.call(function, arguments.clone())?,
            self.planner.call(other, arguments)?,
        ])
    }

    /// Compares the `impl`s of one trait for integers of neighbouring widths.
    fn add_widths(&mut self, name: &str, functions: &[FunctionIdx]) {
        for (narrow, wide) in WIDENINGS {
            let of = |owner: &str| {
                functions
                    .iter()
                    .copied()
                    .find(|&it| self.item(it).owner == owner)
            };
            if let Some((first, second)) = of(narrow).zip(of(wide)) {
                let claim = Claim::new(first, Expectation::OfSiblings(name.to_owned()))
                    .total()
                    .unlisted();
                self.law(claim, |this| {
                    let (ours, theirs) = (this.inputs(first), this.inputs(second));
                    let arguments = this.variables(&ours)?;
                    let widened = arguments.iter().zip(ours.iter().zip(&theirs)).map(
                        |(argument, (ours, theirs))| match ours == theirs {
                            true => Some(argument.clone()),
                            false => this.widened(argument.clone(), narrow, wide),
                        },
                    );
                    let widened = widened.collect::<Option<_>>()?;
                    let left = this.planner.call(first, arguments)?;
                    let is_narrow = this.output(first) != this.output(second);
                    Some([
                        if is_narrow {
                            this.widened(left, narrow, wide)?
                        } else {
                            left
                        },
                        this.planner.call(second, widened)?,
                    ])
                });
            }
        }
    }

    fn widened(&mut self, expr: Expr, narrow: &str, wide: &str) -> Option<Expr> {
        let number = self
            .planner
            .convert(expr, &Ty::primitive(narrow), Kind::Unwrap)?;
        self.planner.apply(
            Kind::Law,
            &format!("{wide}::from($0)"),
            vec![number],
            &Ty::primitive(wide),
        )
    }

    /// Such as `vec![a, b].iter().sum() == a + b`.
    fn as_fold(&mut self, function: FunctionIdx) -> Option<[Expr; 2]> {
        let (iterator, ty) = (self.inputs(function).pop()?, self.output(function));
        let method = if self.item(function).method == "sum" {
            "add"
        } else {
            "mul"
        };
        let is_operator = |&other: &FunctionIdx| {
            self.item(other).method == method
                && self.output(other) == ty
                && self.inputs(other).iter().all(|it| *it.peeled() == ty)
        };
        let operator = self.calls.iter().copied().find(is_operator)?;
        let values = self.variables(&[ty.clone(), ty.clone()])?;
        let list = self
            .planner
            .apply(Kind::Law, "vec![$0, $1]", values.clone(), &ty.vec())?;
        let items = match iterator.std_item()? {
            item if item == ty => {
                self.planner
                    .apply(Kind::Law, "$0.into_iter()", vec![list], &iterator)?
            }
            item if item == ty.borrowed() => {
                let lent = self
                    .planner
                    .convert(list, &ty.vec().borrowed(), Kind::Unwrap)?;
                self.planner
                    .apply(Kind::Law, "$0.iter()", vec![lent], &iterator)?
            }
            _ => return None,
        };
        Some([
            self.planner.call(function, vec![items])?,
            self.planner.call(operator, values)?,
        ])
    }
}
