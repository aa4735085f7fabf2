//! The mutants that swap or drop an operator.

use std::ops::Range;

use mantic_runtime::{Logic, Op};
use syn::visit::Visit;
use syn::{Expr, ExprBinary, ExprUnary, UnOp};

use super::analysis;
use super::chain::Chain;
use super::finder::{Evaluation, Finder, Proposal};
use super::mutant::Operator;
use super::operators::{self, Kind, symbol};
use super::site::Shape;
use crate::model::Exclusion;

impl Finder<'_> {
    pub(super) fn walk_binary(&mut self, expr: &Expr, binary: &ExprBinary, whole: bool) {
        let can_switch = || whole || !analysis::has_temporaries(expr);
        match operators::kind(&binary.op) {
            Some(Kind::Arithmetic(_)) => return self.walk_arithmetic(expr, can_switch()),
            Some(Kind::Logic { .. }) => return self.walk_logic(expr),
            Some(Kind::Comparison(op)) => self.propose_comparisons(binary, op, can_switch()),
            Some(Kind::Assignment(op)) => self.propose_assignments(binary, op, can_switch()),
            None => {}
        }
        self.visit_expr(&binary.left);
        self.visit_expr(&binary.right);
    }

    pub(super) fn walk_unary(&mut self, expr: &Expr, unary: &ExprUnary, whole: bool) {
        if !matches!(unary.op, UnOp::Deref(_)) {
            let negates = matches!(unary.op, UnOp::Neg(_));
            let action = if negates { "delete -" } else { "delete !" };
            let token = self.source.range(&unary.op);
            let operand = self.source.excerpt(self.source.range(&unary.expr));
            let proposal = Proposal {
                needs: negates.then(|| format!("an input where `{operand}` is not zero")),
                ..Proposal::new(Operator::Unary, token, "", action.to_owned())
            };
            let can_switch = whole || !analysis::has_temporaries(expr);
            self.add_site(
                self.source.range(expr),
                Shape::Unary { negates },
                can_switch,
                vec![proposal],
            );
        }
        self.visit_expr(&unary.expr);
    }

    fn walk_arithmetic(&mut self, expr: &Expr, can_switch: bool) {
        let Run {
            operands,
            operators,
        } = self.run_of(expr, |kind| match kind {
            Kind::Arithmetic(op) => Some(op),
            _ => None,
        });
        let chain = Chain {
            operands: operands
                .iter()
                .map(|operand| self.source.range(operand))
                .collect(),
            operators,
        };
        let mut proposals = Vec::new();
        for (number, (index, other)) in chain.mutants().enumerate() {
            let (op, token) = chain.operators[index].clone();
            let node = chain.range(chain.node_of(index));
            let mut proposal = self.swap(node, token, op, other);
            if other == Op::Shl && analysis::ends_in_cast(operands[index]) {
                proposal.exclusion = Some(Exclusion::Unviable);
            } else if number >= u64::BITS as usize && chain.regroups(index, other) {
                proposal.exclusion = Some(Exclusion::NoProbe);
            }
            proposals.push(proposal);
        }
        let range = chain.range(chain.root());
        self.add_site(range, Shape::Arithmetic(chain), can_switch, proposals);
        for operand in operands {
            self.visit_expr(operand);
        }
    }

    fn walk_logic(&mut self, expr: &Expr) {
        let Run {
            operands,
            operators,
        } = self.run_of(expr, |kind| match kind {
            Kind::Logic { is_or } => Some(is_or),
            _ => None,
        });
        let exclusion = if analysis::binds(expr) {
            Some(Exclusion::Unviable)
        } else {
            (operators.len() > Logic::MAX_OPERATORS).then_some(Exclusion::NoProbe)
        };
        let mut proposals = Vec::new();
        for (index, (is_or, token)) in operators.iter().enumerate() {
            let (op, other) = if *is_or { ("||", "&&") } else { ("&&", "||") };
            let left = self.source.excerpt(self.source.range(operands[index]));
            let right = self.source.excerpt(self.source.range(operands[index + 1]));
            let rest = if operators.len() > 1 {
                ", and that decides the result"
            } else {
                ""
            };
            proposals.push(Proposal {
                needs: Some(format!(
                    "an input where just one of `{left}` and `{right}` is true{rest}"
                )),
                exclusion: exclusion.clone(),
                ..Proposal::new(
                    Operator::Logic,
                    token.clone(),
                    other,
                    format!("replace {op} with {other}"),
                )
            });
        }
        self.add_site(
            self.source.range(expr),
            Shape::Logic(operators),
            true,
            proposals,
        );
        for operand in operands {
            self.walk_expr(operand, true);
        }
    }

    fn propose_comparisons(&mut self, binary: &ExprBinary, op: Op, can_switch: bool) {
        let (range, token) = (self.source.range(binary), self.source.range(&binary.op));
        let mut proposals = Vec::new();
        for &other in op.alternatives() {
            let mut proposal = self.swap(range.clone(), token.clone(), op, other);
            if other == Op::Lt && analysis::ends_in_cast(&binary.left) {
                proposal.exclusion = Some(Exclusion::Unviable);
            }
            proposals.push(proposal);
        }
        // The probe reads its left side last. In safe code the borrow checker refuses it where
        // that matters, but nothing guards a `static mut` or a raw pointer.
        let may_read_late = self.scope.in_unsafe
            && analysis::is_place(&binary.left)
            && analysis::has_effects(&binary.right);
        let shape = match op {
            Op::Eq | Op::Ne => Shape::Equality,
            _ if may_read_late => Shape::Switch,
            _ => Shape::Compare { op, token },
        };
        self.add_site(range, shape, can_switch, proposals);
    }

    fn propose_assignments(&mut self, binary: &ExprBinary, op: Op, can_switch: bool) {
        let (range, token) = (self.source.range(binary), self.source.range(&binary.op));
        let propose = |&other: &Op| Proposal {
            replacement: format!("{}=", symbol(other)),
            action: format!("replace {}= with {}=", symbol(op), symbol(other)),
            ..self.swap(range.clone(), token.clone(), op, other)
        };
        let proposals = op.assignment_alternatives().iter().map(propose).collect();
        let shape = if can_switch && self.scope.evaluation != Evaluation::ConstFn {
            let place =
                analysis::is_simple_place(&binary.left).then(|| self.source.range(&binary.left));
            let value = self.source.range(&binary.right);
            Shape::Assign { op, place, value }
        } else {
            Shape::Switch
        };
        self.add_site(range, shape, can_switch, proposals);
    }

    /// The mutant that writes `other` for `op`, which is `token` in the expression at `range`.
    fn swap(&self, range: Range<usize>, token: Range<usize>, op: Op, other: Op) -> Proposal {
        let left = self.source.excerpt(range.start..token.start);
        let right = self.source.excerpt(token.end..range.end);
        let action = format!("replace {} with {}", symbol(op), symbol(other));
        Proposal {
            needs: Some(operators::telling_input(
                left.trim(),
                op,
                other,
                right.trim(),
            )),
            ..Proposal::new(operators::family(op), token, symbol(other), action)
        }
    }

    /// Flattens the operators that `select` accepts, as far as no parentheses part them.
    fn run_of<'e, T>(&self, expr: &'e Expr, select: fn(Kind) -> Option<T>) -> Run<'e, T> {
        if let Expr::Binary(binary) = expr
            && let Some(selected) = operators::kind(&binary.op).and_then(select)
        {
            let mut run = self.run_of(&binary.left, select);
            let right = self.run_of(&binary.right, select);
            run.operators
                .push((selected, self.source.range(&binary.op)));
            run.operators.extend(right.operators);
            run.operands.extend(right.operands);
            return run;
        }
        Run {
            operands: vec![expr],
            operators: Vec::new(),
        }
    }
}

struct Run<'e, T> {
    operands: Vec<&'e Expr>,
    operators: Vec<(T, Range<usize>)>,
}
