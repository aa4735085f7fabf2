//! The system calls that a child may make. Any other ends it before the call has run.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{c_int, c_long, c_void};
use std::os::fd::RawFd;
use std::{io, mem, ptr};

use seccompiler::SeccompCmpOp::{self, Eq, Ge, Lt, MaskedEq};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule,
};

pub(crate) const REFUSED_STATUS: c_int = 120;
pub(crate) const BLOCKED_STATUS: c_int = 121;

/// The calls that only read, or that change nothing but the child. Masking signals is not among
/// them: the C library does so before it starts a thread, and the refusal could not be handled then.
const HARMLESS: &[c_long] = &[
    libc::SYS_brk,
    libc::SYS_clock_getres,
    libc::SYS_clock_gettime,
    libc::SYS_close,
    libc::SYS_exit_group,
    libc::SYS_faccessat,
    libc::SYS_fstat,
    libc::SYS_getcwd,
    libc::SYS_getdents64,
    libc::SYS_getegid,
    libc::SYS_geteuid,
    libc::SYS_getgid,
    libc::SYS_getpid,
    libc::SYS_getrandom,
    libc::SYS_gettid,
    libc::SYS_gettimeofday,
    libc::SYS_getuid,
    libc::SYS_lseek,
    libc::SYS_madvise,
    libc::SYS_mmap,
    libc::SYS_mprotect,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_newfstatat,
    libc::SYS_readlinkat,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigreturn,
    libc::SYS_sched_getaffinity,
    libc::SYS_statx,
    libc::SYS_uname,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lstat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
];

/// The child may write to `output` and print, and may read anything but `streams`.
pub(crate) fn install(output: RawFd, streams: &[RawFd]) -> io::Result<()> {
    let program = compile(output, streams).map_err(io::Error::other)?;
    // SAFETY: all zeros are a valid `sigaction`, and the handler has the form of `SA_SIGINFO`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_refusal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSYS, &raw const action, ptr::null_mut());
    }
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

fn compile(output: RawFd, streams: &[RawFd]) -> Result<BpfProgram, Box<dyn Error + Send + Sync>> {
    let one_of = |position: u8, operator: SeccompCmpOp, values: &[c_int]| {
        let rule = |value: &c_int| SeccompRule::new(vec![argument(position, operator.clone(), *value)?]);
        values.iter().map(rule).collect::<Result<Vec<_>, _>>()
    };
    let changes_file = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
    let only_reads = |position: u8| one_of(position, MaskedEq(changes_file as u64), &[0]);
    let writable = one_of(0, Eq, &[output, libc::STDOUT_FILENO, libc::STDERR_FILENO])?;
    let readable = all_but(streams)?;
    let wakes = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;

    let mut rules = BTreeMap::from_iter(HARMLESS.iter().map(|call| (*call, Vec::new())));
    rules.extend([
        (libc::SYS_fcntl, one_of(1, Eq, &[libc::F_GETFD, libc::F_GETFL, libc::F_SETFD])?),
        (libc::SYS_futex, one_of(1, Eq, &[wakes])?),
        (libc::SYS_ioctl, one_of(1, Eq, &[libc::TCGETS as c_int])?),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, only_reads(1)?),
        (libc::SYS_openat, only_reads(2)?),
        (libc::SYS_pread64, readable.clone()),
        (libc::SYS_read, readable.clone()),
        (libc::SYS_readv, readable),
        (libc::SYS_write, writable.clone()),
        (libc::SYS_writev, writable),
    ]);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Trap, SeccompAction::Allow, architecture)?;
    Ok(filter.try_into()?)
}

/// Rules for a first argument that is none of `descriptors`. A filter has room for few conditions,
/// so there is a rule for each gap between them.
fn all_but(descriptors: &[RawFd]) -> Result<Vec<SeccompRule>, BackendError> {
    let mut bounds = [&[-1, RawFd::MAX], descriptors].concat();
    bounds.sort_unstable();
    let gaps = bounds.windows(2).filter(|pair| pair[0] + 1 < pair[1]);
    gaps.map(|pair| SeccompRule::new(vec![argument(0, Ge, pair[0] + 1)?, argument(0, Lt, pair[1])?])).collect()
}

fn argument(position: u8, operator: SeccompCmpOp, value: c_int) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(position, SeccompCmpArgLen::Dword, operator, value as u64)
}

/// The start of the `siginfo_t` that comes with `SIGSYS`.
#[repr(C)]
struct Refusal {
    _header: [c_int; 3],
    _address: *mut c_void,
    call: c_int,
}

extern "C" fn on_refusal(_signal: c_int, refusal: &Refusal, _context: *mut c_void) {
    let status = match c_long::from(refusal.call) {
        libc::SYS_futex => BLOCKED_STATUS,
        _ => REFUSED_STATUS,
    };
    // SAFETY: `_exit` may be called in a signal handler.
    unsafe { libc::_exit(status) }
}
