//! Which probes have nothing left to do in this process.
//!
//! A probe is *settled* once none of its mutants is active, and it has recorded all that it can.
//! Nearly every probe in a busy loop is, and one byte tells so.

use crate::table::{self, IN_CONST_FN, InfectionLevel, Table};

/// The probes of later slots are never settled, and so are only slower. The proof of an endless loop
/// has to copy what more slots would take.
const SLOTS: usize = 1 << 18;

/// For each slot and [`Record`], how many slots from there on need no more of it. Only the pages in
/// use take memory.
static mut COUNTS: [[u8; Record::COUNT]; SLOTS] = [[0; Record::COUNT]; SLOTS];

/// What a probe records.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Record {
    /// This level, whatever the values are.
    Mark(InfectionLevel),
    /// A level that follows from the values, until a change has been observed or assumed.
    Evidence,
    /// An assumed change, for those of the slots that regroup a chain.
    Regrouping,
}

impl Record {
    const COUNT: usize = InfectionLevel::ALL.len() + 2;

    #[inline(always)]
    const fn index(self) -> usize {
        match self {
            Record::Mark(level) => level as usize,
            Record::Evidence => InfectionLevel::ALL.len(),
            Record::Regrouping => InfectionLevel::ALL.len() + 1,
        }
    }
}

/// Whether a probe of the `count` mutants from `slot` can simply choose the original.
#[inline(always)]
pub(crate) const fn is_settled(slot: u32, count: u32, record: Record) -> bool {
    if table::is_evaluated(slot) {
        return true;
    }
    let slot = (slot & !IN_CONST_FN) as usize;
    // SAFETY: a byte is only ever given a count that is true from then on.
    slot < SLOTS && unsafe { COUNTS[slot][record.index()] } as u32 >= count
}

/// Notes that the `count` mutants from `slot` need no more of `record`.
#[inline(always)]
pub(crate) const fn settle(slot: u32, count: u32, record: Record) {
    let Some(table) = Table::get(slot) else {
        return;
    };
    let index = (slot & !IN_CONST_FN) as usize;
    let fits = index < SLOTS && count <= u8::MAX as u32;
    if fits && table.keeps_marks() && table::choice(slot, count) == 0 {
        // SAFETY: as in `is_settled`.
        unsafe { COUNTS[index][record.index()] = count as u8 };
    }
}

/// The table, if more evidence about the `count` mutants from `slot` could change anything.
#[inline(always)]
pub(crate) const fn wanting_evidence(slot: u32, count: u32) -> Option<Table> {
    match Table::recording(slot) {
        Some(table) if table.wants_evidence(slot, count) => Some(table),
        _ => {
            settle(slot, count, Record::Evidence);
            None
        }
    }
}
