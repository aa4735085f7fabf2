//! The file that an audited process maps into memory and shares with the audit.
//!
//! The file holds a [`Header`] and then four bytes for each slot, one for each [`InfectionLevel`].
//! A mark is a plain store to a byte of its own, so threads and child processes cannot undo each
//! other's marks. Atomics are not an option, since probes must be callable from a `const fn`.

use core::hint::black_box;

/// Added to a slot number by probes that the compiler may evaluate.
pub const IN_CONST_FN: u32 = 1 << 31;

/// The value of [`Header::active`] when the original code runs.
pub const NO_MUTANT: u64 = u32::MAX as u64;

/// The bytes that each slot takes.
pub const SLOT_SIZE: usize = 4;

/// How many flags record which functions were entered. A function's *region* is the index of its
/// flag, which is a hash of its name.
pub const FUNCTION_BUCKETS: usize = 1 << 14;

/// The start of the table. Every number is a `u64`, so the layout is the same on every target.
#[derive(Debug)]
#[repr(C)]
pub struct Header {
    /// Set by the audit: the slot of the mutant to run.
    pub active: u64,
    /// Set by the audit: non-zero to have probes mark the slots that they pass.
    pub recording: u64,
    /// Set by the audit: non-zero if the marks are cleared while the process runs.
    pub clears_marks: u64,
    /// Set by the audit: the number of steps at which the count stands still.
    pub budget: u64,
    /// Set by the audit: the bytes that any one file may grow to.
    pub file_size: u64,
    /// Set by the audit: non-zero to leave inner oracles unchecked.
    pub without_inner: u64,
    /// Set by the audit: its own process id.
    pub audit: u64,
    /// Set by the audit: non-zero to make its child a [server](crate::server).
    pub serve: u64,
    /// Non-zero if the audit's child could have been a server.
    pub can_serve: u64,
    /// The calls and the turns of loops so far. Racing threads may lose a few.
    pub steps: u64,
    /// Non-zero if this processor cannot run the probes of a `const fn`.
    pub const_probes_fail: u64,
    /// Non-zero for each region in which a function has been entered. A run does not clear it.
    pub entered: [u8; FUNCTION_BUCKETS],
}

/// What a run shows about one mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InfectionLevel {
    /// The site ran, and the mutant would have changed nothing.
    Reached = 0,
    /// No value is known to change, but the mutant would skip or add work that may have effects.
    Doubtful = 1,
    /// The mutant would have changed a value.
    Observed = 2,
    /// The values cannot be compared, so a change is assumed. This outranks the other marks.
    Assumed = 3,
}

impl InfectionLevel {
    /// From the lowest to the highest, each at its own number.
    pub const ALL: [InfectionLevel; 4] = [
        InfectionLevel::Reached,
        InfectionLevel::Doubtful,
        InfectionLevel::Observed,
        InfectionLevel::Assumed,
    ];
}

/// The mapped table, which is set once before `main` and stays null outside an audit.
static mut TABLE: Table = Table::NONE;

/// A copy of [`Header::recording`], which takes one load.
static mut RECORDING: bool = false;

/// A copy of [`Header::active`], so that a choice takes one load.
static mut ACTIVE: u32 = NO_MUTANT as u32;

/// Which of the `count` mutants from `slot` is active, counted from 1, or 0 for none.
#[inline(always)]
pub(crate) const fn choice(slot: u32, count: u32) -> u32 {
    if is_evaluated(slot) {
        return 0;
    }
    // SAFETY: the only write happens before `main`.
    let index = unsafe { ACTIVE }.wrapping_sub(slot & !IN_CONST_FN);
    if index < count {
        mark_as_rare();
        index + 1
    } else {
        0
    }
}

/// Has the compiler move the branch that calls this out of the usual path.
#[cold]
#[inline(always)]
pub(crate) const fn mark_as_rare() {}

/// A handle on the mapped table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Table {
    header: *mut Header,
    slots: usize,
}

impl Table {
    const NONE: Table = Table {
        header: core::ptr::null_mut(),
        slots: 0,
    };

    /// The table in the `length` bytes at `start`.
    ///
    /// # Safety
    /// The memory must be aligned, writable and never unmapped.
    pub(crate) unsafe fn at(start: *mut u8, length: usize) -> Option<Table> {
        Some(Table {
            header: start.cast(),
            slots: length.checked_sub(size_of::<Header>())? / SLOT_SIZE,
        })
    }

    /// Makes this the table that probes use.
    ///
    /// # Safety
    /// No probe may be running.
    pub(crate) unsafe fn install(self) {
        // SAFETY: the caller's promise, and that of `at`.
        unsafe {
            if in_compiler() {
                (*self.header).const_probes_fail = 1;
            }
            RECORDING = (*self.header).recording != 0;
            ACTIVE = (*self.header).active as u32;
            TABLE = self;
        }
    }

    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    pub(crate) fn file_size(self) -> u64 {
        // SAFETY: as in `step`.
        unsafe { (*self.header).file_size }
    }

    /// Tells the audit that this process, a child of `parent`, could be a
    /// [server](crate::server). Returns whether the audit wants that.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    pub(crate) fn offer_to_serve(self, parent: u64) -> bool {
        // SAFETY: as in `step`.
        unsafe {
            let is_the_test_itself = (*self.header).audit == parent;
            if is_the_test_itself {
                (*self.header).can_serve = 1;
            }
            is_the_test_itself && (*self.header).serve != 0
        }
    }

    /// The table, unless there is no audit or the compiler is evaluating the probe of `slot`.
    #[inline(always)]
    pub(crate) const fn get(slot: u32) -> Option<Table> {
        if is_evaluated(slot) {
            return None;
        }
        // SAFETY: the only write happens before `main`.
        let table = unsafe { TABLE };
        if table.header.is_null() {
            None
        } else {
            Some(table)
        }
    }

    /// The table, if probes are to mark the slots that they pass.
    #[inline(always)]
    pub(crate) const fn recording(slot: u32) -> Option<Table> {
        // SAFETY: the only write happens before `main`.
        if !is_evaluated(slot) && unsafe { RECORDING } {
            Table::get(0)
        } else {
            None
        }
    }

    /// Counts a step. The count stops at the budget, so that the state of an endless loop can repeat.
    #[inline(always)]
    pub(crate) const fn step(self) {
        // SAFETY: a handle is given out only for a mapped header.
        unsafe {
            if (*self.header).steps < (*self.header).budget {
                (*self.header).steps = (*self.header).steps.wrapping_add(1);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn enter_bucket(self, bucket: u16) {
        // SAFETY: as in `step`.
        unsafe { (*self.header).entered[bucket as usize % FUNCTION_BUCKETS] = 1 };
    }

    /// Whether a mark, once made, stays for as long as this process runs.
    #[inline(always)]
    pub(crate) const fn keeps_marks(self) -> bool {
        // SAFETY: as in `step`.
        unsafe { (*self.header).clears_marks == 0 }
    }

    #[cfg(feature = "inject")]
    pub(crate) fn checks_inner_oracles(self) -> bool {
        // SAFETY: as in `step`.
        unsafe { (*self.header).without_inner == 0 }
    }

    #[inline]
    pub(crate) const fn mark(self, slot: u32, mark: InfectionLevel) {
        if let Some(byte) = self.byte(slot, mark) {
            // SAFETY: `byte` checked the bounds.
            unsafe { *byte = 1 };
        }
    }

    pub(crate) const fn mark_all(self, slot: u32, count: u32, mark: InfectionLevel) {
        let mut index = 0;
        while index < count {
            self.mark(slot + index, mark);
            index += 1;
        }
    }

    /// Whether more evidence about the `count` mutants from `slot` could change anything.
    #[inline(always)]
    pub(crate) const fn wants_evidence(self, slot: u32, count: u32) -> bool {
        let mut index = 0;
        while index < count {
            if !self.has(slot + index, InfectionLevel::Observed)
                && !self.has(slot + index, InfectionLevel::Assumed)
            {
                return true;
            }
            index += 1;
        }
        false
    }

    #[inline]
    const fn has(self, slot: u32, mark: InfectionLevel) -> bool {
        match self.byte(slot, mark) {
            // SAFETY: `byte` checked the bounds.
            Some(byte) => unsafe { *byte != 0 },
            None => false,
        }
    }

    #[inline]
    const fn byte(self, slot: u32, mark: InfectionLevel) -> Option<*mut u8> {
        let slot = (slot & !IN_CONST_FN) as usize;
        if slot >= self.slots {
            return None;
        }
        let offset = size_of::<Header>() + slot * SLOT_SIZE + mark as usize;
        Some(self.header.cast::<u8>().wrapping_add(offset))
    }
}

/// Whether the compiler is evaluating the probe of `slot`.
#[inline(always)]
pub(crate) const fn is_evaluated(slot: u32) -> bool {
    slot & IN_CONST_FN != 0 && in_compiler()
}

/// Whether the compiler is evaluating this call, in which case reading the table is an error.
///
/// Stable Rust has no way to ask. But processors carry a NaN's payload through an addition, and
/// the compiler's interpreter does not. Neither is a promise, so both are checked: a compiler
/// that differs fails the build, which removes the probe, and a processor that differs sets
/// [`Header::const_probes_fail`].
#[inline(always)]
const fn in_compiler() -> bool {
    const PAYLOAD: u32 = 0x1234;
    let nan = black_box(f32::from_bits(0x7fc0_0000 | PAYLOAD));
    (nan + 1.0).to_bits() & PAYLOAD != PAYLOAD
}

#[cfg(test)]
mod tests {
    use super::in_compiler;

    #[test]
    fn the_compiler_is_told_from_the_processor() {
        let answers = [const { in_compiler() }, in_compiler()];
        assert_eq!(answers, [true, false]);
    }
}
