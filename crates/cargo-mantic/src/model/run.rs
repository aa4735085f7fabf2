//! What is asked of one run of a test, and what comes of it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use mantic_runtime::table::InfectionLevel;

use super::deps::RunDeps;
use super::index::Slot;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunSpec {
    pub mutant: Option<Slot>,
    /// Whether to note every mutant that the test reaches.
    pub records_reach: bool,
    /// Whether to note the functions and the paths that the test uses.
    pub records_deps: bool,
    /// Whether no other test may run meanwhile.
    pub alone: bool,
    /// Whether to leave injected inner oracles unchecked.
    pub skips_inner_oracles: bool,
    pub keeps_whole_output: bool,
    /// Whether the test is known to need little CPU, so that others can run beside it from the start.
    pub mostly_waits: bool,
    /// Whether to give each thread many times its usual stack.
    pub has_large_stack: bool,
    pub prints_backtrace: bool,
    pub launch: Launch,
    pub limits: Limits,
}

/// Where a run's process comes from. A program that cannot be a fork server is always started anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Launch {
    #[default]
    ForkServer,
    /// The forks of one server share their addresses. A second server shows what depends on those.
    AltForkServer,
    NewProcess,
}

/// The default is no limit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    pub steps: Option<u64>,
    /// Lets a run that has used up its `steps` go on, until even a build without probes would have
    /// needed this long.
    pub plain_time: Option<Duration>,
    /// The CPU time after which a run is over its budget, whatever its steps.
    pub cpu_time: Option<Duration>,
    pub time: Option<Duration>,
    /// From when on a run that provably waits for itself is stopped.
    pub deadlock_after: Option<Duration>,
    /// The bytes in use. Those that are only reserved do not count.
    pub memory: Option<u64>,
    pub file_size: Option<u64>,
    /// Whether the library's driver may shrink a failure. Shrinking can outlast the other limits,
    /// and so hide which oracle had failed.
    pub shrinking: bool,
    /// Whether a signal restarts the call that it interrupts, whatever its handler has asked for.
    pub restarts_calls: bool,
    /// Whether the test is started by another process, and so leads no process group.
    pub has_parent: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RunOutcome {
    pub passed: bool,
    pub termination: Termination,
    /// Empty if the test passed, unless the whole output was asked for.
    pub output: String,
    pub duration: Duration,
    pub cpu_time: Option<Duration>,
    pub steps: u64,
    pub peak_memory: Option<u64>,
    /// The bytes that the run wrote anywhere, if they were counted.
    pub bytes_written: Option<u64>,
    /// Whether other tests may have run at the same time.
    pub ran_in_parallel: bool,
    /// Whether the run may have met other runs outside the copy: on a port, say, or in a file.
    pub uses_shared_state: bool,
    /// Whether the run has a signal handler under which the sandbox can make a call fail.
    pub has_interrupting_handler: bool,
    pub refusals: Vec<Refusal>,
    /// Whether the probes in `const fn`s cannot tell the compiler from a test, and so do nothing.
    pub const_probes_fail: bool,
    /// Every mutant that was reached if the run recorded them, and otherwise only the active one.
    pub reached: Vec<(Slot, InfectionLevel)>,
    pub deps: RunDeps,
}

/// How a test's process came to an end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Termination {
    #[default]
    Exited,
    /// By a signal.
    Crashed,
    /// The run was stopped at its limit on memory.
    OutOfMemory,
    /// The run used up its budget of steps or of CPU time. It may only be slow.
    OverBudget,
    /// The run provably loops or is deadlocked, or is past its `plain_time` or its limit on files.
    Hung,
    TimedOut,
}

impl Termination {
    /// Whether the run was stopped for going on too long.
    pub(crate) fn may_be_endless(self) -> bool {
        matches!(
            self,
            Termination::OverBudget | Termination::Hung | Termination::TimedOut
        )
    }
}

/// Something that the sandbox did not let a process do. Its text completes "it tried to".
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    any(not(target_os = "linux"), feature = "portable"),
    allow(dead_code, reason = "only Linux says what it has refused")
)]
pub(crate) enum Refusal {
    Change(PathBuf),
    Read(PathBuf),
    Signal,
    Network,
    Program,
    Sleep,
    IoUring,
    /// A call whose arguments could not be read, as those of a 32-bit program.
    Unreadable,
    /// The sandbox does not say what it has refused, but the run's output names a refusal.
    Unknown,
}

impl Limits {
    /// Whether a run that has counted `steps` is at its budget, where the count stands still.
    pub(crate) fn are_steps_used_up(self, steps: u64) -> bool {
        self.steps.is_some_and(|budget| steps >= budget)
    }
}

impl RunSpec {
    pub(crate) fn within(limits: Limits) -> RunSpec {
        RunSpec {
            limits,
            ..RunSpec::default()
        }
    }

    pub(crate) fn unmutated(self) -> RunSpec {
        RunSpec {
            mutant: None,
            ..self
        }
    }

    pub(crate) fn alone_if(self, must_be_alone: bool) -> RunSpec {
        RunSpec {
            alone: self.alone || must_be_alone,
            ..self
        }
    }

    pub(crate) fn alone(self) -> RunSpec {
        self.alone_if(true)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Change(path) => write!(formatter, "change {}", path.display()),
            Refusal::Read(path) => write!(formatter, "read {}", path.display()),
            Refusal::Signal => formatter.write_str("signal a process that is not its own"),
            Refusal::Network => formatter.write_str("use the network"),
            Refusal::Program => formatter.write_str("start a program"),
            Refusal::Sleep => formatter.write_str("sleep"),
            Refusal::IoUring => formatter.write_str("use io_uring"),
            Refusal::Unknown => formatter.write_str("do something that it has no permission for"),
            Refusal::Unreadable => formatter.write_str("make a system call that cannot be checked"),
        }
    }
}
