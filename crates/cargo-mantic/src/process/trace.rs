//! Learns from Linux which paths a process and its children ask about or change.
//!
//! One thread takes a seccomp filter and starts the processes, which inherit it. The filter stops
//! each call that names a path, and a second thread notes the path and lets the call go on. Nothing
//! is ever refused.

mod calls;

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{mem, thread};

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use super::Trace;

/// Has the kernel switch straight between the caller and the listener.
const SYNC_WAKE_UP: u64 = 1;

type Order = (Command, Sender<io::Result<Child>>);

#[derive(Debug)]
pub(crate) struct Tracer {
    orders: Sender<Order>,
    trace: Arc<Mutex<Trace>>,
}

impl Tracer {
    /// `None` where the system does not allow it, as under another tracer.
    pub(crate) fn new() -> Option<Tracer> {
        let (orders, taken_orders) = mpsc::channel();
        let (handover, listener) = mpsc::channel();
        let trace: Arc<Mutex<Trace>> = Arc::default();
        let noted = Arc::clone(&trace);
        thread::spawn(move || start_processes(&handover, &taken_orders));
        let listener = listener.recv().ok()?;
        thread::spawn(move || listen(&listener, &noted));

        // Kernels and sandboxes differ in more ways than can be asked about, so try it.
        let tracer = Tracer { orders, trace };
        let nothing = Path::new("/dev/null/nothing");
        let refusal = tracer.spawn(Command::new(nothing)).err()?;
        let is_seen = tracer
            .take()
            .touches
            .iter()
            .any(|touch| touch.path == nothing);
        (is_seen && refusal.kind() == io::ErrorKind::NotADirectory).then_some(tracer)
    }

    pub(super) fn spawn(&self, command: Command) -> io::Result<Child> {
        let (reply, child) = mpsc::channel();
        let _ = self.orders.send((command, reply));
        child.recv().map_err(io::Error::other)?
    }

    /// What has been touched since the last call.
    pub(crate) fn take(&self) -> Trace {
        mem::take(&mut self.trace.lock())
    }
}

fn start_processes(handover: &Sender<OwnedFd>, orders: &Receiver<Order>) {
    let Some(listener) = install_filter() else {
        return;
    };
    let _ = handover.send(listener);
    for (mut command, reply) in orders {
        let child = command.spawn();
        // It holds this process's copies of the child's files.
        drop(command);
        let _ = reply.send(child);
    }
}

/// Puts the filter on this thread alone, and returns its listener.
fn install_filter() -> Option<OwnedFd> {
    let instruction = |code: u32, if_equal: usize, k: u32| libc::sock_filter {
        code: code as u16,
        jt: if_equal as u8,
        jf: 0,
        k,
    };
    let number = mem::offset_of!(libc::seccomp_data, nr) as u32;
    let mut code = vec![instruction(
        libc::BPF_LD | libc::BPF_W | libc::BPF_ABS,
        0,
        number,
    )];
    let count = calls::all().count();
    for (index, call) in calls::all().enumerate() {
        let to_the_end = count - index;
        code.push(instruction(
            libc::BPF_JMP | libc::BPF_JEQ,
            to_the_end,
            call.number as u32,
        ));
    }
    code.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
    code.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_USER_NOTIF));
    let program = libc::sock_fprog {
        len: code.len() as u16,
        filter: code.as_mut_ptr(),
    };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the program outlives the calls, and a result that is not negative is a new file.
    unsafe {
        let install = || {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            )
        };
        let mut listener = install();
        if listener < 0 {
            // Without privileges, a thread must first give up the means to gain any.
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            listener = install();
        }
        (listener >= 0).then(|| OwnedFd::from_raw_fd(listener as c_int))
    }
}

/// Serves until the last process with the filter has ended.
fn listen(listener: &OwnedFd, trace: &Mutex<Trace>) {
    let file = listener.as_raw_fd();
    // SAFETY: the request takes a number. Old kernels refuse it, and are only slower.
    unsafe { libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    loop {
        let mut waiting = [PollFd::new(listener, PollFlags::IN)];
        match poll(&mut waiting, None) {
            Err(Errno::INTR) => continue,
            Ok(_) if waiting[0].revents().contains(PollFlags::IN) => {}
            _ => return,
        }
        // SAFETY: it is plain numbers, and the kernel wants them zero.
        let mut call: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the request fills in that type. It fails if the caller has died meanwhile.
        if unsafe { libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } < 0 {
            continue;
        }
        let touched = calls::trace_of(&call);
        let mut trace = trace.lock();
        let answer = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        };
        // SAFETY: the request reads that type.
        let has_gone_on =
            unsafe { libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) } == 0;
        match touched {
            _ if !has_gone_on && io::Error::last_os_error().kind() != io::ErrorKind::NotFound => {
                return;
            }
            _ if !has_gone_on => {}
            Ok(more) => trace.add(more),
            Err(_) => trace.is_opaque = true,
        }
    }
}
