//! The system calls that are stopped, and where their arguments are.

use std::ffi::c_long;

use super::request::{ChangeKind, Request};
use crate::process::policy::Policy;
use ChangeKind::{Attributes, Create, Remove, Write};
use Follows::{Always, If, Never, Unless};
use Form::{Changes, Executes, Is, Links, Looks, Opens, Renames, Signals};
use Place::{At, Open, Path};

/// Where among its arguments a call names a file.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Path(usize),
    /// A path, after the folder that it starts from. Without one, the call is about that folder.
    At(usize),
    /// A file that is open already.
    Open(usize),
}

/// Whether a call follows a link at the end of its path.
#[derive(Clone, Copy)]
pub(super) enum Follows {
    Always,
    Never,
    /// Unless this argument has `AT_SYMLINK_NOFOLLOW`.
    Unless(usize),
    /// If this argument has `AT_SYMLINK_FOLLOW`.
    If(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Looks(Place),
    Executes(Place),
    /// The flags are the argument with this index.
    Opens(Place, usize),
    /// `openat2`, whose flags are in memory.
    OpensWithOptions,
    Changes(Place, ChangeKind, Follows),
    Links(Place, Follows, Place),
    Renames(Place, Place),
    Binds,
    Connects,
    SetsSocketOption,
    SetsSignalAction,
    /// `kill`, whose target may be a group.
    Kills,
    /// The target is the first argument, and the signal has this index.
    Signals(usize),
    SignalsHandle,
    /// `clone`, which also makes threads.
    Clones,
    /// `clone3`, whose flags are in memory.
    ClonesWithOptions,
    Is(fn() -> Request),
}

type Table = &'static [(c_long, Form)];

// These calls are newer than the `libc` crate's lists, and have one number on every architecture.
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;

const ALWAYS: Table = &[
    (libc::SYS_openat, Opens(At(1), 2)),
    (libc::SYS_openat2, Form::OpensWithOptions),
    (libc::SYS_statx, Looks(At(1))),
    (libc::SYS_newfstatat, Looks(At(1))),
    (libc::SYS_faccessat, Looks(At(1))),
    (libc::SYS_faccessat2, Looks(At(1))),
    (libc::SYS_readlinkat, Looks(At(1))),
    (libc::SYS_chdir, Looks(Path(0))),
    (libc::SYS_execve, Executes(Path(0))),
    (libc::SYS_execveat, Executes(At(1))),
    (libc::SYS_mkdirat, Changes(At(1), Create, Never)),
    (libc::SYS_mknodat, Changes(At(1), Create, Never)),
    (libc::SYS_symlinkat, Changes(At(2), Create, Never)),
    (libc::SYS_unlinkat, Changes(At(1), Remove, Never)),
    (libc::SYS_truncate, Changes(Path(0), Write, Always)),
    (libc::SYS_fchmod, Changes(Open(0), Attributes, Always)),
    (libc::SYS_fchmodat, Changes(At(1), Attributes, Always)),
    (SYS_FCHMODAT2, Changes(At(1), Attributes, Unless(3))),
    (libc::SYS_fchown, Changes(Open(0), Attributes, Always)),
    (libc::SYS_fchownat, Changes(At(1), Attributes, Unless(4))),
    (libc::SYS_utimensat, Changes(At(1), Attributes, Unless(3))),
    (libc::SYS_setxattr, Changes(Path(0), Attributes, Always)),
    (libc::SYS_lsetxattr, Changes(Path(0), Attributes, Never)),
    (libc::SYS_fsetxattr, Changes(Open(0), Attributes, Always)),
    (SYS_SETXATTRAT, Changes(At(1), Attributes, Unless(2))),
    (libc::SYS_removexattr, Changes(Path(0), Attributes, Always)),
    (libc::SYS_lremovexattr, Changes(Path(0), Attributes, Never)),
    (libc::SYS_fremovexattr, Changes(Open(0), Attributes, Always)),
    (SYS_REMOVEXATTRAT, Changes(At(1), Attributes, Unless(2))),
    (libc::SYS_linkat, Links(At(1), If(4), At(3))),
    (libc::SYS_renameat, Renames(At(1), At(3))),
    (libc::SYS_renameat2, Renames(At(1), At(3))),
    (libc::SYS_bind, Form::Binds),
    (libc::SYS_flock, Is(|| Request::Share)),
    (libc::SYS_mq_open, Is(|| Request::Share)),
    (libc::SYS_msgget, Is(|| Request::Share)),
    (libc::SYS_semget, Is(|| Request::Share)),
    (libc::SYS_shmget, Is(|| Request::Share)),
    (libc::SYS_connect, Form::Connects),
    (libc::SYS_setsockopt, Form::SetsSocketOption),
    (libc::SYS_rt_sigaction, Form::SetsSignalAction),
    (libc::SYS_setsid, Is(|| Request::NewSession)),
    (libc::SYS_io_uring_setup, Is(|| Request::IoUring)),
];

/// The calls that AArch64 has only in the forms above.
#[cfg(target_arch = "x86_64")]
const OLDER: Table = &[
    (libc::SYS_open, Opens(Path(0), 1)),
    (
        libc::SYS_creat,
        Changes(Path(0), ChangeKind::WriteOrCreate, Always),
    ),
    (libc::SYS_stat, Looks(Path(0))),
    (libc::SYS_lstat, Looks(Path(0))),
    (libc::SYS_access, Looks(Path(0))),
    (libc::SYS_readlink, Looks(Path(0))),
    (libc::SYS_mkdir, Changes(Path(0), Create, Never)),
    (libc::SYS_mknod, Changes(Path(0), Create, Never)),
    (libc::SYS_symlink, Changes(Path(1), Create, Never)),
    (libc::SYS_rmdir, Changes(Path(0), Remove, Never)),
    (libc::SYS_unlink, Changes(Path(0), Remove, Never)),
    (libc::SYS_chmod, Changes(Path(0), Attributes, Always)),
    (libc::SYS_chown, Changes(Path(0), Attributes, Always)),
    (libc::SYS_lchown, Changes(Path(0), Attributes, Never)),
    (libc::SYS_utime, Changes(Path(0), Attributes, Always)),
    (libc::SYS_utimes, Changes(Path(0), Attributes, Always)),
    (libc::SYS_futimesat, Changes(At(1), Attributes, Always)),
    (libc::SYS_link, Links(Path(0), Never, Path(1))),
    (libc::SYS_rename, Renames(Path(0), Path(1))),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: Table = &[];

const WHEN_RESTRICTED: Table = &[
    (libc::SYS_kill, Form::Kills),
    (libc::SYS_tkill, Signals(1)),
    (libc::SYS_tgkill, Signals(2)),
    (libc::SYS_rt_sigqueueinfo, Signals(1)),
    (libc::SYS_rt_tgsigqueueinfo, Signals(2)),
    (libc::SYS_pidfd_send_signal, Form::SignalsHandle),
];

const WHEN_OFFLINE: Table = &[(libc::SYS_socket, Is(|| Request::NewSocket))];

const FOR_GENERATED_CALLS: Table = &[
    (libc::SYS_clone, Form::Clones),
    (libc::SYS_clone3, Form::ClonesWithOptions),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_fork, Is(|| Request::NewProcess)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_vfork, Is(|| Request::NewProcess)),
    (libc::SYS_nanosleep, Is(|| Request::Sleep)),
    (libc::SYS_clock_nanosleep, Is(|| Request::Sleep)),
];

pub(super) fn stopped_under(policy: &Policy) -> impl Iterator<Item = c_long> {
    let tables = [
        (ALWAYS, true),
        (OLDER, true),
        (WHEN_RESTRICTED, policy.restricts()),
        (WHEN_OFFLINE, policy.is_offline),
        (FOR_GENERATED_CALLS, policy.is_for_generated_calls()),
    ];
    let tables = tables.into_iter().filter(|(_, applies)| *applies);
    tables.flat_map(|(table, _)| table).map(|(call, _)| *call)
}

pub(super) fn form_of(call: c_long) -> Option<Form> {
    let tables = [
        ALWAYS,
        OLDER,
        WHEN_RESTRICTED,
        WHEN_OFFLINE,
        FOR_GENERATED_CALLS,
    ];
    let known = tables
        .into_iter()
        .flatten()
        .find(|(known, _)| *known == call);
    known.map(|(_, form)| *form)
}
