//! What is asked of one run, and what comes of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use mantic_runtime::table::InfectionLevel;

use crate::exec::Refusal;
use crate::verdict::Ending;

#[derive(Clone, Copy, Debug)]
pub(super) struct Conditions {
    pub mutant: Option<u32>,
    /// Whether to note every slot that the test passes.
    pub recording: bool,
    /// Whether no other test may run meanwhile.
    pub alone: bool,
    /// Whether to leave woven inner oracles unchecked.
    pub without_inner: bool,
    pub wants_whole_output: bool,
    pub origin: Origin,
    pub limits: Limits,
}

/// Where a run's process comes from, if it can be a fork. One server's forks share their addresses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Server,
    OtherServer,
    Fresh,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub steps: Option<u64>,
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub file_size: Option<u64>,
    /// Whether the driver may shrink a failure. That can outlast the other limits, and so hide which
    /// oracle had failed.
    pub shrinking: bool,
}

#[derive(Debug)]
pub(super) struct Outcome {
    pub passed: bool,
    pub ending: Ending,
    /// Empty if the test passed, unless it was asked for.
    pub output: String,
    pub duration: Duration,
    pub processor_time: Option<Duration>,
    pub steps: u64,
    pub peak_memory: Option<u64>,
    /// The bytes that it wrote anywhere, if they were counted.
    pub written: Option<u64>,
    /// Whether it may have met other runs outside the tree: on a port, say, or in a file.
    pub is_exposed: bool,
    /// The paths that it is known to have changed, but for its own.
    pub changed: BTreeSet<PathBuf>,
    pub refusals: Vec<Refusal>,
    pub const_probes_fail: bool,
    /// The marks of every slot if recording, and otherwise those of the mutant's.
    pub marks: Vec<(u32, InfectionLevel)>,
}

impl Limits {
    pub(super) const NONE: Limits = Limits {
        steps: None,
        time: None,
        memory: None,
        file_size: None,
        shrinking: false,
    };

    pub(super) const fn with_any_file_size(self) -> Limits {
        Limits {
            file_size: None,
            ..self
        }
    }

    pub(super) const fn only_time(self) -> Limits {
        Limits {
            time: self.time,
            shrinking: self.shrinking,
            ..Limits::NONE
        }
    }
}

impl Conditions {
    pub(super) const LISTING: Conditions = Conditions {
        wants_whole_output: true,
        origin: Origin::Fresh,
        ..Conditions::within(Limits::NONE)
    };

    pub(super) const fn within(limits: Limits) -> Conditions {
        Conditions {
            mutant: None,
            recording: false,
            alone: false,
            without_inner: false,
            wants_whole_output: false,
            origin: Origin::Server,
            limits,
        }
    }

    pub(super) const fn unmutated(self) -> Conditions {
        Conditions {
            mutant: None,
            ..self
        }
    }

    pub(super) const fn alone(self) -> Conditions {
        Conditions {
            alone: true,
            ..self
        }
    }
}
