//! The sizes of object that discovery builds.

/// A size of object. Each gets its share of the work, so small objects are by far the most.
pub(super) struct Class {
    pub(super) share: usize,
    pub(super) steps: &'static [usize],
    /// How often one call may be repeated.
    pub(super) bursts: &'static [usize],
    /// The greatest of the numbers that count as small.
    pub(super) scales: &'static [i128],
    pub(super) bulk: &'static [u64],
    pub(super) most_items: i128,
    /// An object is replayed many times, so it stops growing at this cost.
    pub(super) most_work: usize,
}

pub(super) const CLASSES: [Class; 3] = [
    Class {
        share: 7,
        steps: &[0, 1, 2, 3, 3, 4, 5, 6, 8],
        bursts: &[2, 3, 4],
        scales: &[2, 4, 8, 8, 16],
        bulk: &[0],
        most_items: 40,
        most_work: 40_000,
    },
    Class {
        share: 8,
        steps: &[2, 3, 4, 6, 8, 12, 16, 24],
        bursts: &[4, 7, 9, 9, 17, 17, 33, 66],
        scales: &[4, 8, 16, 16, 40, 100],
        bulk: &[0, 0, 0, 10],
        most_items: 300,
        most_work: 200_000,
    },
    Class {
        share: 5,
        steps: &[1, 2, 2, 3, 4, 6, 10],
        bursts: &[33, 66, 130, 270, 1100],
        scales: &[16, 100, 1000, 6000, 9000],
        bulk: &[10, 60, 90],
        most_items: 10_000,
        most_work: 2_000_000,
    },
];
