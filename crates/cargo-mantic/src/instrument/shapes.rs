//! The text of each kind of probe.
//!
//! A probe keeps the original operator, in the first arm of a `match`, so that rustc infers the
//! types that it did before. Operands are bound by that `match` and not by `let`, so that their
//! temporaries live as long as they did.

use std::ops::Range;

use mantic_runtime::Op;
use mantic_runtime::table::IN_CONST_FN;

use super::splice::{Fragment, Splicer};
use super::{Subject, arithmetic};
use crate::mutate::{Body, Shape, Site, Step, Store, symbol};
use crate::syntax::on_one_line;

/// One site, and what is needed to write its probe.
pub(super) struct Probe<'a> {
    subject: &'a Subject,
    pub index: usize,
    pub site: &'a Site,
    /// The path of the runtime.
    pub rt: String,
}

pub(super) fn announce(subject: &Subject, body: &Body, splicer: &mut Splicer) {
    let rt = subject.probes_path();
    splicer.insert(body.start, &format!("{rt}::visit({});", body.region));
}

pub(super) fn count_steps(subject: &Subject, step: &Step, splicer: &mut Splicer) {
    let flags = if step.in_const_fn { IN_CONST_FN } else { 0 };
    splicer.insert(
        step.at,
        &format!("{}::tick({flags});", subject.probes_path()),
    );
}

pub(super) fn probe(subject: &Subject, index: usize, splicer: &mut Splicer) {
    let site = &subject.examined.sites[index];
    let rt = subject.probes_path();
    let probe = Probe {
        subject,
        index,
        site,
        rt,
    };
    let (rt, slot, count) = (&probe.rt, probe.slot(0), site.mutants.len());
    let range = &site.range;
    match &site.shape {
        Shape::Body { returns_iterator } => probe.body(*returns_iterator, splicer),
        Shape::Arithmetic(chain) => arithmetic::probe(&probe, chain, splicer),
        Shape::Compare { op, token } => probe.comparison(*op, token, splicer),
        Shape::Equality => splicer.wrap(index, range, format!("({rt}::flip({slot}, "), "))"),
        Shape::Logic(operators) => probe.logic(operators, splicer),
        Shape::Unary { negates } => probe.unary(*negates, splicer),
        Shape::Assign { op, place, value } => {
            probe.copies("enter", splicer);
            let (observer, close) = match place {
                Some(place) => (
                    "assigned_to",
                    format!(", &{})", probe.copy(place.clone(), None)),
                ),
                None => ("assigned", ")".to_owned()),
            };
            splicer.wrap(
                index,
                value,
                format!("{rt}::{observer}({slot}, {rt}::Op::{op:?}, "),
                close,
            );
        }
        Shape::Condition { has_effects } => {
            let chooser = if *has_effects { "forced" } else { "enter" };
            let choice = format!("{rt}::{chooser}({slot}, {count})");
            let open = format!("(match {choice} {{ 0 => {rt}::condition({slot}, {count}, ");
            splicer.wrap(index, range, open, "), 1 => false, _ => true })");
        }
        Shape::Arm => splicer.wrap(
            index,
            range,
            "",
            format!(" if {rt}::switch({slot}, 1) == 0"),
        ),
        Shape::Statement => splicer.wrap(
            index,
            range,
            format!("if {rt}::switch({slot}, 1) == 0 {{ "),
            " };",
        ),
        Shape::Step => splicer.wrap(index, range, format!("{{ {rt}::tick(0); "), " }"),
        Shape::Store(store) => probe.store(store, splicer),
        Shape::Switch => probe.copies("switch", splicer),
    }
}

impl Probe<'_> {
    /// The slot of the site's mutant number `offset`, as the runtime wants it.
    pub(super) fn slot(&self, offset: usize) -> u32 {
        let flags = if self.site.in_const_fn {
            IN_CONST_FN
        } else {
            0
        };
        (self.subject.first_slot + (self.site.mutants.start + offset) as u32) | flags
    }

    /// The index in the file of the site's mutant number `offset`, if it is in the build.
    pub(super) fn live(&self, offset: usize) -> Option<usize> {
        Some(self.site.mutants.start + offset).filter(|&mutant| self.subject.is_live(mutant))
    }

    /// A call that chooses among `count` mutants from `offset`. It is `observer`, unless that
    /// cannot be called here.
    pub(super) fn choice(
        &self,
        offset: usize,
        count: usize,
        observer: &str,
        arguments: &str,
    ) -> String {
        let (rt, slot) = (&self.rt, self.slot(offset));
        if self.site.in_const_fn {
            format!("{rt}::switch({slot}, {count})")
        } else {
            format!("{rt}::{observer}({slot}, {arguments})")
        }
    }

    /// Ends a `match` whose first arm is the original: `arms` are (the choice, the mutant, its code).
    pub(super) fn push_arms(
        &self,
        text: &mut Fragment,
        arms: impl IntoIterator<Item = (usize, usize, String)>,
    ) {
        for (choice, mutant, code) in arms {
            text.push(&format!(", {choice} => "));
            text.push_arm(mutant, &code);
        }
        // The audit activates only mutants that are in the build.
        text.push(&format!(", _ => {}::absent() }}", self.rt));
    }

    /// The arms for the site's live mutants, where `code` writes mutant number `offset`.
    fn arms(&self, code: impl Fn(usize, usize) -> String) -> Vec<(usize, usize, String)> {
        let arm = |offset: usize| {
            let mutant = self.live(offset)?;
            Some((offset + 1, mutant, code(offset, mutant)))
        };
        (0..self.site.mutants.len()).filter_map(arm).collect()
    }

    fn body(&self, returns_iterator: bool, splicer: &mut Splicer) {
        let (rt, slot, count) = (&self.rt, self.slot(0), self.site.mutants.len());
        let mut open = Fragment::from(format!("match {rt}::switch({slot}, {count}) {{ 0 => {{}}"));
        let arms = self.arms(|_, mutant| {
            let value = &self.subject.examined.mutants[mutant].replacement;
            if returns_iterator {
                format!("return {rt}::Replaceable::mutant({value})")
            } else {
                format!("return {value}")
            }
        });
        self.push_arms(&mut open, arms);
        open.push(";");
        if returns_iterator {
            open.push(&format!("{rt}::Replaceable::original({{"));
        }
        splicer.wrap(
            self.index,
            &self.site.range,
            open,
            if returns_iterator { "})" } else { "" },
        );
    }

    fn comparison(&self, op: Op, token: &Range<usize>, splicer: &mut Splicer) {
        let arguments = format!("{}::Op::{op:?}, __l, __r", self.rt);
        let choice = self.choice(0, self.site.mutants.len(), "compare", &arguments);
        let compared = |op: Op| format!("*__l {} *__r", symbol(op));
        let mut close = Fragment::from(format!(
            ")) {{ (__l, __r) => match {choice} {{ 0 => {}",
            compared(op)
        ));
        self.push_arms(
            &mut close,
            self.arms(|offset, _| compared(op.alternatives()[offset])),
        );
        close.push(" })");
        splicer.wrap(self.index, &self.site.range, "(match (&(", close);
        splicer.replace(token.clone(), "), &(");
    }

    fn logic(&self, operators: &[(bool, Range<usize>)], splicer: &mut Splicer) {
        const NEXT_OPERAND: &str = "if __c.wants() { __c.give(";
        let mut ors: u64 = 0;
        for (index, (is_or, token)) in operators.iter().enumerate() {
            ors |= u64::from(*is_or) << index;
            splicer.replace(token.clone(), &format!("); }} {NEXT_OPERAND}"));
        }
        let chain = format!(
            "{}::Logic::new({}, {}, {ors})",
            self.rt,
            self.slot(0),
            operators.len()
        );
        let open = format!("({{ let mut __c = {chain}; {NEXT_OPERAND}");
        splicer.wrap(self.index, &self.site.range, open, "); } __c.result() })");
    }

    fn unary(&self, negates: bool, splicer: &mut Splicer) {
        let choice = self.choice(0, 1, "unary", &format!("{negates}, &__v"));
        let op = if negates { '-' } else { '!' };
        let mut close = Fragment::from(format!(",) {{ (__v,) => match {choice} {{ 0 => {op}__v"));
        self.push_arms(&mut close, self.arms(|_, _| "__v".to_owned()));
        close.push(" })");
        let range = &self.site.range;
        splicer.wrap(self.index, range, "(match (", close);
        splicer.replace(range.start..range.start + 1, "");
    }

    fn store(&self, store: &Store, splicer: &mut Splicer) {
        let (rt, slot, range) = (&self.rt, self.slot(0), &self.site.range);
        let field = match store.is_shorthand {
            true => format!("{}: ", &self.subject.text[range.clone()]),
            false => String::new(),
        };
        let Some(value_type) = store.value_type else {
            let open = format!("{field}{rt}::perturb::reveal::<{slot}, _>(");
            return splicer.wrap(self.index, range, open, ")");
        };
        let corrupted = format!("{rt}::perturb::value({slot}, ");
        let Some(repeating) = self.live(1).filter(|_| value_type.repeats()) else {
            return splicer.wrap(self.index, range, format!("{field}{corrupted}"), ")");
        };
        let choice = format!("{rt}::enter({}, 1)", self.slot(1));
        let mut close = Fragment::from(format!(") {{ __v => match {choice} {{ 0 => __v"));
        let repeated = format!("{rt}::perturb::Repeat::with_last_repeated(__v)");
        self.push_arms(&mut close, [(1, repeating, repeated)]);
        close.push(" })");
        splicer.wrap(
            self.index,
            range,
            format!("{field}(match {corrupted}"),
            close,
        );
    }

    /// Gives each mutant a plain copy of the site.
    fn copies(&self, chooser: &str, splicer: &mut Splicer) {
        let (rt, slot, count) = (&self.rt, self.slot(0), self.site.mutants.len());
        let mut close = Fragment::default();
        let arms = self.arms(|_, mutant| self.copy(self.site.range.clone(), Some(mutant)));
        self.push_arms(&mut close, arms);
        close.push(")");
        let open = format!("(match {rt}::{chooser}({slot}, {count}) {{ 0 => ");
        splicer.wrap(self.index, &self.site.range, open, close);
    }

    /// The text of `range` on one line, with `mutant` in it.
    fn copy(&self, range: Range<usize>, mutant: Option<usize>) -> String {
        let text = &self.subject.text;
        let code = match mutant.map(|mutant| &self.subject.examined.mutants[mutant]) {
            Some(mutant) => {
                let (before, after) = (
                    &text[range.start..mutant.range.start],
                    &text[mutant.range.end..range.end],
                );
                format!("{before} {} {after}", mutant.replacement)
            }
            None => text[range].to_owned(),
        };
        on_one_line(&code).unwrap_or(code)
    }
}
