//! The sizes of object that discovery builds, and what each operation does to a size.

/// A size of object. Each class gets its share of the total cost, so most objects by far are small.
pub(super) struct SizeClass {
    pub(super) share: usize,
    pub(super) steps: &'static [usize],
    /// How often one call may be repeated.
    pub(super) bursts: &'static [usize],
    /// The greatest of the numbers that count as small.
    pub(super) scales: &'static [i128],
    pub(super) long_pct: &'static [u64],
    pub(super) max_items: i128,
    /// An object is replayed many times, so it stops growing at this cost.
    pub(super) max_cost: usize,
}

pub(super) const SIZE_CLASSES: [SizeClass; 3] = [
    SizeClass {
        share: 7,
        steps: &[0, 1, 2, 3, 3, 4, 5, 6, 8],
        bursts: &[2, 3, 4],
        scales: &[2, 4, 8, 8, 16],
        long_pct: &[0],
        max_items: 40,
        max_cost: 40_000,
    },
    SizeClass {
        share: 8,
        steps: &[2, 3, 4, 6, 8, 12, 16, 24],
        bursts: &[4, 7, 9, 9, 17, 17, 33, 66],
        scales: &[4, 8, 16, 16, 40, 100],
        long_pct: &[0, 0, 0, 10],
        max_items: 300,
        max_cost: 200_000,
    },
    SizeClass {
        share: 5,
        steps: &[1, 2, 2, 3, 4, 6, 10],
        bursts: &[33, 66, 130, 270, 1100],
        scales: &[16, 100, 1000, 6000, 9000],
        long_pct: &[10, 60, 90],
        max_items: 10_000,
        max_cost: 2_000_000,
    },
];

/// What an operation has done to the sizes of objects.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeEffect {
    growths: u64,
    /// How often the operation has removed some items, and how often all.
    pub(super) shrinks: u64,
    pub(super) clears: u64,
    /// The most items that one call has added.
    pub(super) max_growth: u64,
}

impl SizeEffect {
    pub(super) fn note(&mut self, before: i128, after: i128) {
        self.growths += u64::from(after > before);
        self.shrinks += u64::from(0 < after && after < before);
        self.clears += u64::from(after == 0 && before > 1);
        self.max_growth = self
            .max_growth
            .max((after - before).clamp(0, 10_000) as u64);
    }

    pub(super) fn grows(&self) -> bool {
        self.growths > self.shrinks + self.clears
    }
}
