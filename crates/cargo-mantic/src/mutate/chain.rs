//! Runs of arithmetic operators without parentheses, such as `a - b * c`.
//!
//! A mutant changes text, and so may change the grouping: with `+` for `*`, that chain is
//! `(a - b) + c`. The whole chain is therefore one site.

use std::ops::Range;

use mantic_runtime::Op;

use super::operators::precedence;

#[derive(Debug, Default)]
pub(crate) struct Chain {
    pub operands: Vec<Range<usize>>,
    /// Operator `k` stands between operands `k` and `k + 1`.
    pub operators: Vec<(Op, Range<usize>)>,
}

/// The part of a chain from one operand to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub first: usize,
    pub last: usize,
}

impl Chain {
    pub(crate) fn root(&self) -> Node {
        Node {
            first: 0,
            last: self.operators.len(),
        }
    }

    pub(crate) fn range(&self, node: Node) -> Range<usize> {
        self.operands[node.first].start..self.operands[node.last].end
    }

    /// The operator that `node` applies last, and its two sides. A lone operand has none.
    pub(crate) fn split(&self, node: Node) -> Option<(Node, usize, Node)> {
        let operator = (node.first..node.last)
            .rev()
            .min_by_key(|&k| self.binding(k))?;
        let left = Node {
            last: operator,
            ..node
        };
        let right = Node {
            first: operator + 1,
            ..node
        };
        Some((left, operator, right))
    }

    /// The part of the chain that `operator` computes.
    pub(crate) fn node_of(&self, operator: usize) -> Node {
        let own = self.binding(operator);
        let looser_before = (0..operator).rev().find(|&k| self.binding(k) < own);
        let count = self.operators.len();
        let no_tighter_after = (operator + 1..count).find(|&k| self.binding(k) <= own);
        Node {
            first: looser_before.map_or(0, |k| k + 1),
            last: no_tighter_after.unwrap_or(count),
        }
    }

    /// Whether writing `other` for `operator` changes which operands go together.
    pub(crate) fn regroups(&self, operator: usize, other: Op) -> bool {
        let node = self.node_of(operator);
        let new = precedence(other);
        let keeps_left = (node.first..operator).all(|k| self.binding(k) >= new);
        let keeps_right = (operator + 1..node.last).all(|k| self.binding(k) > new);
        let stays_after = node.first == 0 || self.binding(node.first - 1) < new;
        let stays_before = node.last == self.operators.len() || self.binding(node.last) <= new;
        !(keeps_left && keeps_right && stays_after && stays_before)
    }

    /// Every mutant in slot order, as (the operator's index, its replacement).
    pub(crate) fn mutants(&self) -> impl Iterator<Item = (usize, Op)> {
        self.operators
            .iter()
            .enumerate()
            .flat_map(|(index, (op, _))| op.alternatives().iter().map(move |&other| (index, other)))
    }

    fn binding(&self, operator: usize) -> u8 {
        precedence(self.operators[operator].0)
    }
}
