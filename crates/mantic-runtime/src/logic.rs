//! Chains of `&&` and `||`.
//!
//! Swapping one operator regroups its neighbours, so a chain is probed as a whole. The original
//! and all its mutants are followed at once, as the bits of a word: bit 0 is the original, and
//! bit `k` has operator `k` swapped. One of them, the *driver*, decides which operands really run.

use crate::table::{Mark, Table};

const ORIGINAL: u64 = 1;

/// One evaluation of a chain. Before each operand comes `wants`, and after it `give`.
#[derive(Debug)]
pub struct Logic {
    slot: u32,
    operators: u32,
    /// Bit `k - 1` is set if operator `k` is `||`.
    ors: u64,
    next_operand: u32,
    driver: u64,
    /// The variants whose current run of `&&` is true so far.
    alive: u64,
    /// The variants that an earlier run of `&&` has made true.
    decided: u64,
    /// The variants that needed an operand which the driver skipped.
    blind: u64,
    /// The variants that would have skipped an operand which the driver ran.
    lazy: u64,
}

impl Logic {
    /// The most operators that a chain can have.
    pub const MAX_OPERATORS: usize = 63;

    #[inline(never)]
    pub const fn new(slot: u32, operators: u32, ors: u64) -> Logic {
        Logic {
            slot,
            operators,
            ors,
            next_operand: 0,
            driver: 1 << crate::probes::enter(slot, operators),
            alive: u64::MAX,
            decided: 0,
            blind: 0,
            lazy: 0,
        }
    }

    /// Whether to evaluate the next operand.
    #[inline(never)]
    pub const fn wants(&mut self) -> bool {
        if self.next_operand > 0 {
            self.cross_operator(self.next_operand);
        }
        self.next_operand += 1;
        let wanted = self.alive & self.driver != 0;
        if wanted {
            self.lazy |= !self.alive;
        } else {
            self.blind |= self.alive;
        }
        // Marked now, since the operand may leave the function.
        self.record(self.blind | self.lazy, Mark::Doubtful);
        wanted
    }

    #[inline(never)]
    pub const fn give(&mut self, value: bool) {
        if !value {
            self.alive = 0;
        }
    }

    #[inline(never)]
    pub const fn result(&self) -> bool {
        let values = self.decided | self.alive;
        let result = values & self.driver != 0;
        let differing = if result { !values } else { values } & !self.blind;
        if self.driver == ORIGINAL {
            self.record(differing, Mark::Observed);
        } else if differing & ORIGINAL != 0 {
            self.mark_driver(Mark::Observed);
        } else if self.blind & self.lazy & ORIGINAL != 0 {
            // Each needs an operand that the other skips, so neither run can compare them.
            self.mark_driver(Mark::Assumed);
        }
        result
    }

    const fn cross_operator(&mut self, operator: u32) {
        let swapped: u64 = 1 << operator;
        let is_or = (self.ors >> (operator - 1)) & 1 == 1;
        let seeing_or = if is_or { !swapped } else { swapped };
        self.decided |= self.alive & seeing_or;
        self.alive = (self.alive | seeing_or) & !self.decided;
    }

    const fn record(&self, variants: u64, mark: Mark) {
        if let Some(table) = Table::get(self.slot)
            && table.is_recording()
        {
            let mut operator = 1;
            while operator <= self.operators {
                if (variants >> operator) & 1 == 1 {
                    table.mark(self.slot + operator - 1, mark);
                }
                operator += 1;
            }
        }
    }

    /// A mutant's own run sees the operands that the original skips, and so can settle a doubt.
    const fn mark_driver(&self, mark: Mark) {
        if let Some(table) = Table::get(self.slot) {
            table.mark(self.slot + self.driver.trailing_zeros() - 1, mark);
        }
    }
}
