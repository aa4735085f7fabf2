//! A seccomp filter that stops system calls until a listener has answered them.

use std::ffi::{c_int, c_long};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::time::Duration;
use std::{io, mem};

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::request::Answer;

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`. Other kinds of program number their calls differently.
pub(super) const NATIVE_ARCH: u32 = if cfg!(target_arch = "x86_64") {
    0xC000_003E
} else {
    0xC000_00B7
};

/// The calls of the x32 ABI start here.
const FIRST_FOREIGN_CALL: u32 = 0x4000_0000;

/// Has the kernel switch straight between the caller and the listener.
const SYNC_WAKE_UP: u64 = 1;

#[derive(Debug)]
pub(super) struct Listener(OwnedFd);

impl Listener {
    /// Stops `calls`, and all calls of a foreign ABI, in this thread and whatever it starts.
    pub(super) fn filter_this_thread(calls: &[c_long]) -> Result<Listener> {
        let mut code = program(calls);
        let program = libc::sock_fprog {
            len: code.len() as u16,
            filter: code.as_mut_ptr(),
        };
        // Once the listener has a call, a signal must not restart it: it would be answered twice.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
            | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
            | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the program outlives the calls.
        let file = unsafe {
            // Without privileges, a thread must first give up the means to gain any.
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            libc::syscall(libc::SYS_seccomp, mode, flags, &program)
        };
        if file < 0 {
            let error = io::Error::last_os_error();
            if error.kind() == io::ErrorKind::ResourceBusy {
                bail!("another program supervises this one with seccomp already");
            }
            bail!("seccomp cannot be used: {error}");
        }
        // SAFETY: the call has made a new file. The request takes a number; kernels before 6.6
        // refuse it, and are only slower.
        unsafe {
            libc::ioctl(
                file as c_int,
                libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
                SYNC_WAKE_UP,
            );
            Ok(Listener(OwnedFd::from_raw_fd(file as c_int)))
        }
    }

    /// The next stopped call, if one comes within `timeout`. An error once none ever will.
    pub(super) fn receive(
        &self,
        timeout: Option<Duration>,
    ) -> io::Result<Option<libc::seccomp_notif>> {
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
        match poll(&mut waiting, timeout.as_ref()) {
            Ok(0) | Err(Errno::INTR) => return Ok(None),
            Ok(_) if waiting[0].revents().contains(PollFlags::IN) => {}
            _ => return Err(io::ErrorKind::BrokenPipe.into()),
        }
        // SAFETY: it is plain numbers, and the kernel wants them zero.
        let mut call: libc::seccomp_notif = unsafe { mem::zeroed() };
        let file = self.0.as_raw_fd();
        // SAFETY: the request fills in that type. It fails if the caller has died meanwhile.
        let result = unsafe { libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) };
        Ok((result == 0).then_some(call))
    }

    pub(super) fn answer(&self, call: &libc::seccomp_notif, answer: Answer) -> io::Result<()> {
        let (error, flags) = match answer {
            Answer::Continue => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Succeed => (0, 0),
            Answer::Fail(errno) => (-errno.raw_os_error(), 0),
        };
        let response = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error,
            flags,
        };
        let file = self.0.as_raw_fd();
        // SAFETY: the request reads that type.
        while unsafe { libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) } != 0 {
            let error = io::Error::last_os_error();
            match error.kind() {
                io::ErrorKind::Interrupted => {}
                // The caller has died meanwhile.
                io::ErrorKind::NotFound => break,
                _ => return Err(error),
            }
        }
        Ok(())
    }
}

/// Every program sets or reads the actions of these signals as it starts: `SIGBUS`, `SIGSEGV`,
/// `SIGPIPE`, and the two that the C library keeps for its threads. None of them ends a wait.
const STARTUP_SIGNALS: [u32; 5] = [7, 11, 13, 32, 33];

/// For all calls but `rt_sigaction`, the filter looks only at the ABI and the call's number, so the
/// kernel can cache its result.
fn program(calls: &[c_long]) -> Vec<libc::sock_filter> {
    let instruction = |code: u32, k: u32, if_true: usize, if_false: usize| libc::sock_filter {
        code: code as u16,
        jt: if_true as u8,
        jf: if_false as u8,
        k,
    };
    let load = |offset: usize| {
        instruction(
            libc::BPF_LD | libc::BPF_W | libc::BPF_ABS,
            offset as u32,
            0,
            0,
        )
    };
    let (equal, at_least) = (libc::BPF_JMP | libc::BPF_JEQ, libc::BPF_JMP | libc::BPF_JGE);
    // Each jump leads to one of the last two instructions, which allow and stop the call.
    let (count, signals) = (calls.len(), STARTUP_SIGNALS.len());
    let mut code = vec![
        load(mem::offset_of!(libc::seccomp_data, arch)),
        instruction(equal, NATIVE_ARCH, 0, count + signals + 6),
        load(mem::offset_of!(libc::seccomp_data, nr)),
        instruction(at_least, FIRST_FOREIGN_CALL, count + signals + 4, 0),
        instruction(equal, libc::SYS_rt_sigaction as u32, 0, signals + 2),
        load(mem::offset_of!(libc::seccomp_data, args)),
    ];
    for (index, signal) in STARTUP_SIGNALS.into_iter().enumerate() {
        code.push(instruction(equal, signal, count + signals - index, 0));
    }
    code.push(load(mem::offset_of!(libc::seccomp_data, nr)));
    for (index, &call) in calls.iter().enumerate() {
        code.push(instruction(equal, call as u32, count - index, 0));
    }
    code.push(instruction(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0));
    code.push(instruction(
        libc::BPF_RET,
        libc::SECCOMP_RET_USER_NOTIF,
        0,
        0,
    ));
    code
}
