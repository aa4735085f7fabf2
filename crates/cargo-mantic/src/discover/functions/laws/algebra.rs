//! Laws of one function: idempotence, symmetry, identity, and the axioms of a comparison.

use super::{Claim, Expectation, Proposer};
use crate::api::{FLOATS, INTEGERS, Ty};
use crate::search::{Expr, FunctionIdx, Kind};

const IDEMPOTENT: [&str; 22] = [
    "abs",
    "canonical",
    "canonicalize",
    "ceil",
    "clean",
    "compact",
    "dedent",
    "dedup",
    "floor",
    "lowercase",
    "normalise",
    "normalize",
    "normalized",
    "reduce",
    "reduced",
    "round",
    "sanitize",
    "simplify",
    "sort",
    "trim",
    "trunc",
    "uppercase",
];
const OWN_INVERSE: [&str; 9] = [
    "complement",
    "conj",
    "flip",
    "neg",
    "not",
    "reverse",
    "reversed",
    "swap",
    "transpose",
];
const SYMMETRIC: [&str; 17] = [
    "add",
    "bitand",
    "bitor",
    "bitxor",
    "distance",
    "eq",
    "gcd",
    "intersection",
    "intersects",
    "lcm",
    "max",
    "min",
    "mul",
    "overlaps",
    "similarity",
    "union",
    "disjoint",
];
/// The methods of `f64` that a type of numbers has in the same sense.
const AS_OF_FLOATS: [&str; 4] = ["floor", "ceil", "trunc", "abs"];

impl Proposer<'_, '_> {
    pub(super) fn add_algebra(&mut self) {
        let mut seen = std::collections::BTreeSet::new();
        for function in self.calls.clone() {
            let (inputs, item) = (self.inputs(function), self.item(function));
            let takes_pair =
                matches!(&inputs[..], [a, b, ..] if a == b) && self.kind(function) == Kind::Call;
            // An overload for references is compared with the one for values instead.
            if !(takes_pair || inputs.len() == 1)
                || !seen.insert((
                    item.owner.clone(),
                    item.method.clone(),
                    inputs[0].peeled().short_text(),
                    self.kind(function) == Kind::Call,
                ))
            {
                continue;
            }
            match self
                .output(function)
                .success()
                .map_or(self.output(function), |it| it.0.clone())
            {
                _ if !takes_pair => self.add_laws_of_one(function),
                result if result.code().as_deref() == Some("std::cmp::Ordering") => {
                    self.add_laws_of_order(function)
                }
                _ if self.item(function).of_trait.as_deref() == Some("Hash") => {
                    self.add_law_of_hash(function)
                }
                result => self.add_laws_of_two(function, &result),
            }
        }
    }

    fn add_laws_of_one(&mut self, function: FunctionIdx) {
        let twice = |this: &mut Self| {
            let input = this.variable(&this.inputs(function)[0])?;
            let once = this.planner.call(function, vec![input.clone()])?;
            Some([
                this.planner.call(function, vec![once.clone()])?,
                once,
                input,
            ])
        };
        let item = self.item(function);
        let is_trivial = item.of_trait.is_some()
            || self.is_named(
                function,
                &["as", "into", "clone", "owned", "clear", "shrink"],
            );
        if self.is_named(function, &OWN_INVERSE) {
            self.law(Claim::new(function, Expectation::Mostly(0.1)), |this| {
                twice(this).map(|[twice, _, input]| [twice, input])
            });
        } else if self.is_named(function, &IDEMPOTENT) || !is_trivial {
            // To normalise a vector is to divide it, which rounds anew each time.
            let is_of_vector = self
                .calls
                .iter()
                .map(|&it| self.item(it))
                .any(|it| it.owner == self.item(function).owner && it.method == "dot");
            let expectation = if self.is_named(function, &IDEMPOTENT) && !is_of_vector {
                Expectation::Mostly(0.1)
            } else {
                Expectation::None
            };
            self.law(Claim::new(function, expectation), |this| {
                twice(this).map(|[twice, once, _]| [twice, once])
            });
        }
        if AS_OF_FLOATS.contains(&&*self.item(function).method) {
            self.law(Claim::new(function, Expectation::Mostly(0.6)), |this| {
                this.as_of_floats(function)
            });
        }
    }

    /// Such as `a.floor().to_f64() == a.to_f64().floor()`.
    fn as_of_floats(&mut self, function: FunctionIdx) -> Option<[Expr; 2]> {
        let (ty, float) = (self.inputs(function).remove(0), Ty::primitive("f64"));
        let converts = |&other: &FunctionIdx| {
            ["to_f64", "as_f64"].contains(&&*self.item(other).method)
                && matches!(&self.inputs(other)[..], [only] if only.peeled() == ty.peeled())
        };
        let conversion = self.calls.iter().copied().find(converts)?;
        let (input, code) = (
            self.variable(&ty)?,
            format!("$0.{}()", self.item(function).method),
        );
        let applied = self.planner.call(function, vec![input.clone()])?;
        let [left, converted] = [applied, input].map(|it| {
            let converted = self.planner.call(conversion, vec![it])?;
            self.planner.convert(converted, &float, Kind::Unwrap)
        });
        Some([
            left?,
            self.planner
                .apply(Kind::Law, &code, vec![converted?], &float)?,
        ])
    }

    /// A call of `function` for each pair of variables, which are given by their numbers.
    fn of_pairs(&mut self, function: FunctionIdx, pairs: &[(usize, usize)]) -> Option<Vec<Expr>> {
        let inputs = self.inputs(function);
        let count = pairs.iter().map(|it| it.0.max(it.1)).max()? + 1;
        let (values, rest) = (
            self.variables(&vec![inputs[0].clone(); count])?,
            self.variables(&inputs[2..])?,
        );
        let call = |&(a, b): &(usize, usize)| {
            self.planner.call(
                function,
                [&[values[a].clone(), values[b].clone()], &rest[..]].concat(),
            )
        };
        pairs.iter().map(call).collect()
    }

    fn add_laws_of_two(&mut self, function: FunctionIdx, result: &Ty) {
        let is_equality = self.item(function).of_trait.as_deref() == Some("PartialEq");
        let claim = match self.is_named(function, &SYMMETRIC) {
            _ if is_equality => Claim::new(function, Expectation::Always).unlisted(),
            true => Claim::new(function, Expectation::Mostly(0.1)),
            // Where it holds, that is only since the other order panics.
            false if self.is_named(function, &["sub", "div", "rem"]) => {
                Claim::new(function, Expectation::None).unlisted()
            }
            false if result.is_primitive(&["bool"]) => Claim::new(function, Expectation::None),
            false => Claim::new(function, Expectation::Mostly(0.02)),
        };
        self.law(claim, |this| {
            this.of_pairs(function, &[(0, 1), (1, 0)])?.try_into().ok()
        });
        // A measure gives the same for any two equal values, as a distance gives 0.
        let input = self.inputs(function).remove(0);
        let is_number =
            |ty: &Ty| ty.peeled().is_primitive(&FLOATS) || ty.peeled().is_primitive(&INTEGERS);
        if is_number(result) && !is_number(&input) && !self.is_named(function, &["div", "rem"]) {
            let claim = Claim::new(function, Expectation::Mostly(0.3)).constant();
            self.law(claim, |this| {
                this.of_pairs(function, &[(0, 0), (1, 1)])?.try_into().ok()
            });
        }
    }

    fn add_laws_of_order(&mut self, function: FunctionIdx) {
        let of_trait = self.item(function).of_trait.clone().unwrap_or_default();
        let is_contract = ["Ord", "PartialOrd"].contains(&&*of_trait);
        let claim = match is_contract {
            true => Claim::new(function, Expectation::Always).total().unlisted(),
            false => Claim::new(function, Expectation::Mostly(0.2)),
        };
        let (order, truth) = (
            Ty::of_std("cmp::Ordering", Vec::new()),
            Ty::primitive("bool"),
        );
        let orders = |this: &mut Self, pairs: &[(usize, usize)]| -> Option<Vec<Expr>> {
            let calls = this.of_pairs(function, pairs)?.into_iter();
            calls
                .map(|it| this.planner.convert(it, &order, Kind::Unwrap))
                .collect()
        };
        self.law(claim.clone(), |this| {
            let [forth, back] = orders(this, &[(0, 1), (1, 0)])?.try_into().ok()?;
            Some([
                forth,
                this.planner
                    .apply(Kind::Law, "$0.reverse()", vec![back], &order)?,
            ])
        });
        self.law(claim.clone().constant(), |this| {
            let orders = orders(this, &[(0, 1), (1, 2), (0, 2)])?;
            let transitive = this.planner.apply_operator(
                "$0.is_gt() || $1.is_gt() || $2.is_le()",
                orders,
                &truth,
            )?;
            this.truth(transitive)
        });
        if is_contract {
            self.law(claim, |this| {
                let order = orders(this, &[(0, 1)])?;
                let [a, b] = this.variables.clone().try_into().ok()?;
                Some([
                    this.planner.apply(Kind::Law, "$0.is_eq()", order, &truth)?,
                    this.equal(&a, &b)?,
                ])
            });
        }
    }

    /// Equal values have equal hashes.
    fn add_law_of_hash(&mut self, function: FunctionIdx) {
        self.law(
            Claim::new(function, Expectation::Always)
                .total()
                .constant()
                .unlisted(),
            |this| {
                let hashes = this.of_pairs(function, &[(0, 1)])?.pop()?;
                let [a, b] = this.variables.clone().try_into().ok()?;
                let parts = vec![this.equal(&a, &b)?, hashes];
                let implied =
                    this.planner
                        .apply_operator("!$0 || $1", parts, &Ty::primitive("bool"))?;
                this.truth(implied)
            },
        );
    }
}
