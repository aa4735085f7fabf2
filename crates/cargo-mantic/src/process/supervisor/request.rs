//! What a stopped system call asks for, and how it can be answered.

use std::net::SocketAddr;
use std::path::PathBuf;

use rustix::io::Errno;

/// Paths are absolute, but their links are not resolved.
#[derive(Debug)]
pub(super) enum Request {
    /// Nothing that a policy is about.
    Harmless,
    /// To learn whether a path exists, or its attributes.
    Look(PathBuf),
    Read {
        path: PathBuf,
        is_listing: bool,
    },
    Execute(PathBuf),
    Change(Change),
    /// To give the file at `from` another name.
    Link {
        from: Change,
        to: Change,
    },
    Rename {
        from: Change,
        to: Change,
    },
    Signal {
        target: Target,
        number: i32,
    },
    /// To take a port, a lock or the like, which other processes may want.
    Share,
    /// To give this open file an internet address. The kernel picks a free port for port 0.
    Bind {
        socket: i32,
        port: u16,
    },
    Connect(Address),
    SetSocketTimeout,
    /// To install a signal handler without `SA_RESTART`, whose flags are at this address.
    SetInterruptingHandler {
        flags_address: u64,
        flags: u64,
    },
    NewSocket,
    NewProcess,
    NewSession,
    Sleep,
    IoUring,
}

#[derive(Debug)]
pub(super) enum Address {
    Internet(SocketAddr),
    /// Of a Unix socket.
    Path(PathBuf),
    Other,
}

#[derive(Debug)]
pub(super) struct Change {
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Whether a link at the end of the path is followed.
    pub follows: bool,
    /// Whether the caller can also learn what was there.
    pub reads: bool,
}

impl Change {
    pub(super) fn reading(self) -> Change {
        Change {
            reads: true,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChangeKind {
    /// The call fails if something is there.
    Create,
    Write,
    WriteOrCreate,
    /// The mode, the owner, the times or the number of names.
    Attributes,
    Remove,
    /// The source of a rename.
    MoveAway,
    /// The destination of a rename.
    Replace,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    /// A process or a thread.
    Process(u32),
    Group(u32),
    Everyone,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    /// The kernel makes the call, unless Landlock refuses it.
    Continue,
    /// The call returns zero without being made.
    Succeed,
    Fail(Errno),
}
