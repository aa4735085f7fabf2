//! How much a search may do.

use std::time::Duration;

/// The same seed and the same number of calls give the same result, unless the time runs out first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// `None` for the search's own default.
    pub calls: Option<u64>,
    pub seed: u64,
    pub time: Duration,
}
