//! Chains of `&&` and `||`.
//!
//! Swapping one operator regroups its neighbours, so a chain is probed as a whole. The original
//! and all its mutants are followed at once, as the bits of a word: bit 0 is the original, and
//! bit `k` has operator `k` swapped. The *active* variant decides which operands really run.

use crate::settled::{Record, is_settled, wanting_evidence};
use crate::table::{self, InfectionLevel, Table};

const ORIGINAL: u64 = 1;

/// A recording `InlinedLogic` whose methods are never inlined.
#[derive(Debug)]
pub struct Logic(InlinedLogic<true>);

/// A `Chain` for optimised code. While it has nothing to record and none of its own mutants is
/// active, it follows only the original, of which the compiler makes a plain `&&` or `||` again.
#[derive(Debug)]
pub struct InlinedLogic<const RECORDS: bool> {
    chain: Chain,
    is_original: bool,
    /// The original's bits of [`Chain::alive`] and [`Chain::decided`].
    is_alive: bool,
    is_decided: bool,
}

/// One evaluation of a chain. Before each operand comes `wants`, and after it `give`.
#[derive(Debug)]
struct Chain {
    slot: u32,
    operators: u32,
    /// Bit `k - 1` is set if operator `k` is `||`.
    ors: u64,
    next_operand: u32,
    active: u64,
    /// The variants whose current run of `&&` is true so far.
    alive: u64,
    /// The variants that an earlier run of `&&` has made true.
    decided: u64,
    /// The variants that needed an operand which the active one skipped.
    blind: u64,
    /// The variants that would have skipped an operand which the active one ran.
    lazy: u64,
}

impl Logic {
    /// The most operators that a chain can have.
    pub const MAX_OPERATORS: usize = 63;

    #[inline(never)]
    pub const fn new(slot: u32, operators: u32, ors: u64) -> Logic {
        Logic(InlinedLogic::new(slot, operators, ors))
    }

    #[inline(never)]
    pub const fn wants(&mut self) -> bool {
        self.0.wants()
    }

    #[inline(never)]
    pub const fn give(&mut self, value: bool) {
        self.0.give(value);
    }

    #[inline(never)]
    pub const fn result(&self) -> bool {
        self.0.result()
    }
}

impl<const RECORDS: bool> InlinedLogic<RECORDS> {
    #[inline(always)]
    pub const fn new(slot: u32, operators: u32, ors: u64) -> Self {
        let is_original = match RECORDS {
            true => is_settled(slot, operators, Record::Evidence),
            false => table::choice(slot, operators) == 0,
        };
        let logic = InlinedLogic {
            chain: Chain::new(slot, operators, ors),
            is_original,
            is_alive: true,
            is_decided: false,
        };
        if !is_original {
            logic.record(u64::MAX, InfectionLevel::Reached);
        }
        logic
    }

    #[inline(always)]
    pub const fn wants(&mut self) -> bool {
        if !self.is_original {
            table::mark_as_rare();
            let wanted = self.chain.wants();
            // Marked now, since the operand may leave the function.
            self.record(self.chain.blind | self.chain.lazy, InfectionLevel::Doubtful);
            return wanted;
        }
        if self.chain.next_operand > 0 && self.chain.is_or(self.chain.next_operand) {
            self.is_decided |= self.is_alive;
            self.is_alive = !self.is_decided;
        }
        self.chain.next_operand += 1;
        self.is_alive
    }

    #[inline(always)]
    pub const fn give(&mut self, value: bool) {
        self.is_alive &= value;
        self.chain.give(value);
    }

    #[inline(always)]
    pub const fn result(&self) -> bool {
        if !self.is_original {
            table::mark_as_rare();
            self.record(self.chain.differing(), InfectionLevel::Observed);
            return self.chain.result();
        }
        self.is_decided | self.is_alive
    }

    #[inline(always)]
    const fn record(&self, variants: u64, mark: InfectionLevel) {
        if RECORDS {
            mark_variants(self.chain.slot, self.chain.operators, variants, mark);
        }
    }
}

impl Chain {
    #[inline(always)]
    const fn new(slot: u32, operators: u32, ors: u64) -> Chain {
        Chain {
            slot,
            operators,
            ors,
            next_operand: 0,
            active: 1 << table::choice(slot, operators),
            alive: u64::MAX,
            decided: 0,
            blind: 0,
            lazy: 0,
        }
    }

    /// Whether to evaluate the next operand.
    #[inline(always)]
    const fn wants(&mut self) -> bool {
        if self.next_operand > 0 {
            self.cross_operator(self.next_operand);
        }
        self.next_operand += 1;
        let wanted = self.alive & self.active != 0;
        if wanted {
            self.lazy |= !self.alive;
        } else {
            self.blind |= self.alive;
        }
        wanted
    }

    #[inline(always)]
    const fn give(&mut self, value: bool) {
        if !value {
            self.alive = 0;
        }
    }

    #[inline(always)]
    const fn result(&self) -> bool {
        if self.active != ORIGINAL {
            // A mutant's own run sees the operands that the original skips, and so can settle a
            // doubt.
            if self.differing() & ORIGINAL != 0 {
                mark_driver(self.slot, self.active, InfectionLevel::Observed);
            } else if self.blind & self.lazy & ORIGINAL != 0 {
                // Each needs an operand that the other skips, so neither run can compare them.
                mark_driver(self.slot, self.active, InfectionLevel::Assumed);
            }
        }
        self.value()
    }

    #[inline(always)]
    const fn value(&self) -> bool {
        (self.decided | self.alive) & self.active != 0
    }

    /// The variants that are known to end with another value than the active one.
    #[inline(always)]
    const fn differing(&self) -> u64 {
        let values = self.decided | self.alive;
        let others = if self.value() { !values } else { values };
        others & !self.blind
    }

    #[inline(always)]
    const fn is_or(&self, operator: u32) -> bool {
        (self.ors >> (operator - 1)) & 1 == 1
    }

    #[inline(always)]
    const fn cross_operator(&mut self, operator: u32) {
        let swapped: u64 = 1 << operator;
        let seeing_or = if self.is_or(operator) {
            !swapped
        } else {
            swapped
        };
        self.decided |= self.alive & seeing_or;
        self.alive = (self.alive | seeing_or) & !self.decided;
    }
}

#[cold]
#[inline(never)]
const fn mark_variants(slot: u32, operators: u32, variants: u64, mark: InfectionLevel) {
    if let Some(table) = wanting_evidence(slot, operators) {
        let mut operator = 1;
        while operator <= operators {
            if (variants >> operator) & 1 == 1 {
                table.mark(slot + operator - 1, mark);
            }
            operator += 1;
        }
    }
}

#[cold]
#[inline(never)]
const fn mark_driver(slot: u32, active: u64, mark: InfectionLevel) {
    if let Some(table) = Table::get(slot) {
        table.mark(slot + active.trailing_zeros() - 1, mark);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inlined_chain_runs_the_same_operands_and_has_the_same_value() {
        const OPERATORS: u32 = 3;
        for (ors, values) in (0..8).flat_map(|ors| (0..16).map(move |values| (ors, values))) {
            let (mut whole, mut inlined) = (
                Logic::new(0, OPERATORS, ors),
                InlinedLogic::<false>::new(0, OPERATORS, ors),
            );
            for operand in 0..=OPERATORS {
                let is_wanted = whole.wants();
                assert_eq!(inlined.wants(), is_wanted);
                if is_wanted {
                    whole.give(values >> operand & 1 == 1);
                    inlined.give(values >> operand & 1 == 1);
                }
            }
            assert_eq!(inlined.result(), whole.result());
        }
    }
}
