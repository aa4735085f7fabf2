//! What a child may use, what it has used, and how it ended.

use std::process::ExitStatus;
use std::time::Duration;

/// Limits in bytes, which hold where the system can enforce them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ResourceLimits {
    pub memory: Option<u64>,
    /// The size of any one file that the child writes.
    pub file_size: Option<u64>,
    /// The stack of the child's main thread. This is the one limit that can be raised.
    pub stack: Option<u64>,
}

/// What a child and its descendants have used so far, and whether they are at work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Activity {
    pub cpu_time: Duration,
    /// The bytes that are in use. Memory that is only reserved does not count.
    pub memory: u64,
    /// Whether some thread has a CPU, or waits for one or for a disk.
    pub is_runnable: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Finished {
    /// `None` if the child was stopped.
    pub status: Option<ExitStatus>,
    pub duration: Duration,
    pub usage: Usage,
}

/// Each figure includes the children that the child has waited for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub peak_memory: Option<u64>,
    pub cpu_time: Option<Duration>,
    /// The bytes written anywhere, the output included.
    pub written: Option<u64>,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Whether the system ended the child for passing [`ResourceLimits::file_size`].
    pub(crate) fn wrote_too_much(&self) -> bool {
        #[cfg(unix)]
        {
            use std::os::unix::process::ExitStatusExt;
            self.status.and_then(|status| status.signal()) == Some(signal_hook::consts::SIGXFSZ)
        }
        #[cfg(not(unix))]
        false
    }
}
