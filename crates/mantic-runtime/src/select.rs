//! What a probe does apart from recording: it counts a step, or chooses a mutant.

use crate::table::{self, Table};

#[inline(always)]
pub const fn tick(flags: u32) {
    if let Some(table) = Table::get(flags) {
        table.step();
    }
}

#[inline(always)]
pub fn visit(bucket: u16) {
    if let Some(table) = Table::get(0) {
        table.enter_bucket(bucket);
        table.step();
    }
}

#[inline(always)]
pub const fn switch(slot: u32, count: u32) -> u32 {
    table::choice(slot, count)
}

#[inline(always)]
pub const fn regrouped(slot: u32, mask: u64) -> u32 {
    let choice = switch(slot, u64::BITS);
    if choice != 0 && (mask >> (choice - 1)) & 1 == 1 {
        choice
    } else {
        0
    }
}
