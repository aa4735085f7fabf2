//! Chains of arithmetic operators without parentheses, such as `a - b * c`.
//!
//! A mutant changes text, and so may change the grouping: with `+` for `*`, that chain is
//! `(a - b) + c`. The whole chain is therefore one site.

use std::ops::Range;

use mantic_runtime::Op;

use super::binary::precedence;

#[derive(Debug, Default)]
pub(crate) struct Chain {
    pub operands: Vec<Range<usize>>,
    /// Operator `k` stands between operands `k` and `k + 1`.
    pub operators: Vec<(Op, Range<usize>)>,
}

/// The part of a chain from one operand to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subchain {
    pub first: usize,
    pub last: usize,
}

impl Chain {
    pub(crate) fn root(&self) -> Subchain {
        Subchain {
            first: 0,
            last: self.operators.len(),
        }
    }

    pub(crate) fn range(&self, part: Subchain) -> Range<usize> {
        self.operands[part.first].start..self.operands[part.last].end
    }

    /// The operator that `part` applies last, and its two sides. A lone operand has none.
    pub(crate) fn split(&self, part: Subchain) -> Option<(Subchain, usize, Subchain)> {
        let operator = (part.first..part.last)
            .rev()
            .min_by_key(|&k| self.precedence_of(k))?;
        let left = Subchain {
            last: operator,
            ..part
        };
        let right = Subchain {
            first: operator + 1,
            ..part
        };
        Some((left, operator, right))
    }

    /// The part of the chain that `operator` computes.
    pub(crate) fn subchain_of(&self, operator: usize) -> Subchain {
        let own = self.precedence_of(operator);
        let looser_before = (0..operator).rev().find(|&k| self.precedence_of(k) < own);
        let count = self.operators.len();
        let no_tighter_after = (operator + 1..count).find(|&k| self.precedence_of(k) <= own);
        Subchain {
            first: looser_before.map_or(0, |k| k + 1),
            last: no_tighter_after.unwrap_or(count),
        }
    }

    /// Whether writing `other` for `operator` changes which operands go together.
    pub(crate) fn regroups(&self, operator: usize, other: Op) -> bool {
        let part = self.subchain_of(operator);
        let new = precedence(other);
        let keeps_left = (part.first..operator).all(|k| self.precedence_of(k) >= new);
        let keeps_right = (operator + 1..part.last).all(|k| self.precedence_of(k) > new);
        let stays_after = part.first == 0 || self.precedence_of(part.first - 1) < new;
        let stays_before =
            part.last == self.operators.len() || self.precedence_of(part.last) <= new;
        !(keeps_left && keeps_right && stays_after && stays_before)
    }

    /// Every mutant in slot order, as (the operator's index, its replacement).
    pub(crate) fn mutants(&self) -> impl Iterator<Item = (usize, Op)> {
        self.operators
            .iter()
            .enumerate()
            .flat_map(|(index, (op, _))| op.alternatives().iter().map(move |&other| (index, other)))
    }

    fn precedence_of(&self, operator: usize) -> u8 {
        precedence(self.operators[operator].0)
    }
}
