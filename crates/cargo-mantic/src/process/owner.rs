//! The tag by which a process is known as this command's own.
//!
//! A process passes its tag on to all that it starts, even to a daemon. So the tag says whom a test
//! may signal, and what must be ended after a run or after the command.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// The low bits of a tag number the launcher. The others are the same for the whole command.
const LAUNCHER_BITS: u32 = 24;

static TOOLS: LazyLock<Owner> = LazyLock::new(|| {
    let random = RandomState::new().hash_one(std::process::id());
    // The highest bit stays clear, so that no tag reads as "unlimited".
    Owner(random >> (LAUNCHER_BITS + 1) << LAUNCHER_BITS)
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Owner(pub u64);

impl Owner {
    /// The owner of Cargo and the other tools.
    pub(super) fn of_tools() -> Owner {
        *TOOLS
    }

    pub(super) fn of_new_launcher() -> Owner {
        static LAUNCHERS: AtomicU64 = AtomicU64::new(1);
        Owner(TOOLS.0 + LAUNCHERS.fetch_add(1, Ordering::Relaxed))
    }

    /// Zero for the tools.
    pub(super) fn launcher_number(self) -> u64 {
        self.0 % (1 << LAUNCHER_BITS)
    }

    /// Whether this is a launcher of the command whose tools have the tag `tools`.
    pub(super) fn is_launcher_beside(self, tools: Owner) -> bool {
        self != tools && self.0 - self.launcher_number() == tools.0
    }
}
