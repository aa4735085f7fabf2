//! The probe of an arithmetic chain.
//!
//! Each operator gets a `match` of its own, so the original runs in its usual order. If a mutant
//! that regroups the chain is active, the inner operators hand their operands up untouched, and
//! the outermost one computes the mutant's whole text from them.

use mantic_runtime::Op;

use super::shapes::Probe;
use super::splice::{Fragment, Splicer};
use crate::mutate::{Chain, Node, symbol};

struct Writer<'a> {
    probe: &'a Probe<'a>,
    chain: &'a Chain,
    /// Every mutant in slot order, as (the operator's index, its replacement).
    mutants: Vec<(usize, Op)>,
    /// Bit `k` is set if mutant `k` is in the build and regroups the chain.
    regrouping: u64,
}

pub(super) fn probe(probe: &Probe<'_>, chain: &Chain, splicer: &mut Splicer) {
    let mutants: Vec<(usize, Op)> = chain.mutants().collect();
    let mut regrouping: u64 = 0;
    for (offset, &(operator, other)) in mutants.iter().enumerate().take(u64::BITS as usize) {
        if probe.live(offset).is_some() && chain.regroups(operator, other) {
            regrouping |= 1 << offset;
        }
    }
    let writer = Writer {
        probe,
        chain,
        mutants,
        regrouping,
    };
    writer.write(chain.root(), true, splicer);
}

impl Writer<'_> {
    fn write(&self, node: Node, is_root: bool, splicer: &mut Splicer) {
        let Some((left, operator, right)) = self.chain.split(node) else {
            return;
        };
        let mut close = Fragment::from(") { (__l, __r) => ");
        if self.regrouping == 0 {
            self.push_operation(operator, &mut close);
        } else {
            self.push_operation_or_parts(node, is_root, &mut close);
        }
        close.push(" })");
        splicer.wrap(self.probe.index, &self.chain.range(node), "(match (", close);
        splicer.replace(self.chain.operators[operator].1.clone(), ",");
        self.write(left, false, splicer);
        self.write(right, false, splicer);
    }

    /// Writes `__l OP __r`, and the mutants of that operator which keep the grouping.
    fn push_operation(&self, operator: usize, text: &mut Fragment) {
        let op = self.chain.operators[operator].0;
        let first = self
            .mutants
            .partition_point(|&(earlier, _)| earlier < operator);
        let arguments = format!("{}::Op::{op:?}, &__l, &__r", self.probe.rt);
        let choice = self
            .probe
            .choice(first, op.alternatives().len(), "arithmetic", &arguments);
        text.push(&format!("match {choice} {{ 0 => __l {} __r", symbol(op)));
        let arms = op
            .alternatives()
            .iter()
            .enumerate()
            .filter_map(|(index, &other)| {
                let mutant = self.probe.live(first + index)?;
                let code = format!("__l {} __r", symbol(other));
                (!self.regroups(first + index)).then_some((index + 1, mutant, code))
            });
        self.probe.push_arms(text, arms);
    }

    fn push_operation_or_parts(&self, node: Node, is_root: bool, text: &mut Fragment) {
        let Some((left, operator, right)) = self.chain.split(node) else {
            return;
        };
        let (rt, slot) = (&self.probe.rt, self.probe.slot(0));
        let unpacked = |method: &str| -> String {
            let side = |name: &str, side: Node| match self.chain.split(side) {
                Some(_) => format!("{rt}::Operands::{method}({name})"),
                None => name.to_owned(),
            };
            format!("({}, {})", side("__l", left), side("__r", right))
        };
        let done = if is_root {
            String::new()
        } else {
            format!("{rt}::Operands::Done")
        };
        text.push(&format!(
            "match {rt}::regrouped({slot}, {}) {{ ",
            self.regrouping
        ));
        text.push(&format!(
            "0 => {done}(match {} {{ (__l, __r) => ",
            unpacked("value")
        ));
        self.push_operation(operator, text);
        text.push(" })");
        if !is_root {
            text.push(&format!(
                ", _ => {rt}::Operands::Held({}) }}",
                unpacked("parts")
            ));
            return;
        }
        let regrouping = (0..self.mutants.len()).filter(|&offset| self.regroups(offset));
        let arms = regrouping.filter_map(|offset| {
            let (parts, names) = (unpacked("parts"), self.pattern(node));
            let code = format!(
                "match {parts} {{ {names} => {} }}",
                self.mutated_text(offset)
            );
            Some((offset + 1, self.probe.live(offset)?, code))
        });
        self.probe.push_arms(text, arms);
    }

    fn regroups(&self, offset: usize) -> bool {
        offset < u64::BITS as usize && (self.regrouping >> offset) & 1 == 1
    }

    /// A pattern that names the operands held for `node`, such as `(__0, (__1, __2))`.
    fn pattern(&self, node: Node) -> String {
        match self.chain.split(node) {
            Some((left, _, right)) => format!("({}, {})", self.pattern(left), self.pattern(right)),
            None => format!("__{}", node.first),
        }
    }

    /// The chain with mutant number `offset` in it, such as `__0 - __1 + __2`.
    fn mutated_text(&self, offset: usize) -> String {
        let (changed, other) = self.mutants[offset];
        let mut text = "__0".to_owned();
        for (index, (op, _)) in self.chain.operators.iter().enumerate() {
            let op = if index == changed { other } else { *op };
            text.push_str(&format!(" {} __{}", symbol(op), index + 1));
        }
        text
    }
}
