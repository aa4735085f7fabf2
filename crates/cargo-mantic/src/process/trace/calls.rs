//! The system calls that are traced, and what each says about its caller.

use std::ffi::{OsStr, c_int, c_long, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io};

use crate::process::{Touch, Trace};

/// Where among its arguments a call has a path.
#[derive(Clone, Copy)]
enum Place {
    Plain(usize),
    /// After the folder that it starts from.
    At(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub number: c_long,
    effect: Effect,
}

#[derive(Clone, Copy)]
enum Effect {
    Reads(Place),
    /// The flags come next.
    Opens(Place),
    Changes(Place),
    /// The first path's file appears at the second.
    Links(Place, Place),
    Moves(Place, Place),
    /// It takes something that has no path, and that other processes may want.
    Shares,
    /// It reaches something that has no path, and that may answer differently next time.
    Opaque,
}

const PAGE: u64 = 4096;

pub(super) fn all() -> impl Iterator<Item = Call> {
    use Effect::{Changes, Links, Moves, Opaque, Opens, Reads, Shares};
    use Place::{At, Plain};
    const CALLS: &[(c_long, Effect)] = &[
        (libc::SYS_openat, Opens(At(1))),
        (libc::SYS_statx, Reads(At(1))),
        (libc::SYS_newfstatat, Reads(At(1))),
        (libc::SYS_faccessat, Reads(At(1))),
        (libc::SYS_faccessat2, Reads(At(1))),
        (libc::SYS_readlinkat, Reads(At(1))),
        (libc::SYS_execveat, Reads(At(1))),
        (libc::SYS_execve, Reads(Plain(0))),
        (libc::SYS_chdir, Reads(Plain(0))),
        (libc::SYS_mkdirat, Changes(At(1))),
        (libc::SYS_mknodat, Changes(At(1))),
        (libc::SYS_unlinkat, Changes(At(1))),
        (libc::SYS_fchmodat, Changes(At(1))),
        (libc::SYS_truncate, Changes(Plain(0))),
        (libc::SYS_linkat, Links(At(1), At(3))),
        (libc::SYS_symlinkat, Links(Plain(0), At(2))),
        (libc::SYS_renameat2, Moves(At(1), At(3))),
        (libc::SYS_bind, Shares),
        (libc::SYS_flock, Shares),
        (libc::SYS_mq_open, Shares),
        (libc::SYS_msgget, Shares),
        (libc::SYS_semget, Shares),
        (libc::SYS_shmget, Shares),
        (libc::SYS_connect, Opaque),
        (libc::SYS_io_uring_setup, Opaque),
        (libc::SYS_openat2, Opaque),
    ];
    #[cfg(target_arch = "x86_64")]
    const OLDER_CALLS: &[(c_long, Effect)] = &[
        (libc::SYS_open, Opens(Plain(0))),
        (libc::SYS_stat, Reads(Plain(0))),
        (libc::SYS_lstat, Reads(Plain(0))),
        (libc::SYS_access, Reads(Plain(0))),
        (libc::SYS_readlink, Reads(Plain(0))),
        (libc::SYS_creat, Changes(Plain(0))),
        (libc::SYS_mkdir, Changes(Plain(0))),
        (libc::SYS_rmdir, Changes(Plain(0))),
        (libc::SYS_unlink, Changes(Plain(0))),
        (libc::SYS_chmod, Changes(Plain(0))),
        (libc::SYS_link, Links(Plain(0), Plain(1))),
        (libc::SYS_symlink, Links(Plain(0), Plain(1))),
        (libc::SYS_rename, Moves(Plain(0), Plain(1))),
        (libc::SYS_renameat, Moves(At(1), At(3))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    const OLDER_CALLS: &[(c_long, Effect)] = &[];
    let calls = CALLS.iter().chain(OLDER_CALLS);
    calls.map(|&(number, effect)| Call { number, effect })
}

/// What a stopped call is about to use. An error if that cannot be known.
pub(super) fn trace_of(stopped: &libc::seccomp_notif) -> io::Result<Trace> {
    let known = all().find(|call| call.number == c_long::from(stopped.data.nr));
    let path = |place: Place| path_at(stopped, place);
    let touch = |path: PathBuf| Touch {
        path,
        is_listing: false,
    };
    let mut trace = Trace::default();
    match known.map_or(Effect::Opaque, |call| call.effect) {
        Effect::Reads(place) => trace.touches.extend(path(place)?.map(touch)),
        Effect::Opens(place @ (Place::Plain(index) | Place::At(index))) => {
            if let Some(path) = path(place)? {
                note_opening(&mut trace, path, stopped.data.args[index + 1] as c_int);
            }
        }
        Effect::Changes(place) => trace.changed.extend(path(place)?),
        Effect::Links(from, to) => {
            trace.touches.extend(path(from)?.map(touch));
            trace.changed.extend(path(to)?);
        }
        Effect::Moves(from, to) => {
            let from = path(from)?;
            trace.touches.extend(from.clone().map(touch));
            trace.changed.extend(from.into_iter().chain(path(to)?));
        }
        Effect::Shares => trace.shares = true,
        Effect::Opaque => trace.is_opaque = true,
    }
    Ok(trace)
}

fn note_opening(trace: &mut Trace, path: PathBuf, flags: c_int) {
    if flags & (libc::O_ACCMODE | libc::O_CREAT) != libc::O_RDONLY {
        trace.changed.insert(path.clone());
    }
    let only_writes =
        flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_EXCL) == libc::O_WRONLY | libc::O_CREAT;
    if !only_writes {
        let is_listing = flags & libc::O_DIRECTORY != 0;
        trace.touches.insert(Touch { path, is_listing });
    }
}

/// `None` if the call has no path there, and is about a file that is already open.
fn path_at(stopped: &libc::seccomp_notif, place: Place) -> io::Result<Option<PathBuf>> {
    let (process, arguments) = (stopped.pid, stopped.data.args);
    let (folder, address) = match place {
        Place::Plain(index) => (libc::AT_FDCWD, arguments[index]),
        Place::At(index) => (arguments[index - 1] as c_int, arguments[index]),
    };
    if address == 0 {
        return Ok(None);
    }
    let path = read_path(process, address)?;
    if path.as_os_str().is_empty() {
        return Ok(None);
    }
    if path.is_absolute() {
        return Ok(Some(path));
    }
    let start = match folder {
        libc::AT_FDCWD => format!("/proc/{process}/cwd"),
        _ => format!("/proc/{process}/fd/{folder}"),
    };
    Ok(Some(fs::read_link(start)?.join(path)))
}

/// The C string at `address` in another process.
fn read_path(process: u32, mut address: u64) -> io::Result<PathBuf> {
    let mut path: Vec<u8> = Vec::new();
    let mut page = [0u8; PAGE as usize];
    while path.len() <= libc::PATH_MAX as usize {
        // The next page may not be there.
        let length = (PAGE - address % PAGE) as usize;
        let span = |start: *mut c_void| libc::iovec {
            iov_base: start,
            iov_len: length,
        };
        let (here, there) = (span(page.as_mut_ptr().cast()), span(address as *mut c_void));
        // SAFETY: `here` lies within `page`, and the kernel checks `there`.
        if unsafe { libc::process_vm_readv(process as i32, &here, 1, &there, 1, 0) } < 0 {
            return Err(io::Error::last_os_error());
        }
        let end = page[..length].iter().position(|byte| *byte == 0);
        path.extend(&page[..end.unwrap_or(length)]);
        if end.is_some() {
            break;
        }
        address += length as u64;
    }
    Ok(OsStr::from_bytes(&path).into())
}
