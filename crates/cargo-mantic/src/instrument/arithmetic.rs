//! The probe of an arithmetic chain.
//!
//! Each operator gets a `match` of its own, so the original runs in its usual order. If a mutant
//! that regroups the chain is active, the inner operators hand their operands up untouched, and
//! the outermost one computes the mutant's whole text from them.

use mantic_runtime::Op;

use super::site_writer::SiteWriter;
use super::splice::{Fragment, Splicer};
use crate::mutate::{Chain, Subchain, symbol};

struct ChainWriter<'a> {
    site: &'a SiteWriter<'a>,
    chain: &'a Chain,
    /// Every mutant in slot order, as (the operator's index, its replacement).
    mutants: Vec<(usize, Op)>,
    /// Bit `k` is set if mutant `k` is in the build and regroups the chain.
    regrouping: u64,
}

pub(super) fn write(site: &SiteWriter<'_>, chain: &Chain, splicer: &mut Splicer) {
    let mutants: Vec<(usize, Op)> = chain.mutants().collect();
    let mut regrouping: u64 = 0;
    for (offset, &(operator, other)) in mutants.iter().enumerate().take(u64::BITS as usize) {
        if site.live(offset).is_some() && chain.regroups(operator, other) {
            regrouping |= 1 << offset;
        }
    }
    let writer = ChainWriter {
        site,
        chain,
        mutants,
        regrouping,
    };
    writer.write(chain.root(), true, splicer);
}

impl ChainWriter<'_> {
    fn write(&self, part: Subchain, is_root: bool, splicer: &mut Splicer) {
        let Some(split @ (left, operator, right)) = self.chain.split(part) else {
            return;
        };
        let mut close = Fragment::from(") { (__l, __r) => ");
        if self.regrouping == 0 {
            self.push_operation(operator, &mut close);
        } else {
            self.push_operation_or_operands(split, is_root, &mut close);
        }
        close.push(" })");
        let range = self.chain.range(part);
        splicer.wrap(self.site.index, &range, "(match (".into(), close);
        splicer.replace(self.chain.operators[operator].1.clone(), ",");
        self.write(left, false, splicer);
        self.write(right, false, splicer);
    }

    /// Writes `__l OP __r`, and the mutants of that operator which keep the grouping.
    fn push_operation(&self, operator: usize, text: &mut Fragment) {
        let op = self.chain.operators[operator].0;
        let first = self.mutants.partition_point(|&(index, _)| index < operator);
        let offsets = first..first + op.alternatives().len();
        let operands = format!("{}::Op::{op:?}, &__l, &__r", self.site.rt);
        let choice = self
            .site
            .choose_by("arithmetic", &operands, offsets.clone());
        let computed = |op: Op| format!("__l {} __r", symbol(op));
        text.push(&format!("match {choice} {{ 0 => {}", computed(op)));
        self.site.push_arms(text, offsets, |offset| {
            (!self.regroups(offset)).then(|| computed(self.mutants[offset].1))
        });
    }

    /// Writes an operation that is put off while a mutant regroups the chain.
    fn push_operation_or_operands(
        &self,
        (left, operator, right): (Subchain, usize, Subchain),
        is_root: bool,
        text: &mut Fragment,
    ) {
        let (rt, slot, mask) = (self.site.rt, self.site.slot(0), self.regrouping);
        let [values, parts] = ["value", "parts"].map(|method| {
            let side = |name: &str, side: Subchain| match self.chain.split(side) {
                Some(_) => format!("{rt}::Operands::{method}({name})"),
                None => name.to_owned(),
            };
            format!("({}, {})", side("__l", left), side("__r", right))
        });
        text.push(&format!("match {rt}::regrouped({slot}, {mask}) {{ 0 => "));
        if !is_root {
            text.push(&format!("{rt}::Operands::Done"));
        }
        text.push(&format!("(match {values} {{ (__l, __r) => "));
        self.push_operation(operator, text);
        text.push(" })");
        if !is_root {
            return text.push(&format!(", _ => {rt}::Operands::Held({parts}) }}"));
        }
        let names = self.pattern(self.chain.root());
        self.site.push_arms(text, self.site.all(), |offset| {
            let mutated = self.regroups(offset).then(|| self.mutated_text(offset))?;
            Some(format!("match {parts} {{ {names} => {mutated} }}"))
        });
    }

    fn regroups(&self, offset: usize) -> bool {
        offset < u64::BITS as usize && (self.regrouping >> offset) & 1 == 1
    }

    /// A pattern that names the operands held for `part`, such as `(__0, (__1, __2))`.
    fn pattern(&self, part: Subchain) -> String {
        match self.chain.split(part) {
            Some((left, _, right)) => format!("({}, {})", self.pattern(left), self.pattern(right)),
            None => format!("__{}", part.first),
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
