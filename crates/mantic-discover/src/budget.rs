//! How much a stage of the search may do. It is counted in calls, so that a seed gives the same
//! result on a busy machine as on an idle one. Time is only an upper limit.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::watchdog::{CostCounter, cpu_time};

static IS_CUT_SHORT: AtomicBool = AtomicBool::new(false);

pub(crate) struct Budget {
    counter: CostCounter,
    calls: usize,
    deadline: Duration,
}

impl Budget {
    pub(crate) fn start(calls: usize, time_limit: Duration) -> Budget {
        Budget {
            counter: CostCounter::start(),
            calls,
            deadline: cpu_time().saturating_add(time_limit),
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        if self.counter.calls() >= self.calls {
            return true;
        }
        let is_late = cpu_time() > self.deadline;
        IS_CUT_SHORT.fetch_or(is_late, Relaxed);
        is_late
    }
}

/// Whether a time limit has ended any stage that had calls left.
pub(crate) fn is_cut_short() -> bool {
    IS_CUT_SHORT.load(Relaxed)
}
