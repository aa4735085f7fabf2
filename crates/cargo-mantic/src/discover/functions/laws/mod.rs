//! The laws that a function's type and name suggest. No I/O.
//!
//! A name never makes a law. It only decides how many failures still make a suspect.

mod algebra;
mod round_trips;
mod variants;

use mantic_calls::Value;

use crate::api::{Ty, is_sized};
use crate::search::{CallTable, Expr, FunctionIdx, Item, Kind, Planner, Printer, TypeIdx};

/// Each law adds to the harness, and takes from the budget of the others.
const MAX_LAWS: usize = 700;

/// Says that two expressions are equal, whatever the values of their variables.
#[derive(Debug)]
pub(super) struct Law {
    pub text: String,
    /// The type of each variable.
    pub inputs: Vec<TypeIdx>,
    pub sides: [Expr; 2],
    /// What is run: the sides, or for objects `left == right` and `right == right`.
    pub cases: [Expr; 2],
    pub compares_objects: bool,
    /// What must be true of the inputs for a failure to count.
    pub guards: Vec<Expr>,
    /// The item that the law is about.
    pub item: usize,
    pub expectation: Expectation,
    /// Whether the sides are meant to give one result throughout.
    pub is_constant: bool,
    /// Whether the law is claimed for extreme numbers too.
    pub is_total: bool,
    /// Whether a reader would learn anything from it.
    pub is_listed: bool,
}

/// How surely a law should hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expectation {
    /// A failure only shows that it is no law.
    None,
    /// A failure is a suspect if at most this share of the cases fail.
    Mostly(f64),
    /// It should hold if the other laws of this family do.
    OfSiblings(String),
    /// A trait lays it down.
    Always,
}

struct Proposer<'p, 'a> {
    planner: &'p mut Planner<'a>,
    /// The calls of the targets, for their results and for their changes.
    calls: Vec<FunctionIdx>,
    /// The variables of the law that is being made.
    variables: Vec<Expr>,
    laws: Vec<Law>,
}

/// What the maker of a law decides about it.
#[derive(Clone, Debug)]
struct Claim {
    about: FunctionIdx,
    expectation: Expectation,
    is_constant: bool,
    is_total: bool,
    is_listed: bool,
}

/// Also adds to the table the functions that only laws call. The most telling laws come first.
pub(super) fn propose(planner: &mut Planner<'_>) -> Vec<Law> {
    let table = &planner.table;
    let is_call = |&index: &FunctionIdx| {
        let function = &table.functions[index];
        let is_shown = matches!(function.kind, Kind::Call | Kind::Change(_) | Kind::Observe);
        is_shown
            && function.is_usable
            && table.item_of(index).is_some_and(|it| !it.is_of_dependency)
    };
    let calls = (0..table.functions.len()).filter(is_call).collect();
    let mut proposer = Proposer {
        planner,
        calls,
        variables: Vec::new(),
        laws: Vec::new(),
    };
    proposer.add_round_trips();
    proposer.add_algebra();
    proposer.add_variants();
    proposer.laws
}

impl Law {
    /// `pattern` with `inputs` for its variables.
    pub(super) fn fill(table: &CallTable, pattern: &Expr, inputs: &[Expr]) -> Expr {
        pattern.replaced(&|it| match table.functions[it.function].kind {
            Kind::Variable(number) => inputs.get(number).cloned(),
            _ => None,
        })
    }

    /// Whether the law is claimed for these inputs. No law is for values that are no numbers, or
    /// that the crate has not checked.
    pub(super) fn takes(&self, table: &CallTable, inputs: &[Expr]) -> bool {
        let is_excluded = |expr: &Expr| {
            let name = table.item_of(expr.function).map_or("", |it| &it.method);
            matches!(expr.literal, Some(Value::Float(bits)) if !f64::from_bits(bits).is_finite())
                || name
                    .split('_')
                    .any(|it| ["unchecked", "raw", "assume"].contains(&it))
        };
        inputs
            .iter()
            .all(|it| (self.is_total || it.is_everyday(table)) && !it.any(&is_excluded))
    }
}

impl Expectation {
    pub(super) fn most_failures(&self) -> f64 {
        match self {
            Expectation::None => 0.0,
            Expectation::Mostly(share) => *share,
            Expectation::OfSiblings(_) | Expectation::Always => 1.0,
        }
    }

    pub(super) fn tier(&self) -> u8 {
        if *self == Expectation::Always { 1 } else { 2 }
    }

    pub(super) fn remark(&self) -> &'static str {
        match self {
            Expectation::OfSiblings(_) => ", though it holds for the other types of integers",
            _ => "",
        }
    }
}

impl Claim {
    fn new(about: FunctionIdx, expectation: Expectation) -> Claim {
        Claim {
            about,
            expectation,
            is_constant: false,
            is_total: false,
            is_listed: true,
        }
    }

    fn total(self) -> Claim {
        Claim {
            is_total: true,
            ..self
        }
    }

    fn constant(self) -> Claim {
        Claim {
            is_constant: true,
            ..self
        }
    }

    fn unlisted(self) -> Claim {
        Claim {
            is_listed: false,
            ..self
        }
    }
}

impl Proposer<'_, '_> {
    fn item(&self, function: FunctionIdx) -> &Item {
        &self.planner.table.items[self.planner.table.functions[function]
            .item
            .unwrap_or_default()]
    }

    fn kind(&self, function: FunctionIdx) -> Kind {
        self.planner.table.functions[function].kind
    }

    fn inputs(&self, function: FunctionIdx) -> Vec<Ty> {
        self.planner.table.functions[function]
            .inputs
            .iter()
            .map(|&it| self.planner.ty(it))
            .collect()
    }

    fn output(&self, function: FunctionIdx) -> Ty {
        self.planner
            .ty(self.planner.table.functions[function].output)
    }

    fn words(&self, function: FunctionIdx) -> Vec<String> {
        self.item(function)
            .method
            .split('_')
            .map(str::to_owned)
            .collect()
    }

    fn is_named(&self, function: FunctionIdx, names: &[&str]) -> bool {
        self.item(function)
            .method
            .split('_')
            .any(|it| names.contains(&it))
    }

    /// A new variable that can be passed as a `ty`. A buffer is a constant instead.
    fn variable(&mut self, ty: &Ty) -> Option<Expr> {
        let owned = match ty {
            Ty::RefMut(inner) if **inner == Ty::primitive("u8").slice() => {
                return self.planner.buffer();
            }
            Ty::Ref(inner) | Ty::RefMut(inner) if is_sized(inner) => inner,
            _ => ty,
        };
        let variable = self.planner.variable(self.variables.len(), owned)?;
        self.variables.push(variable.clone());
        Some(variable)
    }

    fn variables(&mut self, types: &[Ty]) -> Option<Vec<Expr>> {
        types.iter().map(|it| self.variable(it)).collect()
    }

    /// Adds the law whose sides `make` gives, if it gives any and they can be compared.
    fn law(&mut self, claim: Claim, make: impl FnOnce(&mut Self) -> Option<[Expr; 2]>) {
        self.variables.clear();
        if self.laws.len() < MAX_LAWS
            && self.item(claim.about).is_target
            && let Some(law) = make(self).and_then(|sides| self.finish(claim, sides))
        {
            self.laws.push(law);
        }
    }

    fn finish(&mut self, claim: Claim, [left, right]: [Expr; 2]) -> Option<Law> {
        let sides = self.with_one_type(left, right)?;
        let table = &self.planner.table;
        let compares_objects = table.types[sides[0].ty(table)].plain.is_none();
        let [left, right] = sides.each_ref().map(|it| Printer::text(table, it));
        let cases = match compares_objects {
            true => [
                self.equal(&sides[0], &sides[1])?,
                self.equal(&sides[1], &sides[1])?,
            ],
            false => sides.clone(),
        };
        // A value that does not equal itself, as a NaN does not, is outside every law.
        let variables = std::mem::take(&mut self.variables);
        let objects = Vec::from_iter(
            variables
                .iter()
                .filter(|it| self.planner.type_of(it).local().is_some()),
        );
        Some(Law {
            text: if right == "true" {
                left
            } else {
                format!("{left} == {right}")
            },
            guards: objects
                .into_iter()
                .filter_map(|it| self.equal(it, it))
                .collect(),
            inputs: variables
                .iter()
                .map(|it| it.ty(&self.planner.table))
                .collect(),
            sides,
            cases,
            compares_objects,
            item: self.planner.table.functions[claim.about].item?,
            expectation: claim.expectation,
            is_constant: claim.is_constant,
            is_total: claim.is_total,
            is_listed: claim.is_listed,
        })
        .filter(|law| law.sides[0] != law.sides[1] && !law.inputs.is_empty())
    }

    /// The two as values of one type that is plain or has `==`.
    fn with_one_type(&mut self, left: Expr, right: Expr) -> Option<[Expr; 2]> {
        let [from, to] = [&left, &right].map(|it| self.planner.type_of(it));
        let sides = match self.planner.convert(left.clone(), &to, Kind::Unwrap) {
            Some(left) => [left, right],
            None => [left, self.planner.convert(right, &from, Kind::Unwrap)?],
        };
        let (ty, index) = (
            self.planner.type_of(&sides[0]),
            sides[0].ty(&self.planner.table),
        );
        let has = |name: &str| self.planner.krate.has_trait(&ty, name);
        match ty.success() {
            _ if ty == Ty::UNIT || matches!(ty, Ty::RefMut(_)) => None,
            _ if self.planner.table.types[index].plain.is_some() => Some(sides),
            Some((inner, _)) => {
                let [left, right] = sides.map(|it| self.planner.convert(it, inner, Kind::Unwrap));
                self.with_one_type(left?, right?)
            }
            None if has("PartialEq") => Some(sides),
            None if has("Display") => {
                let [left, right] = sides.map(|it| {
                    self.planner
                        .apply(Kind::Law, "$0.to_string()", vec![it], &Ty::string())
                });
                Some([left?, right?])
            }
            None => None,
        }
    }

    fn equal(&mut self, left: &Expr, right: &Expr) -> Option<Expr> {
        let equality = self.planner.equality(&self.planner.type_of(left))?;
        self.planner
            .call(equality, vec![left.clone(), right.clone()])
    }

    /// The sides of a law that says that `condition` is true.
    fn truth(&mut self, condition: Expr) -> Option<[Expr; 2]> {
        let ty = self.planner.intern(&Ty::primitive("bool"))?;
        let literal = Expr::call(self.planner.table.types[ty].literal?, Vec::new());
        Some([
            condition,
            Expr {
                literal: Some(Value::Int(1)),
                ..literal
            },
        ])
    }
}
